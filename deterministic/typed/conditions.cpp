#include <ritzkit/common/variational/language.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>
#include <ritzkit/deterministic/typed/conditions.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

/// Of the interval. An end such as pi/2 may be typed in two ways that round differently.
constexpr double same_end = 1e-12;

/// What stands between the signs of "u(0) = u(1) = 0".
std::vector<Syntax> sides_of(const Text& condition) {
  const std::string& text = condition.value;
  std::vector<Syntax> sides;
  if (text.find('=') == std::string::npos || text.find_first_of("<>") != std::string::npos) {
    throw InputError(condition.location,
                     "a condition is an equation, such as \"u(0) = 0\" or \"u'(1) = 2\".");
  }
  for (std::size_t from = 0; from <= text.size();) {
    const std::size_t to = std::min(text.find('=', from), text.size());
    sides.push_back(parse({text.substr(from, to - from), condition.location.advanced(from)}));
    from = to + (text.compare(to, 2, "==") == 0 ? 2 : 1);
  }
  return sides;
}

EndCondition read_equation(const Syntax& left, const Syntax& right, const Location& location,
                           const FunctionalNames& names, const Domain& domain) {
  const Functional equation =
      read_functional(Syntax{Syntax::Kind::operation, "-", 0, {left, right}, location}, names);
  const OuterFormula outer(equation);
  if (!equation.integrals.empty() || equation.points.empty() || !outer.linear()) {
    throw InputError(location, fmt::format("a condition must be linear in {0} and {0}' at one end, "
                                           "as in \"{0}'(1) + 2*{0}(1) = 1\". "
                                           "Any other goes into the functional, as a term.",
                                           names.unknown));
  }
  const Expansion linear = outer(Vector::Zero(equation.terms()));
  const auto [from, to] = bounds(domain).axes[0];
  const auto is_at = [&](double x, double end) {
    return std::abs(x - end) <= same_end * diameter(domain);
  };
  const double x = equation.points[0].at[0];
  if (!is_at(x, from) && !is_at(x, to)) {
    throw InputError(location, fmt::format("this condition is at x = {:g}, but the ends are x = "
                                           "{:g} and x = {:g}. Move it to one of them.",
                                           x, from, to));
  }
  EndCondition condition{.left = left,
                         .right = right,
                         .location = location,
                         .part = is_at(x, from) ? 0 : 1,
                         .given = 0 - linear.value};
  for (int k = 0; const PointValue& point : equation.points) {
    if (!is_at(point.at[0], x)) {
      throw InputError(location,
                       "this condition ties two points together, and there are no periodic "
                       "conditions. Give each end a condition of its own.");
    }
    (point.component == 0 ? condition.of_value : condition.of_slope) += linear.gradient[k++];
  }
  if (!std::isfinite(condition.given + condition.of_value + condition.of_slope) ||
      (condition.of_value == 0 && condition.of_slope == 0)) {
    throw InputError(location,
                     fmt::format("this condition says nothing finite about {}. Check its numbers.",
                                 names.unknown));
  }
  return condition;
}

/// The factor of δu at a free end in the first variation of F, where u has this value and slope:
/// its contributions, which must add up to nothing.
Array variation_at_end(const PosedProblem& problem, int part, double value, double slope) {
  const Functional& functional = problem.typed->functional;
  const double x = bounds(problem.domain).axes[0][part], normal = part == 0 ? -1 : 1;
  const std::map<std::string, Formula> here{{"x", x}, {"nx", normal}, {"u", value}, {"u_x", slope}};
  const auto at_end = [&](const Formula& f) { return *substitute(f, here).constant(); };

  // The condition has to hold whatever the other terms are, so any numbers will do for them.
  Vector terms = Vector::LinSpaced(functional.terms(), 0.7, 1.3);
  Array factors = Array::Zero(functional.terms());
  int k = 0;
  for (const Integral& integral : functional.integrals) {
    if (!integral.part) factors[k] = normal * at_end(derivative(integral.integrand, "u_x"));
    if (integral.part == part) {
      terms[k] = at_end(integral.integrand);
      factors[k] = at_end(derivative(integral.integrand, "u"));
    }
    ++k;
  }
  for (const PointValue& point : functional.points) {
    if (point.at[0] == x && point.component == 0) {
      terms[k] = value;
      factors[k] = 1;
    }
    ++k;
  }
  return factors * OuterFormula(functional)(terms).gradient.array();
}

}  // namespace

std::vector<Syntax> condition_sides(const Problem& problem) {
  std::vector<Syntax> all;
  for (const Text& condition : problem.conditions)
    std::ranges::move(sides_of(condition), std::back_inserter(all));
  return all;
}

std::vector<EndCondition> read_conditions(const Problem& problem, const PosedProblem& posed) {
  const FunctionalNames names{posed.unknown, 1, problem.definitions};
  std::vector<EndCondition> all;
  for (const Text& text : problem.conditions) {
    const std::vector<Syntax> sides = sides_of(text);
    for (const Syntax& left : std::span(sides).first(sides.size() - 1)) {
      EndCondition condition =
          read_equation(left, sides.back(), text.location, names, posed.domain);
      if (std::ranges::count(all, condition.part, &EndCondition::part) > 0) {
        throw InputError(text.location,
                         fmt::format("the end x = {:g} has a condition already, and a problem of "
                                     "second order takes one at each end. Remove one.",
                                     bounds(posed.domain).axes[0][condition.part]));
      }
      all.push_back(std::move(condition));
    }
  }
  return all;
}

std::vector<Condition> end_conditions(const PosedProblem& problem) {
  std::vector<Condition> ends(2, {.natural = true});
  for (const EndCondition& stated : problem.stated) {
    Condition& condition = ends[stated.part];
    if (!stated.natural()) {
      condition = {stated.given / stated.of_value};
    } else if (!problem.typed) {
      const double x = bounds(problem.domain).axes[0][stated.part],
                   normal = stated.part == 0 ? -1 : 1;
      const Formula factor =
          substitute(problem.conductivity, {{"x", x}}) * normal / stated.of_slope;
      condition.value = factor * stated.given;
      condition.transfer = factor * stated.of_value;
    }
  }
  return ends;
}

void check_natural_conditions(const PosedProblem& problem) {
  constexpr double agreement = 1e-9;  // Far above the round-off in a few terms.
  for (const EndCondition& stated : problem.stated) {
    if (!stated.natural()) continue;
    for (const double value : {0.3, 0.8, 1.9}) {
      const double slope = (stated.given - stated.of_value * value) / stated.of_slope;
      const Array variation = variation_at_end(problem, stated.part, value, slope);
      // With a slope off by one, for the size of a variation that does not vanish.
      const double size =
          variation.abs().sum() +
          std::fmax(0, variation_at_end(problem, stated.part, value, slope + 1).abs().sum());
      if (!(std::abs(variation.sum()) > agreement * size)) continue;
      throw InputError(stated.location,
                       fmt::format("this condition has a derivative, so it is natural: it must "
                                   "follow from the functional, and it does not. "
                                   "Add the term in {0}({1:g}) that gives it. For "
                                   "integral({0}'^2/2 …), the term a*{0}(1)^2/2 - h*{0}(1) "
                                   "gives {0}'(1) + a*{0}(1) = h at a right end.",
                                   problem.unknown, bounds(problem.domain).axes[0][stated.part]));
    }
  }
}

}  // namespace ritzkit::dirichlet
