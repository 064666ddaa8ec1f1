#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>

#include <array>
#include <optional>

namespace ritzkit::dirichlet::fem {

/// The estimated shares of the gap on three meshes, each a halving of the one before, in which the
/// children of a cell follow one another. The estimates are of one degree more.
struct NestedShares {
  std::array<Vector, 3> of_mesh;
  int degree = 1;
};

/// The gap after some more halvings, which need not be whole. Nothing unless the first two meshes
/// foretell the third, which shows that the gap has settled to its final orders.
///
/// A cell with a large share falls at its own order. A weak singularity, which is lost in the sum
/// on these meshes and rules the gap on a finer one, shows in its cell long before.
[[nodiscard]] std::optional<double> extrapolated_gap(const NestedShares& shares, double halvings);

}  // namespace ritzkit::dirichlet::fem
