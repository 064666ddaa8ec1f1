#pragma once

#include <ritzkit/common/formula/formula.hpp>

#include <functional>
#include <span>

namespace ritzkit {

/// Rebuilds `f` from its leaves up. `rule` gets each node as it was and with its new arguments.
[[nodiscard]] Formula rewrite(
    const Formula& f, const std::function<Formula(const Formula& old, const Formula& now)>& rule);

/// The size of a node that is no sum, product or quotient, given the sizes of its arguments.
using SizeRule = std::function<Formula(const Formula& node, std::span<const Formula> sizes)>;

/// `f` with every term of its sums taken as positive, so that nothing cancels: the scale of its
/// round-off. Without a rule, the size of any other node is its absolute value.
[[nodiscard]] Formula without_cancellation(const Formula& f, const SizeRule& rule = {});

}  // namespace ritzkit
