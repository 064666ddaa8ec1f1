#include <ritzkit/common/basis/space.hpp>
#include <ritzkit/common/formula/rewrite.hpp>
#include <ritzkit/deterministic/equation/equation.hpp>
#include <ritzkit/deterministic/problem/data.hpp>
#include <ritzkit/deterministic/problem/weak_form.hpp>
#include <ritzkit/deterministic/typed/conditions.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

void check_order(const PosedProblem& problem) {
  const Equation& equation = *problem.equation;
  const int d = dimension(problem.domain);
  const auto refuse = [&](const std::string& why) { throw InputError(equation.location, why); };
  if (equation.order < 1) {
    refuse(
        fmt::format("the equation has no derivative of the unknown, {}. If that has another "
                    "name, give it as unknown = \"…\".",
                    problem.unknown));
  }
  if (d > 1 && equation.order != 2 && !(d == 2 && equation.order == 4)) {
    refuse(
        fmt::format("this equation is of order {}. In the plane the order must be 2 or 4, and "
                    "in space 2.",
                    equation.order));
  }
  const std::vector<std::string> jet = jet_variables(d, equation.order);
  const auto lower = std::ssize(jet_variables(d, equation.order - 1));
  if (degree_in(equation.residual, {jet.begin() + lower, jet.end()}) > 1)
    refuse("the equation must be linear in its highest derivatives. Solve it for those.");
}

void check_exact_solution(const PosedProblem& problem, const Samples& samples) {
  constexpr double agreement = 1e-7;  // As for the exact solution of any other problem.
  const Formula& exact = *problem.exact;
  const int d = dimension(problem.domain);
  const auto require = [&](bool holds, const std::string& what) {
    if (holds) return;
    throw InputError(
        place_of(exact, problem),
        fmt::format("the exact solution does not meet {}. Correct one of them.", what));
  };
  const double size =
      finite_values(exact, "the exact solution", problem, samples.interior).abs().maxCoeff();
  const std::vector<std::string> jet = jet_variables(d, problem.equation->order);
  const std::vector<Formula> derivatives =
      with_gradients({exact}, coordinates(problem.domain), problem.equation->order);
  const auto at_exact = [&](const Formula& f, const Points& points) {
    return evaluate(at_jet(f, jet, derivatives), problem.domain, points);
  };
  const Formula& residual = problem.equation->residual;
  const Array terms = at_exact(without_cancellation(residual), samples.interior);
  require(!(at_exact(residual, samples.interior).abs() > agreement * (terms + terms.mean())).any(),
          "the equation");
  const std::vector<std::string> names = parts(problem.domain);
  for (const Piece& piece : samples.boundary) {
    const Condition& condition = problem.conditions[piece.part];
    const Points points = with_normals(piece);
    Formula miss = Formula::variable("u") - condition.value;
    double scale = size;
    if (condition.natural) {
      const std::optional<WeakForm>& weak = problem.equation->weak;
      if (!weak || weak->boundary[piece.part].empty() || piece.normals.size() == 0) continue;
      miss = natural_residuals(*weak, piece.part, d)[0];
      scale = at_exact(without_cancellation(weak->inside[1]), samples.interior).maxCoeff() +
              at_exact(without_cancellation(miss), points).maxCoeff();
    }
    require(!(at_exact(miss, points).abs() > agreement * scale).any(),
            "the condition on " + names[piece.part]);
  }
  for (const EndCondition& stated : problem.stated) {
    if (!stated.part) continue;
    const Formula derivative = Formula::variable(jet[stated.order]);
    const double miss = at_exact(derivative - stated.given, Points::Constant(1, 1, stated.at))[0];
    const double scale = at_exact(derivative, samples.interior).abs().maxCoeff() +
                         size / std::pow(diameter(problem.domain), stated.order);
    require(!(std::abs(miss) > agreement * scale), "a condition on " + names[*stated.part]);
  }
}

}  // namespace

void read_equation(const Problem& problem, PosedProblem& posed) {
  const Text& text = *problem.equation;
  const std::vector<Syntax> sides = equation_sides(problem);
  const FunctionalNames names = equation_names(problem, posed);
  const Formula residual = read_pointwise(sides[0], names) - read_pointwise(sides[1], names);
  posed.equation = {.left = sides[0],
                    .right = sides[1],
                    .location = text.location,
                    .residual = residual,
                    .order = jet_order(residual),
                    .eigenvalue = problem.eigenvalue};
  posed.has_functional = false;
  if (!problem.eigenvalue.empty()) posed.eigenproblem = {problem.modes.value_or(1)};
  check_order(posed);
}

void check_equation(const PosedProblem& problem, const Samples& samples) {
  const Equation& equation = *problem.equation;
  if (switches(equation.residual)
          .empty()) {  // Under an "if", a part need not be finite everywhere.
    for (const Formula& datum : data_in(equation.residual, residual_integral(problem))) {
      (void)finite_values(datum.typed_as(datum.syntax(), equation.location),
                          "a part of the equation", problem, samples.interior);
    }
  }
  for (const Piece& piece : samples.boundary) {
    (void)finite_values(problem.conditions[piece.part].value,
                        "the condition on " + parts(problem.domain)[piece.part], problem,
                        with_normals(piece));
  }
  if (problem.exact) check_exact_solution(problem, samples);
}

}  // namespace ritzkit::dirichlet
