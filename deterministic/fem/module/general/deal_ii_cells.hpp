#pragma once

// Our cells and elements as deal.II's objects. Only assembler.cpp includes this, for deal.II's
// headers take long to compile.

#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/deterministic/fem/mesh/cells.hpp>

#include <deal.II/base/polynomials_barycentric.h>
#include <deal.II/fe/fe_dgq.h>
#include <deal.II/fe/fe_poly.h>
#include <deal.II/fe/mapping_fe.h>
#include <deal.II/grid/tria.h>
#include <deal.II/grid/tria_accessor.h>
#include <deal.II/grid/tria_iterator.h>

namespace ritzkit::dirichlet::fem {

template <int dim>
[[nodiscard]] dealii::Point<dim> point_at(const Points& points, Index row) {
  dealii::Point<dim> point;
  for (int a = 0; a < dim; ++a) point[a] = points(row, a);
  return point;
}

/// Pₚ of any degree, with its nodes in our order. FE_SimplexP stops at degree 2 in deal.II 9.4, and
/// the error estimate needs degree 3.
template <int dim>
class SimplexElement : public dealii::FE_Poly<dim> {
 public:
  explicit SimplexElement(const Element& element)
      : dealii::FE_Poly<dim>(shape_functions(element), data(element),
                             std::vector<bool>(element.size()),
                             std::vector(element.size(), dealii::ComponentMask(1, true))),
        element_(element) {
    const Points nodes = element.nodes();
    for (Index i = 0; i < nodes.rows(); ++i) {
      this->unit_support_points.push_back(point_at<dim>(nodes, i));
    }
  }

  [[nodiscard]] std::string get_name() const override { return "SimplexElement"; }
  [[nodiscard]] std::unique_ptr<dealii::FiniteElement<dim>> clone() const override {
    return std::make_unique<SimplexElement>(element_);
  }

 private:
  /// The node that is mₐ steps from side a has Π (pλₐ − j) / (j + 1), over all a and j < mₐ.
  static dealii::BarycentricPolynomials<dim> shape_functions(const Element& element) {
    using Polynomial = dealii::BarycentricPolynomial<dim>;
    std::vector<Polynomial> all;
    for (const auto& [i, j, k] : element.lattice()) {
      const std::array steps{element.degree - i - j - k, i, j, k};
      Polynomial product = Polynomial() + 1.0;
      for (int a = 0; a <= dim; ++a) {
        const Polynomial scaled = Polynomial::monomial(a) * static_cast<double>(element.degree);
        for (int m = 0; m < steps[a]; ++m) product = product * (scaled - 1.0 * m) / (m + 1.0);
      }
      all.push_back(product);
    }
    return all;
  }

  static dealii::FiniteElementData<dim> data(const Element& element) {
    std::vector<unsigned> dofs_per_object(dim + 1);
    dofs_per_object[dim] = element.size();
    return {dofs_per_object, dealii::ReferenceCells::get_simplex<dim>(), 1,
            static_cast<unsigned>(element.degree), dealii::FiniteElementData<dim>::L2};
  }

  Element element_;
};

/// The shape functions of one cell. FE_DGQ has those of FE_Q, in our order. What makes a function
/// continuous is that neighbours share the numbers of their nodes.
template <int dim>
[[nodiscard]] std::unique_ptr<dealii::FiniteElement<dim>> finite_element(const Element& element) {
  if constexpr (dim > 1) {
    if (element.simplex) return std::make_unique<SimplexElement<dim>>(element);
  }
  return std::make_unique<dealii::FE_DGQ<dim>>(element.degree);
}

/// The polynomial through all the vertices of a cell, so that one of second order keeps its curves.
template <int dim>
class CellMapping : public dealii::MappingFE<dim> {
 public:
  explicit CellMapping(const Cells& cells)
      : dealii::MappingFE<dim>(*finite_element<dim>(cells.shape)), cells_(cells) {}

 protected:
  [[nodiscard]] std::vector<dealii::Point<dim>> compute_mapping_support_points(
      const typename dealii::Triangulation<dim>::cell_iterator& cell) const override {
    std::vector<dealii::Point<dim>> points;
    points.reserve(cells_.shape.size());
    for (const int v : cells_[cell->index()]) points.push_back(point_at<dim>(cells_.vertices, v));
    return points;
  }

 private:
  const Cells& cells_;
};

/// Makes cell c of the triangulation our cell c. The cells are not joined: the numbering and the
/// constraints say how they meet, and the faces of all then have the standard orientation.
template <int dim>
void copy_cells(const Cells& cells, dealii::Triangulation<dim>& triangulation) {
  if (cells.size() == 0) return;
  const std::vector<int> corners = cells.shape.corners();
  const Points reference = cells.shape.of_degree(1).nodes();
  std::vector<dealii::Point<dim>> vertices;
  std::vector<dealii::CellData<dim>> data(cells.size(), dealii::CellData<dim>(corners.size()));
  for (dealii::CellData<dim>& cell : data) {
    for (Index v = 0; v < reference.rows(); ++v) {
      cell.vertices[v] = vertices.size();
      vertices.push_back(point_at<dim>(reference, v));
    }
  }
  // A left-handed simplex would be refused, so the vertices move to their places afterwards.
  triangulation.create_triangulation(vertices, data, {});
  for (const auto& cell : triangulation.active_cell_iterators()) {
    for (const unsigned v : cell->vertex_indices()) {
      cell->vertex(v) = point_at<dim>(cells.vertices, cells[cell->index()][corners[v]]);
    }
  }
}

template <int dim>
[[nodiscard]] dealii::Quadrature<dim> cell_quadrature(const Rule& rule) {
  std::vector<dealii::Point<dim>> points;
  for (Index q = 0; q < rule.size(); ++q) points.push_back(point_at<dim>(rule.points, q));
  return {points, std::vector<double>(rule.weights.begin(), rule.weights.end())};
}

/// deal.II's number for a side of our reference cell.
[[nodiscard]] inline unsigned face_number(const Element& shape, int side) {
  if (!shape.simplex) return side;
  return shape.dimension == 2 ? (side + 1) % 3 : 3 - side;
}

/// A rule on a side of the reference cell, in the coordinates that deal.II gives that face.
template <int dim>
[[nodiscard]] dealii::Quadrature<dim - 1> face_quadrature(
    const dealii::Triangulation<dim>& triangulation, const Element& shape, int side,
    const Rule& rule) {
  // The first cell's vertices are numbered as those of the reference cell are.
  const auto face = triangulation.begin()->face(face_number(shape, side));
  const Matrix corners = shape.of_degree(1).nodes().matrix();
  const Eigen::RowVectorXd origin = corners.row(face->vertex_index(0));
  Matrix axes(dim, dim - 1);
  for (int a = 0; a < dim - 1; ++a) axes.col(a) = corners.row(face->vertex_index(a + 1)) - origin;
  const Matrix offsets = (rule.points.matrix().rowwise() - origin).transpose();
  return cell_quadrature<dim - 1>({least_squares(axes, offsets).transpose(), rule.weights});
}

}  // namespace ritzkit::dirichlet::fem
