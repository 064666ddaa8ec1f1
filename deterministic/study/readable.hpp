#pragma once

#include <ritzkit/common/formula/formula.hpp>
#include <ritzkit/common/formula/typeset.hpp>

#include <optional>

/// Formulas of our own making, as one would write them by hand.
namespace ritzkit::dirichlet {

/// With x² for x · x, equal factors cancelled, and like terms collected, at every depth.
[[nodiscard]] Formula collected(const Formula& f);

/// With a − b for a + −b, 3x/2 for 1.5x, and 2π for 6.28319.
[[nodiscard]] Syntax tidied(Syntax syntax);

/// Tidied and typeset, unless it would fill several lines.
[[nodiscard]] std::optional<Math> if_short(const Syntax& syntax);

/// A formula as it was typed, or one of our own making if it is short enough to read.
[[nodiscard]] std::optional<Math> readable(const Formula& f);

/// Likewise, with each factor that comes from a recurrence as a plain polynomial.
[[nodiscard]] std::optional<Math> readable_basis_function(const Formula& f);

/// The mathematics, or else a remark that it is too long.
[[nodiscard]] Math or_too_long(const std::optional<Math>& math);

}  // namespace ritzkit::dirichlet
