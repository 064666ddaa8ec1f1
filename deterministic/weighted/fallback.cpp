#include <ritzkit/common/basis/space.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/ritz/discretisation.hpp>
#include <ritzkit/deterministic/weighted/system.hpp>
#include <ritzkit/deterministic/weighted/weighted.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

/// When an equation is left to Galerkin's method.
namespace ritzkit::dirichlet {
namespace {

bool suits_galerkin(const PosedProblem& problem) {
  try {
    check(problem, WeightedResidual{});
  } catch (const InputError&) {
    return false;
  }
  return true;
}

/// Whether the quadratic part of F is negative for some function of a moderate degree.
bool is_saddle(const PosedProblem& problem) {
  constexpr double clearly = 1e-9;  // Of the diagonal. At 0 the solution is not unique.
  ResidualForm form = residual_form(problem, {});
  if (!form.linear) return false;
  form.weak = problem.equation->symmetric;
  const int degree = std::array{32, 8, 4}[dimension(problem.domain) - 1];
  const WeightedResidual galerkin{.basis = {.degree = {degree}, .corners = false}};
  const WeightedTrial trial = weighted_trial(problem, form, galerkin, degree);
  const WeightedSystem system(problem, trial, weighted_terms(problem, form, galerkin, trial),
                              resolution_for(problem, {trial.resolution}, 0), true);
  Matrix matrix = system.jacobian(Vector::Zero(trial.size()));
  const Vector diagonal = matrix.diagonal().cwiseAbs();
  matrix.diagonal().array() += clearly * (diagonal.array() + clearly * diagonal.maxCoeff());
  return matrix.allFinite() && !cholesky(matrix);
}

/// Only a term of lower order can make it so, which spares most problems the test.
bool may_be_saddle(const PosedProblem& problem) {
  if (!problem.functional) return problem.indefinite;
  const Equation& equation = *problem.equation;
  const auto lower = jet_size(dimension(problem.domain), equation.order / 2 - 1);
  const auto has_unknown = [](std::span<const Formula> factors) {
    return std::ranges::any_of(factors, [](const Formula& f) { return jet_order(f) >= 0; });
  };
  return has_unknown(std::span(equation.symmetric.inside).first(lower)) ||
         std::ranges::any_of(equation.symmetric.boundary, has_unknown);
}

void drop_functional(PosedProblem& problem, const std::string& obstacle) {
  problem.loads = given_loads(problem);
  problem.functional.reset();
  problem.typed.reset();
  problem.has_functional = problem.indefinite = false;
  problem.equation->obstacle = obstacle;
}

}  // namespace

void drop_indefinite_functional(PosedProblem& problem) {
  if (!problem.equation || !problem.has_functional || !may_be_saddle(problem)) return;
  try {
    if (!suits_galerkin(problem) || !is_saddle(problem)) return;
  } catch (const SolveError&) {
    return;  // Too large a test. Ritz's method makes its own.
  }
  drop_functional(problem,
                  "it is self-adjoint but not positive, as above the first resonance or buckling "
                  "load, so its solution is a saddle of the energy");
}

bool has_steep_factor(const PosedProblem& problem) {
  return problem.equation && problem.has_functional && problem.equation->steep &&
         suits_galerkin(problem);
}

PosedProblem without_steep_functional(PosedProblem problem) {
  drop_functional(problem, "its integrating factor is too steep");
  problem.notes.emplace_back(
      "The integrating factor varies more than a thousandfold, so F hardly sees the error in a "
      "part "
      "of the domain. Galerkin's method on the equation as it is typed answers instead. Its rows "
      "have no F, and their gap is ∫ |∇e|² + e²/L² of the error e.");
  return problem;
}

std::optional<PosedProblem> without_unbounded_functional(const PosedProblem& problem,
                                                         const std::vector<Fit>& fits) {
  if (!problem.equation || std::ranges::none_of(fits, &Fit::unbounded) || !suits_galerkin(problem))
    return std::nullopt;
  PosedProblem plain = problem;
  drop_functional(plain, "its energy has no minimum");
  plain.notes.emplace_back(
      "F has no minimum, so a solution of the equation is a saddle of F, and there may be several. "
      "Galerkin's method looks for one. Its rows have no F, and their gap is ∫ |∇e|² + e²/L² of "
      "the "
      "error e.");
  return plain;
}

Method equivalent_method(const PosedProblem& problem, const Method& method) {
  const auto* weighted = std::get_if<WeightedResidual>(&method);
  if (!problem.eigenproblem || !weighted || weighted->weighting != Weighting::galerkin ||
      (problem.equation && !problem.equation->factor.constant()))
    return method;
  Ritz ritz = weighted->basis;
  ritz.solver = weighted->solver;
  ritz.label = weighted->label.empty() ? names_of(Weighting::galerkin).title : weighted->label;
  ritz.location = weighted->location;
  return ritz;
}

void require_functional(const PosedProblem& problem, const Method& method) {
  if (problem.has_functional || std::holds_alternative<WeightedResidual>(method)) return;
  throw InputError(std::visit([](const auto& each) { return each.location; }, method),
                   fmt::format("this method needs a functional to minimise, and the equation has "
                               "none: {}. Use [dirichlet.galerkin], or name no method.",
                               problem.equation->obstacle));
}

}  // namespace ritzkit::dirichlet
