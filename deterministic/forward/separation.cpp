#include <ritzkit/common/formula/fold.hpp>
#include <ritzkit/deterministic/forward/separation.hpp>

#include <algorithm>
#include <tuple>

namespace ritzkit::forward {
namespace {

/// A product of sums that would have more terms is not multiplied out.
constexpr std::size_t most_summands = 4096;

struct Summand {
  Formula coefficient = 1, factor = 1;
  std::optional<int> test, trial;
};

/// A node as a sum of summands and a rest.
struct Expanded {
  std::vector<Summand> summands;
  Formula rest;
  bool has_slots = false, has_data = false, has_jets = false;
};

class Expander {
 public:
  explicit Expander(const Pattern& pattern) : pattern_(pattern) {}

  Expanded operator()(const Formula& node, std::span<const Expanded> of) {
    if (node.op() == Op::variable) return variable(node);
    Expanded result;
    for (const Expanded& argument : of) {
      result.has_slots |= argument.has_slots;
      result.has_data |= argument.has_data;
      result.has_jets |= argument.has_jets;
    }
    if (!result.has_jets && !result.has_slots) {
      result.summands = {{.factor = node}};
    } else if (!result.has_jets && !result.has_data) {
      result.summands = {{.coefficient = node}};
    } else if (node.op() == Op::add || node.op() == Op::subtract) {
      add(result, of[0], 1);
      add(result, of[1], node.op() == Op::add ? 1 : -1);
    } else if (node.op() == Op::negate) {
      add(result, of[0], -1);
    } else if (auto summands = multiplied_out(node.op(), of)) {
      result.summands = std::move(*summands);
    } else {
      result.rest = node;
    }
    return result;
  }

 private:
  [[nodiscard]] Expanded variable(const Formula& node) const {
    const Input input = pattern_.inputs.at(node.name());
    if (input.kind == Input::datum) return {.summands = {{.factor = node}}, .has_data = true};
    if (input.kind == Input::test_jet)
      return {.summands = {{.test = input.index}}, .has_jets = true};
    if (input.kind == Input::trial_jet)
      return {.summands = {{.trial = input.index}}, .has_jets = true};
    return {.summands = {{.coefficient = node}}, .has_slots = true};
  }

  static void add(Expanded& sum, const Expanded& term, double sign) {
    sum.rest = sum.rest + sign * term.rest;
    for (Summand summand : term.summands) {
      summand.factor = sign * summand.factor;
      sum.summands.push_back(std::move(summand));
    }
  }

  std::optional<std::vector<Summand>> multiplied_out(Op op, std::span<const Expanded> of) {
    if (op != Op::multiply && op != Op::divide) return {};
    const Expanded &left = of[0], &right = of[1];
    if (!left.rest.is(0) || !right.rest.is(0)) return {};
    if (left.summands.size() * right.summands.size() > most_summands) return {};
    if (op == Op::divide && (right.has_jets || right.summands.size() != 1)) return {};
    std::vector<Summand> summands;
    for (const Summand& a : left.summands) {
      for (const Summand& b : right.summands) {
        if ((a.test && b.test) || (a.trial && b.trial)) return {};
        summands.push_back({combined(op, a.coefficient, b.coefficient),
                            Formula::apply(op, {a.factor, b.factor}), a.test ? a.test : b.test,
                            a.trial ? a.trial : b.trial});
      }
    }
    return summands;
  }

  /// The same node each time, so that summands with equal coefficients are seen to have them.
  Formula combined(Op op, const Formula& a, const Formula& b) {
    return combined_.try_emplace({op, a.id(), b.id()}, Formula::apply(op, {a, b})).first->second;
  }

  const Pattern& pattern_;
  std::map<std::tuple<Op, const void*, const void*>, Formula> combined_;
};

}  // namespace

bool Separation::Part::is_bilinear() const {
  return std::ranges::any_of(products, [](const Product& each) { return each.test && each.trial; });
}

Separation::Separation(const Pattern& pattern) {
  Expander expander(pattern);
  const Expanded whole = fold<Expanded>(
      pattern.f,
      [&](const Formula& node, std::span<const Expanded> of) { return expander(node, of); });
  rest = whole.rest;
  std::vector<Formula> columns;
  HashMap<const void*, std::size_t> part_of;
  for (const Summand& summand : whole.summands) {
    const auto [found, added] = part_of.emplace(summand.coefficient.id(), parts.size());
    if (added) parts.push_back({summand.coefficient});
    parts[found->second].products.push_back(
        {static_cast<int>(columns.size()), summand.test, summand.trial});
    columns.push_back(summand.factor);
  }
  factors = Program(columns, pattern.data_names());
}

}  // namespace ritzkit::forward
