#include <ritzkit/deterministic/fem/module/discretisation.hpp>
#include <ritzkit/deterministic/fem/module/general/errors.hpp>
#include <ritzkit/deterministic/fem/module/general/newton.hpp>
#include <ritzkit/deterministic/fem/module/integrals/data.hpp>
#include <ritzkit/deterministic/fem/module/modal_path.hpp>
#include <ritzkit/deterministic/fem/module/results/estimate.hpp>
#include <ritzkit/deterministic/fem/module/row_solution.hpp>
#include <ritzkit/deterministic/fem/module/solver/interpolation.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

class FastPath : public Discretisation {
 public:
  using Discretisation::Discretisation;

  Rung rung(const MeshedProblem& meshed, int degree) override {
    system_.emplace(meshed, degree, Aim::round_off, job_.monitor.stop);
    space_ = system_->space();
    Vector start = zero_vector(space_->size());
    interpolate_boundary(meshed.problem, *space_, start);
    return {&*system_, std::move(start)};
  }

  [[nodiscard]] std::optional<double> condition(const MeshedProblem&) const override {
    return system_->condition();
  }

  Measures measure(const MeshedProblem& meshed, const Solution& solution,
                   const Vector& values) override {
    constexpr double roundings = 316;  // In each nodal value, of which a gap may be made.
    const double round_off = roundings * roundings * system_->round_off(solution.coefficients);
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
  std::optional<FemSystem> system_;
};

class GeneralPath : public Discretisation {
 public:
  using Discretisation::Discretisation;

  Rung rung(const MeshedProblem& meshed, int degree) override {
    system_.emplace(meshed, degree, Aim::round_off, job_.monitor.stop);
    space_ = system_->space();
    if (last_) {
      Vector start = interpolate_last(meshed.problem);
      if (system_->admits(start)) return {&*system_, std::move(start)};
    }
    return {&*system_, system_->first_guess()};
  }

  [[nodiscard]] std::optional<double> condition(const MeshedProblem&) const override {
    return system_->condition();
  }

  Measures measure(const MeshedProblem& meshed, const Solution& solution,
                   const Vector& values) override {
    const MeshFunctional functional = system_->mesh_functional();
    system_.reset();
    last_ = solution.converged ? collect_solution(space_, values, {}, Ranks::To::all) : nullptr;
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
  /// The last solution at the new nodes, with the new boundary values.
  [[nodiscard]] Vector interpolate_last(const PosedProblem& problem) const {
    const Cells& cells = *space_->cells;
    const Array found =
        (*last_)(cells.warped(node_positions(cells, space_->element.nodes(), space_->nodes)));
    // A node that is in none of this rank's cells has no position. Its owner knows it.
    Vector values = found.isFinite().select(found, 0);
    space_->copy_from_owners(values);
    interpolate_boundary(problem, *space_, values);
    return values;
  }

  std::optional<AssembledSystem> system_;
  std::shared_ptr<const FemSolution> last_;  ///< If it converged; every rank has all of it.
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
