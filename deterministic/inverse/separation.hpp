#pragma once

#include <ritzkit/common/formula/formula.hpp>

#include <optional>
#include <vector>

namespace ritzkit::dirichlet::inverse {

/// c(θ) gᵢ(x), for each of several formulas i.
struct SeparatedTerm {
  Formula factor;
  std::vector<Formula> fields;
};

/// The formulas as sums of such terms, with no factor twice. Nothing if one is no such sum, like
/// sin(θx), or the sum is long.
[[nodiscard]] std::optional<std::vector<SeparatedTerm>> separated(
    const std::vector<Formula>& formulas);

}  // namespace ritzkit::dirichlet::inverse
