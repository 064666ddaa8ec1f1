#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/formula/identity.hpp>
#include <ritzkit/common/formula/products.hpp>
#include <ritzkit/deterministic/domain/tiles.hpp>
#include <ritzkit/deterministic/typed/conditions.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

/// Of the interval. An end such as pi/2 may be typed in two ways that round differently.
constexpr double same_end = 1e-12;

const std::vector<std::string> line_jet = jet_variables(1, highest_order);

const std::string condition_advice =
    "a condition is an equation, such as \"u(0) = 0\" or \"u'(1) = 2\". Where the solution need "
    "only be bounded, give none.";

/// What stands between the signs of "u(0) = u(1) = 0". The `advice` is for any other text.
std::vector<Syntax> sides_of(const Text& text, const std::string& advice) {
  const std::string& all = text.value;
  std::vector<Syntax> sides;
  std::size_t from = 0;
  int depth = 0;
  const auto close = [&](std::size_t to) {
    sides.push_back(parse({all.substr(from, to - from), text.location.advanced(from)}));
  };
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i] == '(') ++depth;
    if (all[i] == ')') --depth;
    if (depth > 0) continue;  // A comparison within brackets belongs to a coefficient.
    if (all[i] == '<' || all[i] == '>') throw InputError(text.location, advice);
    if (all[i] != '=') continue;
    close(i);
    if (all.compare(i, 2, "==") == 0) ++i;
    from = i + 1;
  }
  if (sides.empty() && depth == 0) throw InputError(text.location, advice);
  close(all.size());
  return sides;
}

class ConditionReader {
 public:
  ConditionReader(const Problem& problem, const PosedProblem& posed)
      : problem_(problem),
        posed_(posed),
        ends_(bounds(posed.domain).axes[0]),
        order_(equation_order(posed)) {}

  std::vector<EndCondition> read() {
    for (const Text& text : problem_.conditions) {
      const std::vector<Syntax> sides = sides_of(text, condition_advice);
      for (const Syntax& left : std::span(sides).first(sides.size() - 1))
        add({.left = left, .right = sides.back(), .location = text.location});
    }
    assign_roles();
    check_count();
    return all_;
  }

 private:
  /// left − right in the jet, with the unknown taken as 0 at any point but `only`.
  Formula residual(const EndCondition& condition, std::vector<double>& points,
                   std::optional<double> only = {}) const {
    FunctionalNames names = equation_names(problem_, posed_);
    names.more = [&](const Syntax& node,
                     const FunctionalNames::Pointwise& read) -> std::optional<Formula> {
      const std::string stem(without_primes(node.text));
      const bool is_field = stem.empty() || stem == posed_.unknown ||
                            stem.starts_with(posed_.unknown + "_x") ||
                            (problem_.definitions.definition(stem) &&
                             std::ranges::count(function_names(), stem) == 0);
      const bool at_point = node.arguments.size() == (stem.empty() ? 2 : 1);
      if (node.kind != Syntax::Kind::call || !is_field || !at_point) return {};
      const Formula where = read(node.arguments.back());
      if (!where.constant()) return {};
      const double x = snapped_to_end(*where.constant());
      Syntax everywhere = node;
      everywhere.arguments.pop_back();
      if (everywhere.arguments.empty()) everywhere.kind = Syntax::Kind::name;
      const Formula field = read(everywhere);
      if (jet_order(field) < 0) return substitute(field, {{"x", x}});
      if (std::ranges::count(points, x) == 0) points.push_back(x);
      return only && x != *only ? 0 : field;
    };
    return read_pointwise(condition.left, names) - read_pointwise(condition.right, names);
  }

  [[nodiscard]] double snapped_to_end(double x) const {
    for (const double end : ends_) {
      if (std::abs(x - end) <= same_end * (ends_[1] - ends_[0])) return end;
    }
    return x;
  }

  void add(EndCondition condition) {
    std::vector<double> points;
    const Formula typed = residual(condition, points);
    if (points.empty()) refuse_nonlinear(condition);
    if (points.size() > 1) return add_periodic(condition, points);
    condition.at = points[0];
    if (condition.at == ends_[0] || condition.at == ends_[1])
      condition.part = condition.at == ends_[0] ? 0 : 1;
    if (!condition.part && (order_ != 4 || !(condition.at > ends_[0] && condition.at < ends_[1]))) {
      throw InputError(condition.location,
                       fmt::format("this condition is at x = {:g}, but the ends are x = {:g} and "
                                   "x = {:g}. Move it to one of them.",
                                   condition.at, ends_[0], ends_[1]));
    }
    const Formula here = substitute(typed, {{"x", condition.at}});
    if (here.is(0) && jet_order(typed) > 0) return;  // A flux where the stiffness vanishes.
    solve(condition, here);
    all_.push_back(std::move(condition));
  }

  /// Gauss's elimination among the conditions at one point.
  void solve(EndCondition& condition, Formula residual) {
    const bool says_something = jet_order(residual) >= 0;
    for (const EndCondition& other : all_) {
      if (other.at == condition.at && other.role != EndCondition::periodic)
        residual = substitute(residual, {{line_jet[other.order], other.given}});
    }
    const bool finite = std::ranges::all_of(nodes({&residual, 1}), [](const Formula& node) {
      return std::isfinite(node.constant().value_or(0));
    });
    residual = test_.without_idle(residual, line_jet);
    condition.order = jet_order(residual);
    if (!finite || !says_something) {
      throw InputError(
          condition.location,
          fmt::format("this condition says nothing finite about {}. Check its numbers.",
                      posed_.unknown));
    }
    if (condition.order < 0) {
      throw InputError(condition.location,
                       fmt::format("there are too many conditions: x = {:g} has one already that "
                                   "this repeats or contradicts. Remove one.",
                                   condition.at));
    }
    if (condition.order >= order_) {
      throw InputError(
          condition.location,
          fmt::format("this condition has a derivative of order {}, and those of a problem of "
                      "order {} go up to {}. Use the equation to replace it by lower ones.",
                      condition.order, order_, order_ - 1));
    }
    const std::string& top = line_jet[condition.order];
    if (degree_in(residual, {top}) != 1) refuse_nonlinear(condition);
    condition.given = simplified(-substitute(residual, {{top, 0}}) / derivative(residual, top));
    for (EndCondition& other : all_) {
      if (other.at == condition.at)
        other.given = simplified(substitute(other.given, {{top, condition.given}}));
    }
  }

  void add_periodic(EndCondition condition, std::vector<double> points) {
    std::ranges::sort(points);
    const bool joins_ends = std::ranges::equal(points, ends_);
    const Formula first = residual(condition, points, ends_[0]);
    const Formula second = residual(condition, points, ends_[1]);
    condition.order = jet_order(first);
    const bool alike = joins_ends && test_.vanishes(first + second) &&
                       variables(first).size() == 1 && degree_in(first, line_jet) == 1 &&
                       substitute(first, {{line_jet[std::max(condition.order, 0)], 0}}).is(0);
    if (!alike || condition.order >= order_) {
      throw InputError(condition.location,
                       fmt::format("this condition ties two points together, which only a periodic "
                                   "one may do, as in \"{0}({1:g}) = {0}({2:g})\". Otherwise give "
                                   "each end a condition of its own.",
                                   posed_.unknown, ends_[0], ends_[1]));
    }
    condition.role = EndCondition::periodic;
    condition.at = NAN;
    all_.push_back(std::move(condition));
  }

  [[noreturn]] void refuse_nonlinear(const EndCondition& condition) const {
    throw InputError(
        condition.location,
        fmt::format("a condition holds at one point, and must be linear in its highest "
                    "derivative, as in \"{0}'(1) + 2*{0}(1) = 1\".",
                    posed_.unknown));
  }

  void assign_roles() {
    for (EndCondition& condition : all_) {
      if (condition.role == EndCondition::periodic) continue;
      const auto is_conjugate = [&](const EndCondition& other) {
        return other.at == condition.at && other.order + condition.order == order_ - 1;
      };
      const bool low = 2 * condition.order < order_;
      condition.role = low ? EndCondition::essential : EndCondition::natural;
      if (!condition.part && !(low && condition.given.constant())) {
        throw InputError(condition.location,
                         "inside the span a condition may prescribe the deflection or the slope. "
                         "A force there goes under loads; a spring or a moment needs the "
                         "functional, with a term for it.");
      }
      if (order_ % 2 != 0 || std::ranges::any_of(all_, is_conjugate) ||
          (low && jet_order(condition.given) >= 0))
        condition.role = EndCondition::irregular;
    }
  }

  void check_count() const {
    const auto at_ends = std::ranges::count_if(all_, [](const EndCondition& each) {
      return each.part || each.role == EndCondition::periodic;
    });
    const auto irregular = std::ranges::find(all_, EndCondition::irregular, &EndCondition::role);
    if (at_ends > order_) {
      throw InputError(all_.back().location,
                       fmt::format("there are too many conditions: a problem of order {0} takes "
                                   "{0} at its ends, and this has {1}. Remove {2}.",
                                   order_, at_ends, at_ends - order_));
    }
    if (irregular != all_.end() && !posed_.equation) {
      const auto is_there = [&](const EndCondition& each) { return each.at == irregular->at; };
      throw InputError(std::ranges::find_if(all_.rbegin(), all_.rend(), is_there)->location,
                       order_ == 2
                           ? fmt::format("the end x = {:g} has a condition already, and a minimum "
                                         "takes one at each end. Remove one.",
                                         irregular->at)
                           : fmt::format("these conditions at x = {:g} belong to no minimum. An "
                                         "end takes the deflection or the shear, and the slope or "
                                         "the moment.",
                                         irregular->at));
    }
    if ((irregular != all_.end() || order_ % 2 != 0) && at_ends < order_) {
      throw InputError(place(problem_, "conditions"),
                       fmt::format("there are too few conditions: an equation of order {0} takes "
                                   "{0} at its ends, and this has {1}. Add {2}.",
                                   order_, at_ends, order_ - at_ends));
    }
    check_periodic();
  }

  /// Periodic conditions join the ends, so they leave no room for others there.
  void check_periodic() const {
    const auto first = std::ranges::find(all_, EndCondition::periodic, &EndCondition::role);
    if (first == all_.end()) return;
    bool complete =
        std::ranges::none_of(all_, [](const auto& each) { return each.part.has_value(); });
    for (int order = 0; 2 * order < order_; ++order) {
      complete = complete && std::ranges::any_of(all_, [&](const EndCondition& each) {
                   return each.role == EndCondition::periodic && each.order == order;
                 });
    }
    if (complete) return;
    throw InputError(first->location,
                     fmt::format("periodic conditions come together, with no other at the ends: "
                                 "\"{0}({1:g}) = {0}({2:g})\" and \"{0}'({1:g}) = {0}'({2:g})\".",
                                 posed_.unknown, ends_[0], ends_[1]));
  }

  const Problem& problem_;
  const PosedProblem& posed_;
  std::array<double, 2> ends_;
  int order_;
  IdentityTest test_;
  std::vector<EndCondition> all_;
};

/// u′ = α + βu as a flux and a transfer of the keys.
Condition flux_and_transfer(const PosedProblem& problem, const EndCondition& stated) {
  if (degree_in(stated.given, {"u"}) > 1) {
    throw InputError(stated.location,
                     "with conductivity, reaction and source a condition must be linear. For "
                     "this one, state the problem by its equation.");
  }
  const Formula factor =
      substitute(problem.conductivity, {{"x", stated.at}}) * (stated.part == 0 ? -1 : 1);
  return {factor * substitute(stated.given, {{"u", 0}}), true,
          factor * (0 - derivative(stated.given, "u"))};
}

}  // namespace

std::vector<Syntax> equation_sides(const Problem& problem) {
  const std::string advice = "an equation has two sides, as in \"-u'' + u = x\".";
  std::vector<Syntax> sides = sides_of(*problem.equation, advice);
  if (sides.size() != 2) throw InputError(problem.equation->location, advice);
  return sides;
}

std::vector<Syntax> condition_sides(const Problem& problem) {
  std::vector<Syntax> all;
  for (const Text& condition : problem.conditions)
    std::ranges::move(sides_of(condition, condition_advice), std::back_inserter(all));
  return all;
}

FunctionalNames equation_names(const Problem& problem, const PosedProblem& posed) {
  FunctionalNames names{posed.unknown, dimension(posed.domain),
                        with_field_functions(problem.definitions, posed.domain)};
  names.most_order = highest_order;
  if (!problem.eigenvalue.empty()) {
    names.scope.declare({problem.eigenvalue, place(problem, "eigenvalue")},
                        Formula::variable(eigenvalue_variable), "the eigenvalue");
  }
  return names;
}

int equation_order(const PosedProblem& problem) {
  if (problem.equation) return problem.equation->order;
  return problem.typed ? 2 * problem.typed->functional.order : 2;
}

std::vector<EndCondition> read_conditions(const Problem& problem, const PosedProblem& posed) {
  if (problem.conditions.empty()) return {};
  return ConditionReader(problem, posed).read();
}

std::vector<Condition> end_conditions(const PosedProblem& problem) {
  std::vector<Condition> ends(2, {.natural = true});
  const bool by_keys = !problem.typed && !problem.equation;
  for (const EndCondition& stated : problem.stated) {
    if (stated.role == EndCondition::periodic) ends[0].periodic = ends[1].periodic = true;
    if (!stated.part) continue;
    if (stated.order == 0) ends[*stated.part] = {stated.given};
    if (stated.order == 1 && by_keys) ends[*stated.part] = flux_and_transfer(problem, stated);
  }
  return ends;
}

void restrain(PosedProblem& problem) {
  if (equation_order(problem) != 4) return;
  for (Condition& condition : problem.conditions)
    condition.supported = !condition.natural && !condition.clamped;
  if (dimension(problem.domain) > 1) return;
  for (const EndCondition& stated : problem.stated) {
    if (stated.role != EndCondition::essential) continue;
    problem.restraints.push_back({stated.at, stated.order, stated.given.constant().value_or(NAN)});
    if (!stated.part || stated.order == 0 || problem.conditions[*stated.part].natural) continue;
    problem.conditions[*stated.part].clamped = true;
    problem.conditions[*stated.part].supported = false;
  }
  for (int part = 0; part < 2 && problem.stated.empty(); ++part) {
    const Condition& condition = problem.conditions[part];
    const double x = bounds(problem.domain).axes[0][part];
    if (condition.natural) continue;
    problem.restraints.push_back(
        {x, 0, substitute(condition.value, {{"x", x}}).constant().value_or(NAN)});
    if (condition.clamped) problem.restraints.push_back({x, 1, 0});
  }
}

std::map<std::string, Formula> given_at(const PosedProblem& problem, int part) {
  std::map<std::string, Formula> given{{"x", bounds(problem.domain).axes[0][part]},
                                       {"nx", part == 0 ? -1 : 1}};
  for (const EndCondition& stated : problem.stated) {
    if (stated.part == part) given[line_jet[stated.order]] = stated.given;
  }
  return given;
}

bool is_prescribed(const PosedProblem& problem, int part, int order) {
  if (order == 0) return !problem.conditions[part].natural;
  const double x = bounds(problem.domain).axes[0][part];
  return std::ranges::any_of(problem.restraints, [&](const Restraint& each) {
    return each.at == x && each.derivative == order;
  });
}

}  // namespace ritzkit::dirichlet
