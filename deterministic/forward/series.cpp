#include <ritzkit/common/formula/fold.hpp>
#include <ritzkit/common/formula/rewrite.hpp>
#include <ritzkit/deterministic/forward/series.hpp>

#include <algorithm>

namespace ritzkit::forward {
namespace {

/// A shorter sum is not worth a slot at each point.
constexpr double shortest_series = 3;

/// How a node depends on the slots.
struct Linearity {
  bool is_affine = true;  ///< In the slots, with no jet.
  bool has_data = false;
  double summands = 0;  ///< With a slot.

  [[nodiscard]] bool is_series() const {
    return is_affine && has_data && summands >= shortest_series;
  }
};

Linearity linearity(const Pattern& pattern, const Formula& node, std::span<const Linearity> of) {
  if (node.op() == Op::variable) {
    const Input::Kind kind = pattern.inputs.at(node.name()).kind;
    if (kind == Input::datum) return {.has_data = true};
    return {.is_affine = kind == Input::slot, .summands = 1};
  }
  Linearity all;
  for (const Linearity& argument : of) {
    all.is_affine &= argument.is_affine;
    all.has_data |= argument.has_data;
    all.summands += argument.summands;
  }
  const Op op = node.op();
  const bool is_sum = op == Op::add || op == Op::subtract || op == Op::negate;
  const bool is_multiple = (op == Op::multiply && of[0].summands == 0) ||
                           ((op == Op::multiply || op == Op::divide) && of[1].summands == 0);
  all.is_affine &= is_sum || is_multiple || all.summands == 0;
  return all;
}

/// The series that are no part of a longer one, in a fixed order.
std::vector<Formula> largest_series(const Pattern& pattern) {
  std::vector<Formula> found;
  HashSet<const void*> seen;
  const auto take = [&](const Formula& node, const Linearity& kind) {
    if (kind.is_series() && seen.insert(node.id()).second) found.push_back(node);
  };
  take(pattern.f,
       fold<Linearity>(pattern.f, [&](const Formula& node, std::span<const Linearity> of) {
         const Linearity kind = linearity(pattern, node, of);
         for (std::size_t i = 0; !kind.is_affine && i < of.size(); ++i)
           take(node.arguments()[i], of[i]);
         return kind;
       }));
  return found;
}

}  // namespace

WithoutSeries::WithoutSeries(const Pattern& whole) {
  std::map<std::string, Formula> no_slots;
  for (const auto& [name, input] : whole.inputs) {
    if (input.kind == Input::slot) no_slots[name] = 0;
  }
  const auto name_of = [](std::size_t k) { return "series " + std::to_string(k); };

  std::vector<Formula> columns;
  HashMap<const void*, Formula> in_place_of;
  for (const Formula& sum : largest_series(whole)) {
    in_place_of[sum.id()] = Formula::variable(name_of(series.size())) + substitute(sum, no_slots);
    std::vector<Summand>& summands = series.emplace_back();
    for (const auto& [name, factor] :
         reverse_gradient(sum, [&](const std::string& each) { return no_slots.contains(each); })) {
      summands.push_back({whole.inputs.at(name).index, static_cast<int>(columns.size())});
      columns.push_back(factor);
    }
  }
  factors = Program(columns, whole.data_names());
  const Formula shorter = rewrite(whole.f, [&](const Formula& old, const Formula& now) {
    const auto found = in_place_of.find(old.id());
    return found == in_place_of.end() ? now : found->second;
  });

  std::map<std::string, Formula> renamed;
  for (const std::string& name : variables(shorter)) {
    if (!whole.inputs.contains(name)) continue;
    const Input input = whole.inputs.at(name);
    if (!input.is_jet()) (input.kind == Input::datum ? data : slots).push_back(input.index);
    renamed[name] = pattern.variable(input.kind, input.index);
  }
  for (std::size_t k = 0; k < series.size(); ++k)
    renamed[name_of(k)] = pattern.variable(Input::slot);
  pattern.f = substitute(shorter, renamed);
}

}  // namespace ritzkit::forward
