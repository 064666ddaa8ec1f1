#pragma once

#include <ritzkit/common/basis/space.hpp>

namespace ritzkit::bayes {

/// Continuous piecewise polynomials on equal cells of an interval or a rectangle, each 1 at one
/// Gauss–Lobatto node and 0 at the others. They are 0 outside the box. Cells, and nodes in a cell
/// or in the mesh, count with the first axis fastest.
class LagrangeSpace : public Space {
 public:
  /// With so many `cells` along each axis.
  LagrangeSpace(const Array& from, const Array& to, int cells, int degree)
      : from_(from), width_((to - from) / cells), cells_(cells), degree_(degree) {}

  [[nodiscard]] Index size() const override { return on_all_axes(nodes_per_axis()); }
  [[nodiscard]] Index components() const override { return 1; }
  [[nodiscard]] Matrix table(const Points& points, Index count) const override;
  [[nodiscard]] Matrix combine(const Points& points, const Matrix& coefficients) const override;

  [[nodiscard]] Index dimension() const { return from_.size(); }
  [[nodiscard]] Index cell_count() const { return on_all_axes(cells_); }
  [[nodiscard]] const Array& width() const { return width_; }  ///< Of a cell, along each axis.
  [[nodiscard]] Eigen::ArrayX<bool> contains(const Points& points) const;

  /// The number of a cell's node, and where all nodes are.
  [[nodiscard]] int node(Index cell, Index local) const;
  [[nodiscard]] Points nodes() const;

  /// The same points of the unit cell in every cell, cell by cell.
  [[nodiscard]] Points in_every_cell(const Points& unit) const;

  /// points × shape functions, in the unit cell.
  [[nodiscard]] Matrix shapes(const Points& unit) const;

 private:
  [[nodiscard]] Index on_all_axes(Index n) const { return dimension() == 1 ? n : n * n; }
  [[nodiscard]] Index nodes_per_axis() const { return Index{cells_} * degree_ + 1; }
  [[nodiscard]] Array unit_nodes() const;
  [[nodiscard]] Points in_cell_widths(const Points& points) const;

  Array from_, width_;
  int cells_, degree_;
};

}  // namespace ritzkit::bayes
