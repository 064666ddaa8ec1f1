#pragma once

#include <optional>
#include <utility>

namespace ritzkit {

/// Refines a quadrature rule until the next one agrees with it.
///
/// `rule(level)` makes ever finer rules, or whatever is built on them. `judge(coarse, fine, level)`
/// works on one of them, checks that by the next, and returns a result if they agree or if no
/// finer rule can be afforded; otherwise it returns std::nullopt.
template <class MakeRule, class Judge>
[[nodiscard]] auto refine_until_agreed(const MakeRule& rule, const Judge& judge) {
  auto coarse = rule(0);
  for (int level = 0;; ++level) {
    auto fine = rule(level + 1);
    if (auto result = judge(coarse, fine, level)) return *std::move(result);
    coarse = std::move(fine);
  }
}

}  // namespace ritzkit
