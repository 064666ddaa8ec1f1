#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>

#include <array>
#include <vector>

namespace ritzkit::dirichlet::fem {

/// A Lagrange element: Qₚ on the unit cube with Gauss–Lobatto nodes, or Pₚ on the unit simplex
/// with even ones. Nodes are counted with the first axis fastest.
///
/// Side 2a + b of the cube is ξₐ = b. Side s of the simplex lies opposite corner s.
struct Element {
  using Place = std::array<int, 3>;

  int dimension = 1;
  bool simplex = false;
  int degree = 1;

  [[nodiscard]] Element of_degree(int other) const { return {dimension, simplex, other}; }
  [[nodiscard]] int sides() const { return simplex ? dimension + 1 : 2 * dimension; }
  [[nodiscard]] int size() const;  ///< The number of nodes.

  /// Each node's steps from the origin along the axes.
  [[nodiscard]] std::vector<Place> lattice() const;
  [[nodiscard]] int node_at(const Place& place) const;
  [[nodiscard]] Points nodes() const;       ///< size × dimension
  [[nodiscard]] Points even_nodes() const;  ///< The same, evenly spaced.
  [[nodiscard]] std::vector<int> corners() const;
  [[nodiscard]] std::vector<int> nodes_on(int side) const;

  /// Outward, and as long as the side is large compared with the region that its rule's weights add
  /// up to.
  [[nodiscard]] std::array<double, 3> normal(int side) const;

  /// The pairs of corners, as nodes, that an edge joins.
  [[nodiscard]] std::vector<std::array<int, 2>> edges() const;

  /// The nodes of the small cells that fill the element, cell after cell. Those of a simplex have
  /// degree 1; those of a cube may have any that divides its own.
  [[nodiscard]] std::vector<int> pieces(int their_degree = 1) const;

  static constexpr double on_side = 1e-12;  ///< A node of less `depth` is on it but for round-off.

  /// How far each point lies inside a side: 0 on it, 1 at the farthest corner.
  [[nodiscard]] Array depth(int side, const Points& points) const;

  /// The shape functions, then their derivatives along each axis; each is points × size.
  [[nodiscard]] std::vector<Points> tabulate(const Points& points) const;
};

/// For each of the 2ᵈ halves of a cube, the matrix that gives its nodal values from the cube's.
[[nodiscard]] std::vector<Matrix> child_interpolations(const Element& cube);

/// Kuhn's d! simplices that fill the unit cube, each a walk along edges from 0 to (1, …, 1).
[[nodiscard]] std::vector<std::vector<Element::Place>> kuhn_simplices(int dimension);

}  // namespace ritzkit::dirichlet::fem
