#include <ritzkit/stochastic/model/energy.hpp>
#include <ritzkit/stochastic/model/forward.hpp>
#include <ritzkit/stochastic/model/support.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

bool same(const Bounds& a, const Bounds& b) { return a.lower == b.lower && a.upper == b.upper; }

class Check {
 public:
  explicit Check(Names& names) : names_(names), model_(names.model()) {}

  void operator()(const Slot& slot) const {
    const Support& support = slot.support;
    const std::vector<int> inputs = names_.inputs(slot.formula);
    if (inputs.empty()) return fixed(slot, support);
    if (support.whole && inputs.front() < model_.dimension) {
      throw InputError(slot.syntax.location,
                       fmt::format("\"{}\" depends on a parameter, but as {} it must be {}. "
                                   "Parameters are continuous: sum over a discrete one by hand, "
                                   "with mixture or the _pdf functions.",
                                   to_text(slot.syntax), slot.role, support.words));
    }
    if (!support.bounds.any() || inputs.back() >= model_.dimension) return;
    const Bounds demanded = bounds_for(slot.formula, support);
    for (const int input : inputs) {
      const Coordinate& c = model_.coordinates[input];
      const Bounds needed = c.bounds.overlap(demanded);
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

  void is_one(const Slot& total) const {
    constexpr double six_digits = 1e-6;                   // As weights may be typed.
    if (uses_observables(model_, total.formula)) return;  // Nothing can be solved yet.
    const bool fixed = names_.inputs(total.formula).empty();
    const Array sums = fixed ? names_.values(total.formula) : at_some_point(total.formula);
    Index row = 0;
    if (!((sums - 1).abs().maxCoeff(&row) > six_digits)) return;
    const std::string found =
        fixed ? fmt::format("they add up to {:.8g}{}", sums(row), in_row(sums, row))
              : "these need not";
    throw InputError(
        total.syntax.location,
        fmt::format("the elements of {} must add up to 1, and {}. Divide them by their "
                    "sum, or declare them as \"simplex w[3]\".",
                    total.role, found));
  }

 private:
  /// The first row of a formula, at parameters that are in no way special.
  [[nodiscard]] Array at_some_point(const Formula& f) const {
    Points own(1, std::ssize(model_.coordinates));
    for (Index j = 0; j < own.cols(); ++j)
      own(0, j) = model_.coordinates[j].bounds.own(std::sin(static_cast<double>(j + 1)));
    for (const Declaration& d : names_.declarations()) {
      if (d.constraint == Constraint::simplex)
        own.middleCols(d.first, d.count) /= own.middleCols(d.first, d.count).sum();
    }
    return Quantities(model_, {names_.pick(f, {0})})(own).col(0);
  }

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
      const Bounds both = bounds.overlap(limit);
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

  Names& names_;
  Model& model_;
};

}  // namespace

void check_support(const Slot& outcome, const Law& law, Names& names) {
  const Check check(names);
  for (const Slot& argument : law.arguments) check(argument);
  for (const Slot& total : law.totals) check.is_one(total);
  check(outcome);

  // A value that is only known to be greater says nothing of the lower end.
  const auto unless = [&](const Formula& censored, double far) {
    return Slot{outcome.syntax, select(censored, far, outcome.formula), outcome.role};
  };
  for (const Slot& end : law.least) check.order(end, unless(less(0, law.censoring), infinity));
  for (const Slot& end : law.greatest) check.order(unless(less(law.censoring, 0), -infinity), end);
}

void check_support(const JointDensity& joint, Names& names) {
  const Check check(names);
  for (const Slot& total : joint.totals) check.is_one(total);
  for (const Slot& slot : joint.slots) check(slot);
}

}  // namespace ritzkit::bayes
