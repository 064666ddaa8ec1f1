#include <ritzkit/deterministic/bending/basis.hpp>
#include <ritzkit/deterministic/problem/quotient.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/ritz/discretisation.hpp>

#include <functional>

namespace ritzkit::dirichlet::bending {

TrialBasis::TrialBasis(const Formula& lift, int dimension) : lift_(lift) {
  const std::vector<std::string> x = position_variables(dimension);
  lift_jet_ = Program(with_gradients({lift}, x, highest_order), x);
}

Points TrialBasis::lift_at(const Points& points, int order) const {
  const Index components = jet_size(static_cast<int>(points.cols()), order);
  if (lift_.is(0)) return Points::Zero(points.rows(), components);
  return lift_jet_(points).leftCols(components);
}

std::vector<Points> TrialBasis::jets(const Points& points, const Matrix& coefficients,
                                     int order) const {
  const Points lift = lift_at(points, order);
  const Matrix sums = combine(points, coefficients, order);
  std::vector<Points> all;
  for (Index j = 0; j < sums.cols(); ++j)
    all.emplace_back(lift + Points::Map(sums.col(j).data(), lift.rows(), lift.cols()));
  return all;
}

Functional all_terms(const PosedProblem& problem) {
  if (!problem.eigenproblem) return *problem.functional;
  return joined(*problem.functional, mass_functional(problem), std::plus());
}

FunctionalRule global_rule(const PosedProblem& problem, const Formula& lift,
                           const Resolution& needs, int level) {
  const Resolution of_lift{.points = 0, .switches = switches(lift)};
  return rule_for(problem.domain, all_terms(problem),
                  resolution_for(problem, {needs, of_lift}, level));
}

}  // namespace ritzkit::dirichlet::bending
