#include <ritzkit/common/basis/polynomials.hpp>
#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/stochastic/families/lagrange_space.hpp>

namespace ritzkit::bayes {

Array LagrangeSpace::unit_nodes() const { return gauss_lobatto(degree_ + 1, 0, 1).points; }

Points LagrangeSpace::in_cell_widths(const Points& points) const {
  return (points.rowwise() - from_.transpose()).rowwise() / width_.transpose();
}

Eigen::ArrayX<bool> LagrangeSpace::contains(const Points& points) const {
  constexpr double round_off = 1e-9;  // Of a point on the boundary that went through a chart.
  const Points place = in_cell_widths(points);
  return (place > -round_off && place < cells_ + round_off).rowwise().all();
}

int LagrangeSpace::node(Index cell, Index local) const {
  const Index column = cell % cells_ * degree_ + local % (degree_ + 1);
  const Index row = cell / cells_ * degree_ + local / (degree_ + 1);
  return static_cast<int>(column + nodes_per_axis() * row);
}

Points LagrangeSpace::nodes() const {
  const Rule line{unit_nodes(), unit_nodes()};
  const Points all = in_every_cell(tensor_product(std::vector(dimension(), line)).points);
  const Index per_cell = on_all_axes(degree_ + 1);
  Points points(size(), dimension());
  for (Index i = 0; i < all.rows(); ++i) points.row(node(i / per_cell, i % per_cell)) = all.row(i);
  return points;
}

Points LagrangeSpace::in_every_cell(const Points& unit) const {
  Points points(unit.rows() * cell_count(), dimension());
  for (Index cell = 0; cell < cell_count(); ++cell) {
    for (Index j = 0; j < dimension(); ++j) {
      const auto place = static_cast<double>(j == 0 ? cell % cells_ : cell / cells_);
      points.col(j).segment(cell * unit.rows(), unit.rows()) =
          from_(j) + width_(j) * (place + unit.col(j));
    }
  }
  return points;
}

Matrix LagrangeSpace::shapes(const Points& unit) const {
  const Points x = lagrange(unit.col(0), unit_nodes()).values;
  if (dimension() == 1) return x;
  const Points y = lagrange(unit.col(1), unit_nodes()).values;
  Matrix values(unit.rows(), on_all_axes(degree_ + 1));
  for (Index k = 0; k < values.cols(); ++k)
    values.col(k) = x.col(k % (degree_ + 1)) * y.col(k / (degree_ + 1));
  return values;
}

Matrix LagrangeSpace::table(const Points& points, Index count) const {
  return combine(points, Matrix::Identity(count, count));
}

Matrix LagrangeSpace::combine(const Points& points, const Matrix& coefficients) const {
  const Points place = in_cell_widths(points);
  const Points corner = place.floor().max(0).min(cells_ - 1);
  const Matrix local = shapes(place - corner);
  const Eigen::ArrayX<bool> inside = contains(points);
  Matrix sums = Matrix::Zero(points.rows(), coefficients.cols());
  for (Index i = 0; i < points.rows(); ++i) {
    if (!inside(i)) continue;
    const auto cell =
        static_cast<Index>(corner(i, 0) + (dimension() == 2 ? cells_ * corner(i, 1) : 0));
    for (Index k = 0; k < local.cols(); ++k) {
      const Index n = node(cell, k);
      if (n < coefficients.rows()) sums.row(i) += local(i, k) * coefficients.row(n);
    }
  }
  return sums;
}

}  // namespace ritzkit::bayes
