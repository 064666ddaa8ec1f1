#pragma once

#include <ritzkit/deterministic/fem/mesh/cells.hpp>

#include <array>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

namespace ritzkit::dirichlet::fem {

/// Triangles or tetrahedra that are refined by splitting edges. Every cell at an edge is split with
/// it, so no node ever hangs.
struct Simplices {
  struct Simplex {
    std::array<int, 4> corners{};
    std::array<int, 4> parts{-1, -1, -1, -1};  ///< Of the side opposite each corner, if it has one.
    int coarse = 0;                            ///< The cell of the first mesh that it lies in.
    int parent = 0;                            ///< Its pieces inherit it; see `FittedMesh`.
  };

  /// An edge, by the numbers of its ends.
  using Edge = std::uint64_t;
  [[nodiscard]] static Edge edge(int a, int b);
  [[nodiscard]] static std::array<int, 2> ends(Edge edge);

  explicit Simplices(const Cells& coarse);

  [[nodiscard]] std::vector<Edge> edges_of(const Simplex& cell) const;
  [[nodiscard]] double volume(const Simplex& cell) const;  ///< Signed, and times d!.
  [[nodiscard]] Points positions() const;

  /// Adds a vertex at a point of an edge, and one on each twin of the edge on a periodic side.
  /// Returns those edges, in the order of their vertices; none if the edge has a new vertex
  /// already.
  std::vector<Edge> add_vertex(Edge edge, const Eigen::Vector3d& point,
                               std::unordered_map<Edge, int>& new_vertices);

  /// Splits each of these edges at the new vertex given for it, in any cell the longest first.
  void split(const std::unordered_map<Edge, int>& new_vertices);

  /// Halves all edges of the marked cells. Any face or cell that loses an edge loses its longest
  /// too, which keeps the angles from shrinking (Rivara).
  void bisect(const std::vector<int>& marked);

  /// As the elements take them, with the curves and the warp of the first mesh.
  [[nodiscard]] Cells to_cells(const Cells& coarse) const;

  int dimension;
  std::vector<Eigen::Vector3d> vertices;  ///< Before any curve or warp.
  std::vector<Simplex> cells;

 private:
  [[nodiscard]] bool shorter(Edge a, Edge b) const;
  void add_pieces(const Simplex& cell, const std::unordered_map<Edge, int>& new_vertices,
                  std::vector<Simplex>& pieces) const;

  /// For each periodic axis, the twin of each vertex on those sides.
  std::map<int, std::unordered_map<int, int>> twins_;
};

/// The same straight simplices with a node in the middle of each edge.
[[nodiscard]] Cells of_second_order(const Cells& straight);

}  // namespace ritzkit::dirichlet::fem
