#pragma once

#include <ritzkit/common/formula/scope.hpp>
#include <ritzkit/deterministic/domain/domain.hpp>
#include <ritzkit/deterministic/domain/groups.hpp>

#include <string>
#include <vector>

/// Fields that have one value on each of some equal tiles of a domain's bounding box.
namespace ritzkit::dirichlet {

inline constexpr std::size_t most_tiles = 10'000;

/// `counts` has the tiles along each axis, and x runs fastest through the values. The formula is a
/// balanced tree of choices. Throws InputError unless there is a value for each tile.
[[nodiscard]] Formula tiles(const std::vector<Formula>& values, const Domain& domain,
                            const std::vector<int>& counts, const Location& location = {});

/// The same for the values v[1], v[2], … of a vector of parameters with this name.
[[nodiscard]] Formula tiles(const std::string& vector, const Domain& domain,
                            const std::vector<int>& counts);

/// The scope with the functions that make a field of a vector: tiles(v, nx, ny) and
/// sum(term, n, first, last).
[[nodiscard]] Scope with_field_functions(Scope scope, const Domain& domain);

/// Along each axis, the most equal parts of the box between all of which f may jump.
[[nodiscard]] std::vector<int> tile_counts(const Formula& f, const Box& box);

/// A formula as it is on each of its tiles, where it has none of their jumps. One with few tiles or
/// none stays whole.
[[nodiscard]] std::vector<ZonePiece> by_tile(const ZonePiece& whole, const Box& box);

}  // namespace ritzkit::dirichlet
