#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/machine.hpp>
#include <ritzkit/common/variational/general.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/ritz/general.hpp>
#include <ritzkit/deterministic/ritz/start.hpp>
#include <ritzkit/deterministic/ritz/system.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

constexpr std::string_view local_minimum_note =
    "This is a local minimum of F. Far from it, F takes lower values, and may have no least one.";

/// Up to so many functions a solve is cheap enough to try from several starts.
constexpr Index most_searched = 30;

double size_of_first(const PosedProblem& problem, const Space& space) {
  const Points points = Samples(problem).interior;
  return space.combine(points, Matrix::Ones(1, 1)).topRows(points.rows()).cwiseAbs().maxCoeff();
}

/// One table of all the functions serves every size.
class GeneralSystems : public NestedSystems {
 public:
  GeneralSystems(const PosedProblem& problem, const TrialSpace& space,
                 const DiscreteFunctional& functional, const SolverOptions& solver,
                 std::stop_token stop)
      : trial_(space.lift().function, space),
        system_(trial_, functional),
        ray_(system_, 1 / size_of_first(problem, space)),
        searches_(solver.solver == Solver::newton && !solver.iterations && !solver.step),
        stop_(std::move(stop)) {}

  Rung rung(Index count, const Vector& before) override {
    // A user who steers the solver wants to see all its steps, from the plain start.
    if (!searches_) return {&system_, admissible_start(system_, padded(before, count), ray_)};
    if (count <= most_searched)
      return {&system_, best_start(system_, padded(before, count), ray_, stop_)};
    if (before.size() >= most_searched) return {&system_, padded(before, count)};
    const Solution small = solve(system_, rung(most_searched, before).start, {}, stop_);
    require_bounded(small);
    return {&system_, padded(small.coefficients, count)};
  }

  void inspect(const Solution& solution, Series& series) const override {
    require_bounded(solution);
    if (!solution.converged || !ray_.passes_below(solution.functional)) return;
    if (!found_local_minimum(series)) series.notes.emplace_back(local_minimum_note);
  }

  double excess(const Vector& coefficients, const Vector& minimiser) override {
    return std::max(0.0, system_.functional(coefficients) - system_.functional(minimiser));
  }

  RitzSystem quadratic_model(const Vector& coefficients) override {
    RitzSystem model = RitzSystem::dense(system_.hessian(coefficients) / 2);
    model.load = model.stiffness(coefficients) - system_.linearise(coefficients).residual / 2;
    return model;
  }

 private:
  void require_bounded(const Solution& solution) const {
    if (!runs_away(system_, solution)) return;
    throw NoMinimum(fmt::format(
        "F has no minimum: with {} it goes on falling as the solution grows without limit. Check "
        "the signs in the functional, and whether a load is more than the system can bear.",
        counted(solution.coefficients.size(), "function")));
  }

  LinearTrial trial_;
  GeneralSystem system_;
  Ray ray_;
  bool searches_;
  std::stop_token stop_;
};

/// ½ Uᵀ ∂²L/∂U² U over a block, from the components of the jet U that begin at `first`.
double second_variation(const DiscreteFunctional::Block& block, const Points& jet,
                        const Vector& term_weights, int first) {
  double sum = 0;
  for (const auto& [k, integrand] : block.terms) {
    const Points expansion = integrand->expansion()(block.inputs(jet));
    for (int i = first; i < jet.cols(); ++i) {
      for (int j = first; j < jet.cols(); ++j) {
        const Array parts =
            block.weights * jet.col(i) * expansion.col(integrand->second(i, j)) * jet.col(j);
        sum += term_weights[k] * parts.isFinite().select(parts, 0).sum() / 2;
      }
    }
  }
  return sum;
}

}  // namespace

GeneralDiscretisation::GeneralDiscretisation(const PosedProblem& problem, const TrialSpace& space,
                                             int level, std::stop_token stop)
    : problem_(problem),
      space_(space),
      stop_(std::move(stop)),
      functional_(as_functional(problem)),
      rule_(rule_for(
          problem.domain, functional_,
          resolution_for(problem, {space.basis().resolution, space.lift().resolution}, level))),
      discrete_(functional_, rule_.rule) {}

void GeneralDiscretisation::require_memory() const {
  const double bytes =
      sizeof(double) * static_cast<double>(points() * space_.components() * space_.size());
  if (bytes > available_memory() / 3) {
    throw SolveError(
        fmt::format("a table of {} functions at {} points does not fit in memory. Use a lower "
                    "degree, or [dirichlet.fem].",
                    space_.size(), points()));
  }
}

std::unique_ptr<NestedSystems> GeneralDiscretisation::systems(const SolverOptions& solver) const {
  require_memory();
  return std::make_unique<GeneralSystems>(problem_, space_, discrete_, solver, stop_);
}

Matrix GeneralDiscretisation::stiffness() const {
  require_memory();
  const LinearTrial trial(space_.lift().function, space_);
  return GeneralSystem(trial, discrete_).hessian(Vector::Zero(space_.size())) / 2;
}

Vector GeneralDiscretisation::load() const {
  require_memory();
  const LinearTrial trial(space_.lift().function, space_);
  return -GeneralSystem(trial, discrete_).linearise(Vector::Zero(space_.size())).residual / 2;
}

std::vector<Assessment> GeneralDiscretisation::assess(const std::vector<Vector>& coefficients,
                                                      bool errors) const {
  const std::vector<DiscreteFunctional::Block>& blocks = discrete_.blocks();
  const Matrix columns = as_columns(coefficients);
  std::vector<Matrix> jets(blocks.size());  // A column for each function.
  for_chunks(std::ssize(blocks), 4, [&](Index begin, Index end) {
    for (Index b = begin; b < end; ++b) {
      if (stop_.stop_requested()) throw Cancelled();
      jets[b] = space_.combine(blocks[b].points, columns);
      jets[b].colwise() += space_.lift_at(blocks[b].points).reshaped().matrix();
    }
  });
  std::vector<Assessment> all;
  for (Index j = 0; j < columns.cols(); ++j) {
    all.push_back(dirichlet::assess(discrete_, [&](Index b) -> Points {
      return Points::Map(jets[b].col(j).data(), blocks[b].points.rows(), space_.components());
    }));
  }
  if (!errors || !problem_.exact) return all;

  const ConfirmedValue minimum = value_of(problem_.domain, functional_, *problem_.exact);
  const auto& [points, weights] = rule_.rule.inside;
  const Array exact = evaluate(*problem_.exact, problem_.domain, points);
  for (std::size_t j = 0; j < all.size(); ++j) {
    all[j].gap = gap_above(minimum, all[j].functional);
    all[j].l2_squared =
        (weights * (space_.at(points, coefficients[j]).col(0) - exact).square()).sum();
  }
  return all;
}

double GeneralDiscretisation::cost() const {
  constexpr double newton_steps = 4;  // From the solution on the basis before.
  const auto n = static_cast<double>(space_.size());
  return newton_steps * static_cast<double>(points() * space_.components()) * (2 * n * n + 200 * n);
}

Assessment assess(const DiscreteFunctional& functional, const std::function<Points(Index)>& jet) {
  const auto [outer, magnitude] = functional(jet);
  const auto energy_from = [&, &weights = outer.gradient](int first) {
    double sum = 0;
    for (Index b = 0; const DiscreteFunctional::Block& block : functional.blocks()) {
      sum += second_variation(block, jet(b++), weights, first);
    }
    return std::abs(sum);
  };
  const double of_gradient = energy_from(1);
  const double energy = of_gradient > 0 ? of_gradient : energy_from(0);
  // A sum of squares can vanish, but is no better known than the energy that cancels in it.
  return {.functional = outer.value,
          .magnitude = std::max(magnitude, energy),
          .energy = energy,
          .term_weights = outer.gradient};
}

bool found_local_minimum(const Series& series) {
  return std::ranges::count(series.notes, local_minimum_note) > 0;
}

double gap_above(const ConfirmedValue& exact, double functional) {
  constexpr double round_off = 1e-13;  // Of the terms of two sums.
  constexpr double margin = 10;        // So that a gap has a digit.
  const double gap = functional - exact.evaluation.outer.value;
  const double noise = round_off * exact.evaluation.magnitude;
  if (exact.error <= noise && gap >= -noise) return std::max(gap, 0.0);
  return gap >= margin * exact.error ? gap : NAN;
}

}  // namespace ritzkit::dirichlet
