#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/forward_node.hpp>

namespace ritzkit::bayes {
namespace {

/// Σ cⱼ θⱼ, whose inputs are the coordinates and sums and then the c.
Rows weighted_theta(const Model& model, const std::vector<Formula>& theta) {
  Rows rows{.data = Points(1, 0)};
  std::set<std::string> used;
  std::vector<Formula> terms{0};
  for (int input = model.place_of(first_observable); const Formula& entry : theta) {
    rows.names.push_back("factor #" + std::to_string(input));
    rows.inputs.push_back({input++});
    terms.push_back(Formula::variable(rows.names.back()) * entry);
    used.merge(variables(entry));
  }
  for (const std::string& name : used) {
    rows.names.push_back(name);
    rows.inputs.push_back(model.variables.at(name).inputs);
  }
  rows.term = balanced_sum(terms);
  return rows;
}

Points side_by_side(const Eigen::Ref<const Points>& left, const Points& right) {
  Points both(left.rows(), left.cols() + right.cols());
  both.leftCols(left.cols()) = left;
  both.rightCols(right.cols()) = right;
  return both;
}

}  // namespace

ForwardNode::ForwardNode(const Model& model, const std::vector<Formula>& theta)
    : map_(model.forward->map),
      before_(model.place_of(first_observable)),
      parameters_(std::ssize(theta)),
      observables_(std::ssize(model.forward->observables)),
      link_(weighted_theta(model, theta)) {}

double ForwardNode::cost() const {
  // A solver's operations are compiled and fill the vector lanes, and a formula's are interpreted.
  constexpr double quicker = 4;
  constexpr double overhead = 1e4;  // Even the smallest basis takes some microseconds.
  return map_->cost() / quicker + overhead + link_.cost() + static_cast<double>(observables_);
}

Jet ForwardNode::link(const Points& x, const Points& v, const Points& c, const Points& c_rates,
                      int order) const {
  Jet jet(x.rows(), before_ + parameters_, order);
  link_.add_to(jet, side_by_side(x.leftCols(before_), c),
               order == 2 ? side_by_side(v.leftCols(before_), c_rates) : Points(), order);
  return jet;
}

Points ForwardNode::forward(Points& x, Points& v, int order, Solved& solved) const {
  Jet theta;
  if (!solved.solution || order == 2) {
    const Points zero = Points::Zero(x.rows(), parameters_);
    theta = link(x, v, zero, zero, std::max(order, 1));
  }
  if (!solved.solution) solved.solution = map_->solve(theta.gradient.rightCols(parameters_));
  const Points& values = solved.solution->values();
  if (values.rows() == x.rows()) {
    x.rightCols(observables_) = values;
  } else {
    x.rightCols(observables_).rowwise() = values.row(0);
  }
  if (order < 2) return {};
  Points rates = theta.curvature.rightCols(parameters_);
  v.rightCols(observables_) = solved.solution->tangent(rates);
  return rates;
}

void ForwardNode::backward(const Points& x, const Points& v, const Points& theta_rates, int order,
                           Solved& solved, Jet& jet) const {
  ForwardSolution& solution = *solved.solution;
  const Index points = solution.values().rows();
  const Points w = jet.gradient.rightCols(observables_);
  if (solved.theta_slopes.rows() == 0) solved.theta_slopes = solution.adjoint(w.topRows(points));
  Points changes;
  if (order == 2) {
    changes =
        is_linear() ? Points::Zero(x.rows(), parameters_) : solution.curvature(w, theta_rates);
    changes += solution.adjoint(jet.curvature.rightCols(observables_));
  }
  const Jet chain = link(x, v, solved.theta_slopes.replicate(x.rows() / points, 1), changes, order);
  jet.gradient.leftCols(before_) += chain.gradient.leftCols(before_);
  if (order == 2) jet.curvature.leftCols(before_) += chain.curvature.leftCols(before_);
}

}  // namespace ritzkit::bayes
