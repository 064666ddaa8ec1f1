#include <ritzkit/common/formula/fold.hpp>
#include <ritzkit/common/formula/rewrite.hpp>

#include <algorithm>

namespace ritzkit {

Formula with_arguments(const Formula& node, std::span<const Formula> arguments) {
  if (std::ranges::equal(arguments, node.arguments(), {}, &Formula::id, &Formula::id)) return node;
  if (!node.function()) return Formula::apply(node.op(), arguments);
  return Formula::external(*node.function(), {arguments.begin(), arguments.end()});
}

Formula balanced_sum(std::span<const Formula> terms) {
  if (terms.size() <= 1) return terms.empty() ? Formula(0) : terms[0];
  const std::size_t half = terms.size() / 2;
  return balanced_sum(terms.first(half)) + balanced_sum(terms.subspan(half));
}

Formula rewrite(const Formula& f,
                const std::function<Formula(const Formula& old, const Formula& now)>& rule) {
  return fold<Formula>(f, [&](const Formula& old, std::span<const Formula> arguments) {
    return rule(old, with_arguments(old, arguments));
  });
}

Formula substitute(const Formula& f, const std::map<std::string, Formula>& values) {
  return rewrite(f, [&](const Formula& old, const Formula& now) {
    const auto found = old.op() == Op::variable ? values.find(old.name()) : values.end();
    return found == values.end() ? now : found->second;
  });
}

Formula without_cancellation(const Formula& f, const SizeRule& rule) {
  return fold<Formula>(f, [&](const Formula& node, std::span<const Formula> sizes) -> Formula {
    // clang-format off
    switch (node.op()) {
      case Op::add:
      case Op::subtract: return sizes[0] + sizes[1];
      case Op::negate:   return sizes[0];
      case Op::multiply: return sizes[0] * sizes[1];
      case Op::divide:   return sizes[0] / call("abs", {node.arguments()[1]});
      default:           return rule ? rule(node, sizes) : call("abs", {node});
    }
    // clang-format on
  });
}

}  // namespace ritzkit
