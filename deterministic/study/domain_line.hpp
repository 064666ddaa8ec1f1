#pragma once

#include <ritzkit/common/study/as_typed.hpp>
#include <ritzkit/deterministic/domain/domain.hpp>

#include <span>

/// The domain in typeset mathematics, with any names that it was typed with.
namespace ritzkit::dirichlet {

/// "Ω = (0, L) × (0, 1)"
[[nodiscard]] Math domain_line(const Domain& domain, const AsTyped& typed);

/// The lower (0) or the upper (1) end of an interval.
[[nodiscard]] Math end_of(const Domain& interval, const AsTyped& typed, std::size_t part);

/// "(1, −0.5)"
[[nodiscard]] Math typeset_point(std::span<const double> numbers);

}  // namespace ritzkit::dirichlet
