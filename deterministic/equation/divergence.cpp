#include <ritzkit/common/formula/products.hpp>
#include <ritzkit/deterministic/equation/divergence.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace ritzkit::dirichlet {
namespace {

IdentityTest test_at(const Domain& domain, const Points& points) {
  std::map<std::string, Array> known;
  for (Index a = 0; const std::string& x : coordinates(domain)) known[x] = points.col(a++);
  return IdentityTest(known);
}

/// The component of the jet that is this one before its derivative along the axis.
Formula before_derivative(std::string component, int axis) {
  component.erase(component.find(position_variables(3)[axis]), 1);
  return Formula::variable(component == "u_" ? "u" : component);
}

}  // namespace

PosedProblem at_typical(PosedProblem problem, const std::map<std::string, Formula>& typical) {
  if (typical.empty()) return problem;
  problem.equation->residual = substitute(problem.equation->residual, typical);
  for (Condition& condition : problem.conditions) {
    condition.value = substitute(condition.value, typical);
    condition.transfer = substitute(condition.transfer, typical);
  }
  return problem;
}

EquationSamples::EquationSamples(const PosedProblem& problem,
                                 std::map<std::string, Formula> typical)
    : typical_(std::move(typical)),
      domain_(problem.domain),
      samples_(at_typical(problem, typical_)),
      test_(test_at(domain_, samples_.interior)) {}

Formula EquationSamples::ordinary(const Formula& f) const {
  return for_ordinary_unknown(typical_.empty() ? f : substitute(f, typical_));
}

Array EquationSamples::operator()(const Formula& f) const {
  return evaluate(ordinary(f), domain_, points());
}

bool EquationSamples::steps(const Formula& f) const {
  if (typical_.empty()) return has_jump(ordinary(f));
  // A step may be out of the domain at the typical values, or happen to have no height.
  const auto moves = [&](const Formula& level) {
    return std::ranges::any_of(variables(level), is_parameter) &&
           depends_on(level, coordinates(domain_));
  };
  return std::ranges::any_of(switches(f), moves) || has_jump(ordinary(f)) ||
         has_jump(for_ordinary_unknown(f));
}

bool EquationSamples::has_jump(const Formula& g) const {
  constexpr double no_jump = 1e-6;  // Far more than a smooth function changes over twenty hairs.
  return std::ranges::any_of(switches(g), [&](const Formula& level) {
    const Seam seam = find_seam(level, domain_, points());
    if (seam.points.rows() == 0) return false;
    const Points step = 10 * hair(domain_) * seam.normals;
    const Array before = evaluate(g, domain_, seam.points - step);
    const Array after = evaluate(g, domain_, seam.points + step);
    return ((after - before).abs() > no_jump * (before.abs() + (*this)(g).abs().mean())).any();
  });
}

Formula for_ordinary_unknown(const Formula& f) {
  const std::vector<std::string> position = position_variables(3);
  std::map<std::string, Formula> numbers;
  double number = 0.61;
  for (const std::string& name : variables(f)) {
    if (std::ranges::count(position, name) == 0)
      numbers[name] = std::exchange(number, 0.7 * number);
  }
  return substitute(f, numbers);
}

Derivatives::Derivatives(const Equation& equation, FunctionalNames names,
                         const EquationSamples& samples)
    : samples_(samples), dimension_(names.dimension) {
  const std::vector<std::string> jet = jet_variables(dimension_, highest_order);
  names.differentiate = [&](const Formula& f, int axis) {
    const bool steps = samples.steps(f);
    const bool is_flux = equation.order % 2 == 0 && jet_order(f) > 0 && degree_in(f, jet) > 1;
    if (!steps && !is_flux && !stands_in(f)) return total_derivative(f, axis);
    stepped_ = stepped_ || steps;
    standing_.push_back({fmt::format("∂{}", standing_.size()), f, axis});
    return Formula::variable(standing_.back().variable);
  };
  residual_ = read_pointwise(equation.left, names) - read_pointwise(equation.right, names);
}

bool Derivatives::stands_in(const Formula& f) const {
  return std::ranges::any_of(standing_,
                             [&](const Standing& each) { return depends_on(f, {each.variable}); });
}

Formula Derivatives::leading_coefficient(int order) const {
  const Formula plain = derivative(residual_, "u_" + std::string(order, 'x'));
  if (!plain.is(0)) return plain;
  for (const Standing& each : standing_ | std::views::reverse) {
    const Formula coefficient = derivative(residual_, each.variable);
    if (!coefficient.is(0) && (stands_in(each.of) || jet_order(each.of) == order - 1))
      return coefficient;
  }
  return 1;
}

std::optional<Divergence> Derivatives::split(Formula f, int least) const {
  Divergence found{std::vector<Formula>(dimension_)};
  bool valid = true;
  // Takes c · variable out of f, where the variable is the mean of these derivatives.
  const auto take = [&](const std::string& variable, const std::vector<Standing>& readings) {
    const Formula c = simplified(derivative(f, variable)) / static_cast<double>(readings.size());
    if (c.is(0) || depends_on(c, {variable})) return;
    valid = valid && !samples_.steps(c) && !stands_in(c);
    f = substitute(f, {{variable, 0}});
    for (const Standing& each : readings) {
      found.flux[each.axis] = found.flux[each.axis] - c * each.of;
      f = f - total_derivative(c, each.axis) * each.of;
    }
  };
  for (const Standing& each : standing_ | std::views::reverse) take(each.variable, {each});
  const std::vector<std::string> jet = jet_variables(dimension_, highest_order);
  for (const std::string& component : jet | std::views::reverse) {
    if (jet_order(Formula::variable(component)) < least) break;
    std::vector<Standing> readings;
    for (int axis = 0; const std::string& x : position_variables(dimension_)) {
      if (component.find(x) != std::string::npos)
        readings.push_back({component, before_derivative(component, axis), axis});
      ++axis;
    }
    take(component, readings);
  }
  found.rest = f;
  return valid && !stands_in(f) ? std::optional(found) : std::nullopt;
}

std::optional<std::vector<Formula>> by_parts(const Derivatives& derivatives, const Formula& f,
                                             int order, const EquationSamples& samples) {
  const std::optional<Divergence> once = derivatives.split(f, 2);
  if (!once) return std::nullopt;
  std::vector<Formula> factors{once->rest};
  if (order == 2) {
    factors.insert(factors.end(), once->flux.begin(), once->flux.end());
  } else if (const std::optional<Divergence> twice = derivatives.split(once->flux[0], 3)) {
    factors.insert(factors.end(), {twice->rest, twice->flux[0]});
  } else {
    return std::nullopt;
  }
  const std::vector<std::string> jet = jet_variables(dimension(samples.domain()), highest_order);
  for (Formula& factor : factors) {
    if (derivatives.stands_in(factor)) return std::nullopt;
    factor =
        samples.test().vanishes(factor) ? 0 : simplified(samples.test().without_idle(factor, jet));
  }
  return factors;
}

}  // namespace ritzkit::dirichlet
