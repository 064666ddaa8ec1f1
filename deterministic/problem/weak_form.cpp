#include <ritzkit/deterministic/problem/weak_form.hpp>

namespace ritzkit::dirichlet {
namespace {

/// "xy" for u_xy.
std::string axes_of(const std::string& component) {
  return component.size() > 2 ? component.substr(2) : "";
}

}  // namespace

Formula strong_form(const std::vector<Formula>& inside, int dimension) {
  const std::vector<std::string> jet = jet_variables(dimension, 2);
  Formula sum;
  for (std::size_t c = 0; c < inside.size(); ++c) {
    Formula term = inside[c];
    for (const char axis : axes_of(jet[c])) term = -total_derivative(term, axis - 'x');
    sum = sum + term;
  }
  return sum;
}

std::vector<Formula> boundary_forces(const std::vector<Formula>& inside, int dimension) {
  const std::vector<std::string> position = position_variables(dimension, true);
  const auto normal = [&](int axis) { return Formula::variable(position[dimension + axis]); };
  if (dimension == 1 && inside.size() == 3)
    return {normal(0) * (inside[1] - total_derivative(inside[2], 0)), normal(0) * inside[2]};
  Formula flux;
  for (int a = 0; a < dimension; ++a) flux = flux + normal(a) * inside[1 + a];
  return {flux};
}

std::vector<Formula> natural_residuals(const WeakForm& weak, int part, int dimension) {
  std::vector<Formula> residuals = boundary_forces(weak.inside, dimension);
  const std::vector<Formula>& given = weak.boundary[part];
  for (std::size_t c = 0; c < std::min(given.size(), residuals.size()); ++c)
    residuals[c] = residuals[c] + given[c];
  return residuals;
}

Functional residual_integral(const PosedProblem& problem) {
  const Equation& equation = *problem.equation;
  return {.dimension = dimension(problem.domain),
          .order = equation.order,
          .integrals = {{substitute(equation.residual, {{eigenvalue_variable, 1}})}},
          .outer = Formula::variable(term_variable(0))};
}

}  // namespace ritzkit::dirichlet
