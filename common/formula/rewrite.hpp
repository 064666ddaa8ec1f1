#pragma once

#include <ritzkit/common/formula/formula.hpp>

#include <functional>

namespace ritzkit {

/// Rebuilds `f` from its leaves up. `rule` gets each node as it was and with its new arguments.
[[nodiscard]] Formula rewrite(
    const Formula& f, const std::function<Formula(const Formula& old, const Formula& now)>& rule);

}  // namespace ritzkit
