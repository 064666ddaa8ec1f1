#pragma once

#include <ritzkit/deterministic/fem/mesh/cells.hpp>

namespace ritzkit::dirichlet::fem {

/// A point with this for each coordinate lies inside the reference cube and the simplex alike.
inline constexpr double within_any_cell = 0.3;

/// Finds the cells that points lie in. Cells come in the order of a space-filling curve, so the
/// boxes around halves, quarters, … of their list make a good search tree.
class Locator {
 public:
  /// Pairs of a point and a cell. A point outside has none, and one where cells meet has several.
  struct Found {
    std::vector<Index> points;
    std::vector<int> cells;
    Points reference;  ///< Where the point is in the reference cell.
  };

  explicit Locator(const Cells& cells);

  /// The points are those before the warp.
  [[nodiscard]] Found operator()(const Points& points) const;

 private:
  struct Bounds {
    std::array<double, 3> from, to;
  };
  void search(const Points& points, Index point, std::size_t node, std::vector<int>& cells) const;

  const Cells& cells_;
  std::size_t leaves_;
  std::vector<Bounds> tree_;  ///< Node n holds nodes 2n and 2n + 1; cell c is node `leaves_` + c.
};

/// Σ table(i, v) · values(node v of cell i), for each row i of the table.
[[nodiscard]] Array combine(const Points& table, const std::vector<int>& cells,
                            const std::vector<int>& indices, const double* values);

/// The z with Σₐ matrix[a].col(i) · z.col(a) = b.col(i), in each row on its own.
[[nodiscard]] Points solve_rows(std::vector<Points> matrix, Points b);

}  // namespace ritzkit::dirichlet::fem
