#include <ritzkit/deterministic/fem/module/discretisation.hpp>
#include <ritzkit/deterministic/fem/module/general/errors.hpp>
#include <ritzkit/deterministic/fem/module/general/newton.hpp>
#include <ritzkit/deterministic/fem/module/integrals/data.hpp>
#include <ritzkit/deterministic/fem/module/modal_path.hpp>
#include <ritzkit/deterministic/fem/module/results/estimate.hpp>
#include <ritzkit/deterministic/fem/module/results/transfer.hpp>
#include <ritzkit/deterministic/fem/module/row_solution.hpp>
#include <ritzkit/deterministic/fem/module/solver/interpolation.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

/// Nothing if the solve has not converged.
std::optional<KeptFunctions> kept(const std::shared_ptr<const NodalSpace>& space,
                                  const Solution& solution) {
  if (!solution.converged) return std::nullopt;
  Vector values = solution.coefficients;
  space->distribute(values);
  return KeptFunctions(space, values);
}

/// The last solution, or else zero, at the nodes of the space and with its boundary values.
Vector start_from(const std::optional<KeptFunctions>& last, const PosedProblem& problem,
                  const NodalSpace& space) {
  Vector values = last ? Vector(last->interpolated(space)) : zero_vector(space.size());
  interpolate_boundary(problem, space, values);
  return values;
}

/// What a solve that starts from a coarser mesh may leave, and no result will show. Up to degree 2
/// the start's error is at most a small multiple of the discretisation's, whose L² error is about h
/// times less again. Of higher degrees the start says too little.
Leeway unseen_leeway(const MeshedProblem& meshed, int degree) {
  constexpr double unseen = 1e-2;  // Of the L² error. They add in squares: that is its fifth digit.
  constexpr double ten_digits = 1e-10;
  if (degree > 2) return {};
  return {.share = unseen * meshed.edges.longest / diameter(meshed.problem.domain),
          .error = ten_digits};
}

class FastPath : public Discretisation {
 public:
  using Discretisation::Discretisation;

  void solve_ahead(const MeshedProblem& meshed, int degree) override {
    // A start has up to some hundred times the error of the discretisation, and no more is needed.
    constexpr double share = 1e-4;
    const Leeway leeway = last_ ? Leeway{.share = share, .error = 1} : Leeway{};
    Rung ahead = rung_with(leeway, meshed, degree);
    last_ = kept(space_, solve(*system_, std::move(ahead.start), {}, job_.monitor.stop));
    system_.reset();
  }

  Rung rung(const MeshedProblem& meshed, int degree) override {
    if (!last_) return rung_with({}, meshed, degree);
    Vector start = rung_with(unseen_leeway(meshed, degree), meshed, degree).start;
    return {.solve = [this, start = std::move(start)]() mutable {
      return solve_from(std::move(start));
    }};
  }

  [[nodiscard]] std::optional<double> condition(const MeshedProblem&) const override {
    return system_->condition();
  }

  Measures measure(const MeshedProblem& meshed, const Solution& solution,
                   const Vector& values) override {
    constexpr double roundings = 316;  // In each nodal value, of which a gap may be made.
    constexpr double margin = 100;     // Over the solver's estimate of the error that it left.
    const double round_off = roundings * roundings * system_->round_off(solution.coefficients) +
                             margin * system_->error_left();
    system_.reset();
    Measures measures = fem::measure(meshed, *space_, values);
    measures.round_off = round_off;
    return measures;
  }

  [[nodiscard]] std::optional<Enrichment> estimate(const MeshedProblem& meshed,
                                                   const Vector& values,
                                                   int higher_degree) const override {
    std::optional<Vector> shares =
        enrichment(meshed, space_, values, higher_degree, job_.monitor.stop);
    if (!shares) return std::nullopt;
    return Enrichment{std::move(*shares)};
  }

 private:
  Rung rung_with(Leeway leeway, const MeshedProblem& meshed, int degree) {
    system_.emplace(meshed, degree, Aim::round_off, job_.monitor.stop, leeway);
    space_ = system_->space();
    Vector start = start_from(std::exchange(last_, std::nullopt), meshed.problem, *space_);
    system_->centre(start);
    return {&*system_, std::move(start)};
  }

  /// A start that is far larger than the solution leaves its round-off there, so that is solved
  /// again from the result.
  [[nodiscard]] Solution solve_from(Vector start) const {
    constexpr double far_larger = 10;
    const double size = space_->largest(start);
    Solution found = solve(*system_, std::move(start), job_.method.solver, job_.monitor.stop);
    if (!found.converged || size <= far_larger * space_->largest(found.coefficients)) return found;
    return solve_from(std::move(found.coefficients));
  }

  std::optional<FemSystem> system_;
  std::optional<KeptFunctions> last_;
};

class GeneralPath : public Discretisation {
 public:
  using Discretisation::Discretisation;

  Rung rung(const MeshedProblem& meshed, int degree) override {
    system_.emplace(meshed, degree, Aim::round_off, job_.monitor.stop);
    space_ = system_->space();
    if (last_) {
      Vector start = start_from(last_, meshed.problem, *space_);
      if (system_->admits(start)) return {&*system_, std::move(start)};
    }
    return {&*system_, system_->first_guess()};
  }

  void solve_ahead(const MeshedProblem& meshed, int degree) override {
    constexpr int most_steps = 50;  // If these fail, the next rung does better with no start.
    Rung ahead = rung(meshed, degree);
    last_ = kept(space_, solve(*system_, std::move(ahead.start), {.iterations = most_steps},
                               job_.monitor.stop));
    system_.reset();
  }

  [[nodiscard]] std::optional<double> condition(const MeshedProblem&) const override {
    return system_->condition();
  }

  Measures measure(const MeshedProblem& meshed, const Solution& solution,
                   const Vector& values) override {
    const MeshFunctional functional = system_->mesh_functional();
    system_.reset();
    last_ = kept(space_, solution);
    return fem::measure(meshed, functional, values);
  }

  [[nodiscard]] std::optional<Enrichment> estimate(const MeshedProblem& meshed,
                                                   const Vector& values,
                                                   int higher_degree) const override {
    if (!last_) return std::nullopt;
    const AssembledSystem system(meshed, higher_degree, Aim::estimate, job_.monitor.stop);
    const NodalSpace& higher = *system.space();
    Vector low = values, same = zero_vector(higher.size());
    Interpolation(space_, system.space()).apply(low, same);
    Vector start = same;
    interpolate_boundary(meshed.problem, higher, start);
    Solution better = solve(system, std::move(start), {}, job_.monitor.stop);
    if (!better.converged) return std::nullopt;
    higher.distribute(better.coefficients);
    Vector shares = distance_shares(system.mesh_functional(), same, better.coefficients);
    if (!higher.ranks.all(shares.allFinite())) return std::nullopt;
    return Enrichment{std::move(shares)};
  }

 private:
  std::optional<AssembledSystem> system_;
  std::optional<KeptFunctions> last_;
};

}  // namespace

std::shared_ptr<const Potential> Discretisation::collect(const Vector& values) const {
  Vector all = collect_values(*space_, values, Ranks::To::first);
  const auto whole = collect_space(space_, Ranks::To::first);
  return whole ? std::make_shared<RowSolution>(problem_, whole, std::move(all)) : nullptr;
}

std::unique_ptr<Discretisation> discretisation_for(const Job& job) {
  if (job.problem.eigenproblem) return modal_path(job);
  if (job.problem.functional) return std::make_unique<GeneralPath>(job);
  return std::make_unique<FastPath>(job);
}

}  // namespace ritzkit::dirichlet::fem
