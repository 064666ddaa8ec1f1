#include <ritzkit/common/basis/space.hpp>
#include <ritzkit/deterministic/equation/march.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>
#include <ritzkit/deterministic/ritz/discretisation.hpp>
#include <ritzkit/deterministic/ritz/ladder.hpp>
#include <ritzkit/deterministic/weighted/approximation.hpp>
#include <ritzkit/deterministic/weighted/system.hpp>

#include <algorithm>
#include <chrono>

namespace ritzkit::dirichlet {
namespace {

/// Σ AᵢΦᵢ by halves, which keeps the formula shallow.
Formula combination(std::span<const Formula> functions, const double* coefficients) {
  if (functions.size() == 1) return *coefficients * functions[0];
  const std::size_t half = functions.size() / 2;
  return combination(functions.first(half), coefficients) +
         combination(functions.subspan(half), coefficients + half);
}

/// Combinations of the functions that are orthonormal over the points, without those that are
/// round-off. The polynomials of a box are nearly dependent on a triangle within it.
Matrix orthonormal_mixing(const Matrix& values) {
  constexpr double dependent = 1e-14;  // Of the largest eigenvalue of their Gram matrix.
  const Vector scales = values.colwise().norm().cwiseInverse();
  const Spectrum gramian = spectrum(gram(values * scales.asDiagonal()));
  const Index kept = (gramian.values.array() > dependent * gramian.values.maxCoeff()).count();
  return scales.asDiagonal() * gramian.vectors.rightCols(kept) *
         gramian.values.tail(kept).cwiseSqrt().cwiseInverse().asDiagonal();
}

struct Start {
  Matrix mixing;  ///< Empty if the functions serve as they are.
  Vector coefficients;
};

using Guess = std::function<Array(const Points&)>;

/// Where Newton's method is to start; nothing for the lift.
Guess guess_for(const PosedProblem& problem, const ResidualForm& form, const Potential* near) {
  if (form.linear) return {};
  if (const std::optional<March> march = March::of(problem)) {
    const auto [from, to] = bounds(problem.domain).axes[0];
    if ((*march)(Array{{from, to}}).allFinite())
      return [march](const Points& points) -> Array { return (*march)(points.col(0)); };
  }
  return near ? Guess(std::cref(*near)) : Guess();
}

/// From the coefficients with which the trial function is nearest to u, if that is given.
Start start_of(const PosedProblem& problem, const WeightedResidual& method,
               const WeightedTrial& trial, const Guess& u) {
  const bool mixes = !std::holds_alternative<Box>(problem.domain) && method.points.empty() &&
                     trial.size() > most_shown;
  Start start{{}, Vector::Zero(trial.size())};
  if (!mixes && !u) return start;
  const Points points =
      interior_rule(problem.domain, resolution_for(problem, {trial.resolution}, 0))[0].rule.points;
  Matrix values = Program(trial.functions, coordinates(problem.domain))(points);
  if (mixes) {
    start.mixing = orthonormal_mixing(values);
    values = product(values, start.mixing);
    start.coefficients = Vector::Zero(values.cols());
  }
  if (u) {
    start.coefficients =
        least_squares(values, (u(points) - evaluate(trial.lift, problem.domain, points)).matrix());
  }
  return start;
}

/// K A = b, which for least squares are the normal equations.
Value written_out(const WeightedSystem& system, Index unknowns) {
  constexpr double round_off = 1e-13;  // An entry this far below the largest is shown as 0.
  const Vector zero = Vector::Zero(unknowns);
  Matrix matrix = system.jacobian(zero);
  Vector rhs = -system.residuals(zero);
  if (matrix.rows() > unknowns) {
    rhs = inner(matrix, rhs);
    matrix = gram(matrix);
  }
  const auto cleaned = [](const Array& a) {
    return Value::list(Array((a.abs() < round_off * a.abs().maxCoeff()).select(0, a)));
  };
  Value::List rows;
  for (Index i = 0; i < unknowns; ++i) rows.push_back(cleaned(matrix.row(i)));
  return Value::Record{{"matrix", rows}, {"rhs", cleaned(rhs)}};
}

}  // namespace

WeightedPotential::WeightedPotential(const Domain& domain, Formula function, Resolution resolution)
    : axes_(coordinates(domain)),
      function_(std::move(function)),
      resolution_(std::move(resolution)),
      first_(with_gradients({function_}, axes_), axes_) {}

Points WeightedPotential::jet(const Points& points, int order) const {
  if (order == 1) return first_(points);
  return Program(with_gradients({function_}, axes_, order), axes_)(points);
}

std::vector<std::vector<double>> WeightedPotential::breaks() const {
  if (trial.breaks.empty()) return {};
  return {trial.breaks};
}

Array WeightedPotential::put_into(const Formula& f, const Points& points) const {
  const int order = std::max(jet_order(f), 1);
  const std::vector<std::string> names = jet_variables(static_cast<int>(axes_.size()), order);
  const Formula at_function = at_jet(f, names, with_gradients({function_}, axes_, order));
  return Program({at_function}, axes_)(points).col(0);
}

Approximation approximate(const PosedProblem& problem, const ResidualForm& form,
                          const WeightedResidual& method, int size, const Potential* near,
                          const std::stop_token& stop) {
  // A small system is solved on finer rules until two agree, since its digits will be compared
  // with a hand's. A large one is judged by its distance from the reference.
  constexpr Index small_system = 16;
  constexpr int finest_level = 4;
  constexpr double agreement = 1e-10;
  const auto began = std::chrono::steady_clock::now();
  WeightedTrial trial = weighted_trial(problem, form, method, size);
  std::vector<WeightedTerm> terms = weighted_terms(problem, form, method, trial);
  const Index n = trial.size();
  const bool refines = n <= small_system && dimension(problem.domain) < 3;

  Approximation found;
  const Start start = start_of(problem, method, trial, guess_for(problem, form, near));
  Solution solution{.coefficients = start.coefficients};
  for (int level = 0; level <= finest_level; ++level) {
    const WeightedSystem system(problem, trial, terms,
                                resolution_for(problem, {trial.resolution}, level), form.linear,
                                start.mixing);
    const Vector before = solution.coefficients;
    solution = find_root(system, before, method.solver, stop);
    if (level == 0) found.row.iterations = solution.iterations;
    if (form.linear && n <= most_shown) found.row.details.set("system", written_out(system, n));
    const double change = (solution.coefficients - before).norm();
    if (!refines || !solution.converged || (level > 0 && change <= agreement * before.norm()))
      break;
  }
  if (start.mixing.size() > 0) solution.coefficients = product(start.mixing, solution.coefficients);
  if (n <= most_shown) found.row.details.set("coefficients", Value::list(solution.coefficients));
  found.potential = std::make_shared<WeightedPotential>(
      problem.domain, trial.lift + combination(trial.functions, solution.coefficients.data()),
      trial.resolution);
  found.potential->weighting = method.weighting;
  found.potential->trial = std::move(trial);
  found.potential->terms = std::move(terms);
  found.reason = solution.reason;
  found.row.unknowns = n;
  found.row.size = size;
  found.row.converged = solution.converged;
  found.row.trial = found.potential;
  found.row.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  return found;
}

}  // namespace ritzkit::dirichlet
