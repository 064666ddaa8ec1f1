#include <ritzkit/deterministic/equation/march.hpp>

#include <algorithm>
#include <map>

namespace ritzkit::dirichlet {
namespace {

/// They follow ten periods, or growth by a factor of exp(100), to some percent. A polynomial of the
/// highest degree follows little more.
constexpr Index march_steps = 128;

}  // namespace

std::optional<March> March::of(const PosedProblem& problem,
                               const std::vector<std::string>& parameters) {
  if (!problem.equation || problem.eigenproblem || dimension(problem.domain) > 1) return {};
  const Equation& equation = *problem.equation;
  std::vector<std::string> state = jet_variables(1, equation.order);
  const std::string highest = state.back();
  state.pop_back();
  if (problem.stated.size() != state.size() || degree_in(equation.residual, {highest}) != 1)
    return {};

  const auto [left, right] = bounds(problem.domain).axes[0];
  March march;
  march.from_ = problem.stated[0].at;
  march.to_ = march.from_ == left ? right : left;
  std::map<std::string, Formula> known{{"x", march.from_}};
  std::vector<Formula> initial, slopes;
  for (int k = 0; k < equation.order; ++k) {
    const auto condition = std::ranges::find(problem.stated, k, &EndCondition::order);
    if (condition == problem.stated.end() || !condition->part || condition->at != march.from_ ||
        condition->role == EndCondition::periodic)
      return {};
    known[state[k]] = initial.emplace_back(substitute(condition->given, known));
    if (k > 0) slopes.push_back(Formula::variable(state[k]));
  }
  slopes.push_back(-substitute(equation.residual, {{highest, 0}}) /
                   derivative(equation.residual, highest));

  std::vector<std::string> inputs = state;
  inputs.emplace_back("x");
  inputs.insert(inputs.end(), parameters.begin(), parameters.end());
  march.initial_ = Program(initial, parameters);
  march.slopes_ = Program(slopes, inputs);
  return march;
}

Points March::at_steps(const Points& theta) const {
  const int order = slopes_.outputs();
  const Index count = theta.rows();
  Evaluator evaluator(slopes_);
  for (int j = 0; j < theta.cols(); ++j)
    Array::Map(evaluator.varying(order + 1 + j), count) = theta.col(j);
  const auto slope = [&](double x, const Points& state) {
    for (int k = 0; k < order; ++k) Array::Map(evaluator.varying(k), count) = state.col(k);
    evaluator.set(order, x);
    evaluator.run(static_cast<int>(count));
    Points found(count, order);
    for (int k = 0; k < order; ++k) found.col(k) = evaluator.output(k);
    return found;
  };

  const double h = (to_ - from_) / march_steps;
  Points state = initial_(theta), values(march_steps + 1, count);
  values.row(0) = state.col(0);
  for (Index i = 0; i < march_steps; ++i) {
    const double x = from_ + static_cast<double>(i) * h;
    const Points k1 = slope(i == 0 ? x + h / 2 : x, state);  // Emden's is singular at the start.
    const Points k2 = slope(x + h / 2, state + h / 2 * k1);
    const Points k3 = slope(x + h / 2, state + h / 2 * k2);
    const Points k4 = slope(x + h, state + h * k3);
    state += h / 6 * (k1 + 2 * k2 + 2 * k3 + k4);
    values.row(i + 1) = state.col(0);
  }
  return values;
}

Points March::operator()(const Array& x, const Points& theta) const {
  const Points steps = at_steps(theta);
  Points values(x.size(), theta.rows());
  for (Index i = 0; i < x.size(); ++i) {
    const double place = (x[i] - from_) / (to_ - from_) * march_steps;
    const Index before = std::clamp<Index>(static_cast<Index>(place), 0, march_steps - 1);
    const double share = place - static_cast<double>(before);
    values.row(i) = (1 - share) * steps.row(before) + share * steps.row(before + 1);
  }
  return values;
}

}  // namespace ritzkit::dirichlet
