#pragma once

#include <ritzkit/deterministic/fem/mesh/cells.hpp>

#include <vector>

/// The periodic sides of a box. Both are always meshed alike, so each node on one has a twin on the
/// other: the node with the same coordinates but one.
namespace ritzkit::dirichlet::fem {

/// A cell at a periodic side is halved no more often, so that its nodes are far apart in round-off.
inline constexpr int most_periodic_halvings = 36;

/// For each of `points`, its twin across an axis among the `others`, or −1.
[[nodiscard]] std::vector<int> find_twins(const Points& points, const Points& others, int axis);

/// The nodes of an element that lie on a part, each once. `indices` has them for each cell in turn.
[[nodiscard]] std::vector<int> nodes_on_part(const Cells& cells, int part, const Element& element,
                                             const std::vector<int>& indices);

/// Pairs two lists of nodes across an axis: the twin in `lower` of each in `upper`. Throws
/// SolveError if one has none.
[[nodiscard]] std::vector<int> pair_nodes(const Points& positions, const std::vector<int>& lower,
                                          const std::vector<int>& upper, int axis);

/// The squares or cubes at a periodic side that have smaller ones opposite them.
[[nodiscard]] std::vector<int> larger_than_twins(const Cells& cells);

}  // namespace ritzkit::dirichlet::fem
