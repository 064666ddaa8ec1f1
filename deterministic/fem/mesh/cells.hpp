#pragma once

#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/deterministic/domain/features.hpp>
#include <ritzkit/deterministic/fem/mesh/element.hpp>

#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace ritzkit::dirichlet::fem {

struct Face {
  int cell = 0;
  int side = 0;
  int part = 0;
};

/// A map from a straight-sided mesh onto a curved domain, smooth within each cell. The elements
/// follow it exactly, so a curved boundary costs no order whatever their degree.
struct Warp {
  using Map = std::function<Points(const Points&)>;

  Map forward;  ///< s → x, then ∂xᵢ/∂sⱼ row by row.
  Map inverse;  ///< x → s
};

/// A mesh as plain arrays. A cell is the image of the reference cell under the polynomial that
/// interpolates its vertices, followed by the warp if there is one.
struct Cells {
  Element shape;  ///< Of degree 1, or 2 for the curved cells of a file.
  Points vertices;
  std::vector<int> indices;  ///< `shape.size()` vertices for each cell in turn.
  std::vector<Face> boundary;
  std::optional<Warp> warp;
  bool affine = false;  ///< Whether the Jacobian is constant within each cell.

  /// Whether each cell stands for a piece on one side of every jump in the data. Its data are then
  /// those of the side that its centre is on.
  bool fitted = false;

  std::vector<int> periodic_axes;  ///< Across axis a, parts 2a and 2a + 1 are meshed alike.

  [[nodiscard]] int size() const { return static_cast<int>(indices.size() / shape.size()); }
  [[nodiscard]] int dimension() const { return shape.dimension; }
  [[nodiscard]] bool curved() const { return warp || shape.degree > 1; }
  [[nodiscard]] std::span<const int> operator[](int cell) const {
    const std::size_t count = shape.size();
    return {indices.data() + cell * count, count};
  }

  [[nodiscard]] Matrix vertices_of(int cell) const;

  /// The images of `reference` points before the warp, cell after cell.
  [[nodiscard]] Points straight(std::span<const int> cells, const Points& reference) const;
  [[nodiscard]] Points warped(const Points& straight) const;

  [[nodiscard]] Points centres() const;  ///< Of all cells, after the warp.

  /// The box about each of these cells, after the warp.
  [[nodiscard]] std::vector<Extent> extents(std::span<const int> cells) const;

  [[nodiscard]] std::vector<int> all() const;  ///< 0, 1, … size − 1
};

/// The lengths of the cells' edges, taken from corner to corner.
struct EdgeLengths {
  double longest = 0;
  double stretch = 1;  ///< The greatest ratio of two in one cell.

  EdgeLengths& operator+=(const EdgeLengths& more);  ///< Takes in more cells.
};
[[nodiscard]] EdgeLengths edge_lengths(const Cells& cells);

/// The numbers of some nodes in each cell in turn. Cells agree on the nodes they share.
struct Numbering {
  std::vector<int> indices;
  int size = 0;
};

/// Numbers sets of up to four vertices, such as edges and faces, in the order they first occur.
class VertexSets {
 public:
  using Set = std::array<int, 4>;  ///< In any order; −1 fills the places left over.

  explicit VertexSets(Index vertices) : first_(vertices, -1) {}
  [[nodiscard]] static Set of(std::span<const int> vertices, std::span<const int> chosen);
  [[nodiscard]] int number(Set set);
  [[nodiscard]] int size() const { return static_cast<int>(entries_.size()); }

 private:
  struct Entry {
    std::array<int, 3> others;
    int next;
  };
  std::vector<int> first_;  ///< A linked list for each vertex, of the sets where it is greatest.
  std::vector<Entry> entries_;
};

/// The nodes of a conforming mesh of simplices, for a degree up to 4.
[[nodiscard]] Numbering number_simplices(const Cells& cells, int degree);

/// The position before the warp of each node, given the `reference` positions in a cell.
[[nodiscard]] Points node_positions(const Cells& cells, const Points& reference,
                                    const Numbering& numbering);

/// The `chosen` entries of each run of `count` indices in turn.
[[nodiscard]] std::vector<int> pick(const std::vector<int>& indices, Index count,
                                    const std::vector<int>& chosen);

/// Cuts each cell alike into children of some `shape`. Their vertices are the nodes of `numbering`,
/// at `reference` in a cell, and `pieces` picks those of each child in turn.
[[nodiscard]] Cells split(const Cells& cells, const Points& reference, const Numbering& numbering,
                          const Element& shape, const std::vector<int>& pieces);

/// Halves the edges of a mesh of simplices.
[[nodiscard]] Cells halve_simplices(const Cells& cells);

}  // namespace ritzkit::dirichlet::fem
