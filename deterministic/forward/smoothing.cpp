#include <ritzkit/common/variational/functional.hpp>
#include <ritzkit/deterministic/forward/smoothing.hpp>

#include <algorithm>
#include <set>

namespace ritzkit::forward {
namespace {

/// Σ ∫ u_c v_c over the derivatives of the highest order that the equation has in its domain.
Form smoothness(const Discretised& problem) {
  const std::shared_ptr<const PointSet> inside = domain_points(problem);
  std::set<std::string> used;
  int order = 1;
  for (const Term& term : problem.equation.terms) {
    if (term.points != inside) continue;
    used.merge(variables(term.f));
    order = std::max(order, jet_order(term.f));
  }
  Formula sum;
  for (int c = 0; const std::string& name : jet_variables(problem.dimension, problem.order)) {
    const Formula component = Formula::variable(name), test = Formula::variable(test_variable(c++));
    if (used.contains(name) && jet_order(component) == order) sum = sum + component * test;
  }
  return {{{.points = inside, .f = sum}}, Formula::variable(term_variable(0))};
}

}  // namespace

Smoothing::Smoothing(const Discretised& problem, Layout& layout)
    : jacobian_(smoothness(problem), problem, layout), factors_(jacobian_.elimination()) {}

void Smoothing::prepare(Workspace& work) {
  regular_ = any(jacobian_.factorise_fixed(work, factors_));
}

void Smoothing::extend(Workspace& work) const {
  if (!regular_) return;
  const std::span residual = jacobian_.residual(work), unknowns = jacobian_.unknowns(work);
  solve(residual, work.room);
  for (std::size_t i = 0; i < unknowns.size(); ++i) unknowns[i] -= residual[i];
}

void Smoothing::solve(std::span<Lanes> x, std::vector<Lanes>& room) const {
  if (regular_) {
    jacobian_.solve(factors_, x, Factors::Inverse::plain, room);
  } else {
    jacobian_.centre(x);
  }
}

}  // namespace ritzkit::forward
