#include <ritzkit/stochastic/model/support.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

Bounds overlap(const Bounds& a, const Bounds& b) {
  return {std::max(a.lower, b.lower), std::min(a.upper, b.upper)};
}

bool same(const Bounds& a, const Bounds& b) { return a.lower == b.lower && a.upper == b.upper; }

/// One place in a line: its outcome, or an argument.
struct Slot {
  const Syntax& syntax;
  const Formula& formula;
  std::string role;  ///< "the sd of normal"
};

class Check {
 public:
  Check(const Names& names, Model& model) : names_(names), model_(model) {}

  void operator()(const Slot& slot, const Support& support) const {
    const std::vector<int> inputs = names_.inputs(slot.formula);
    if (inputs.empty()) return fixed(slot, support);
    if (support.whole && inputs.front() < model_.dimension) {
      throw InputError(slot.syntax.location,
                       fmt::format("\"{}\" depends on a parameter, but as {} it must be {}. "
                                   "Parameters are continuous: sum over a discrete one by hand, "
                                   "with the _pdf functions.",
                                   to_text(slot.syntax), slot.role, support.words));
    }
    if (!support.bounds.any() || inputs.back() >= model_.dimension) return;
    const Bounds demanded = bounds_for(slot.formula, support);
    for (const int input : inputs) {
      const Coordinate& c = model_.coordinates[input];
      const Bounds needed = overlap(c.bounds, demanded);
      if (same(needed, c.bounds)) continue;
      const std::string cure = needed.lower < needed.upper
                                   ? needed.declaration(c.declared())
                                   : support.bounds.declaration(c.declared());
      throw InputError(slot.syntax.location,
                       fmt::format("\"{}\" is {}, so it must be {}, but \"{}\" may take other "
                                   "values. Declare it as \"{}\".",
                                   to_text(slot.syntax), slot.role, support.words, c.name, cure));
    }
  }

  /// Makes sure that `smaller` ≤ `larger` in every row, as far as that can be told.
  void order(const Slot& smaller, const Slot& larger) const {
    const bool low_fixed = names_.inputs(smaller.formula).empty();
    const bool high_fixed = names_.inputs(larger.formula).empty();
    if (low_fixed && high_fixed) return compare(smaller, larger);
    if (low_fixed) narrow(larger, {.lower = names_.values(smaller.formula).maxCoeff()});
    if (high_fixed) narrow(smaller, {.upper = names_.values(larger.formula).minCoeff()});
  }

 private:
  void fixed(const Slot& slot, const Support& support) const {
    const Array values = names_.values(slot.formula);
    for (Index row = 0; row < values.size(); ++row) {
      if (support.contains(values(row))) continue;
      throw InputError(names_.location(slot.formula, row, slot.syntax.location),
                       fmt::format("\"{}\" is {:.10g}{}, but as {} it must be {}. Correct the "
                                   "value, or choose another distribution.",
                                   to_text(slot.syntax), values(row), in_row(values, row),
                                   slot.role, support.words));
    }
  }

  void compare(const Slot& smaller, const Slot& larger) const {
    const Array excess = names_.values(smaller.formula - larger.formula);
    Index row = 0;
    if (!(excess.maxCoeff(&row) > 0)) return;
    const auto value = [&](const Slot& slot) {
      const Array values = names_.values(slot.formula);
      return values(std::min(row, values.size() - 1));
    };
    throw InputError(
        names_.location(smaller.formula, row, smaller.syntax.location),
        fmt::format("{} is {:g}{}, which is more than {}, {:g}. Correct one of them.", smaller.role,
                    value(smaller), in_row(excess, row), larger.role, value(larger)));
  }

  void narrow(const Slot& slot, const Bounds& limit) const {
    if (slot.formula.op() != Op::variable) return;
    const std::vector<int> inputs = names_.inputs(slot.formula);
    if (inputs.back() >= model_.dimension) return;
    // The elements of a vector share their bounds.
    const std::string name = model_.coordinates[inputs[0]].declared();
    if (std::ranges::count(model_.coordinates, name, &Coordinate::declared) != std::ssize(inputs))
      return;
    for (const int input : inputs) {
      Bounds& bounds = model_.coordinates[input].bounds;
      const Bounds both = overlap(bounds, limit);
      if (!(both.lower < both.upper)) {
        throw InputError(slot.syntax.location,
                         fmt::format("as {}, it needs {}, which leaves nothing of {}. Change one "
                                     "of the two.",
                                     slot.role, limit.declaration(name), bounds.declaration(name)));
      }
      bounds = both;
    }
  }

  /// What the place demands of a bare parameter, or of a formula such as sqrt(v) or 1/tau that is
  /// admissible for positive values of its one parameter and for no others.
  static Bounds bounds_for(const Formula& f, const Support& support) {
    if (f.op() == Op::variable) return support.bounds;
    const std::set<std::string> used = variables(f);
    if (used.size() != 1) return {};
    const auto admissible = [&](double x) {
      return support.contains(substitute(f, {{*used.begin(), x}}).constant().value_or(0));
    };
    // The bound is 0 itself, not a number such as 0.5 or −0.001 that a formula may subtract.
    constexpr double just_above = 1e-3, just_below = -1e-9;
    const bool positive =
        admissible(just_above) && admissible(1) && !admissible(just_below) && !admissible(-1);
    return positive ? Bounds{.lower = 0} : Bounds{};
  }

  static std::string in_row(const Array& values, Index row) {
    return values.size() == 1 ? "" : fmt::format(" in row {}", row + 1);
  }

  const Names& names_;
  Model& model_;
};

}  // namespace

void check_support(const Statement& line, const Distribution& distribution, const Formula& outcome,
                   const std::vector<Formula>& arguments, const Names& names, Model& model) {
  const auto argument = [&](std::size_t i) {
    return Slot{line.right.arguments[i], arguments[i],
                fmt::format("the {} of {}", distribution.arguments[i].name, distribution.name)};
  };
  const Slot left{line.left, outcome, fmt::format("the outcome of {}", distribution.name)};
  const Check check(names, model);

  for (std::size_t i = 0; i < arguments.size(); ++i) {
    check(argument(i), distribution.arguments[i].support);
  }
  check(left, distribution.outcome);
  if (distribution.least) check.order(argument(*distribution.least), left);
  if (distribution.greatest) check.order(left, argument(*distribution.greatest));
}

}  // namespace ritzkit::bayes
