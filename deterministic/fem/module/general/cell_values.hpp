#pragma once

// Only assembler.cpp includes this, for deal.II's headers take long to compile.

#include <ritzkit/deterministic/fem/module/general/assembler.hpp>

#include <deal.II/fe/fe_values.h>

namespace ritzkit::dirichlet::fem {

/// What FEValues or FEFaceValues gives on one cell, carried through the warp onto a round domain,
/// together with the values of some formulas at the quadrature points. One thread owns it.
template <int dim>
class CellValues {
 public:
  using Gradient = dealii::Tensor<1, dim>;

  /// The program's inputs are the point, the normal, the cell's centre, and the jets of u and v.
  CellValues(const NodalSpace& space, const dealii::FEValuesBase<dim>& fe_values,
             const Program& program)
      : space_(space),
        fe_values_(fe_values),
        formulas_(program),
        weights_(fe_values.n_quadrature_points),
        gradients_(fe_values.n_quadrature_points * fe_values.dofs_per_cell) {
    for (int input = 0; input < program.inputs(); ++input) formulas_.set(input, 0);
  }

  /// Call these after `fe_values.reinit`: one of the first two, and then the third.
  void reinit_on_cell(int cell) { place(cell, false); }
  void reinit_on_face(int cell) { place(cell, true); }
  void evaluate(Arguments arguments) {
    set_jet(first_jet, arguments.u);
    if (arguments.v) set_jet(first_jet + 1 + dim, *arguments.v);
    formulas_.run(static_cast<int>(n_points()));
  }

  void set_weights(const Array& weights) { std::ranges::copy(weights, weights_.begin()); }
  void set_normal(unsigned q, const Gradient& normal) {
    for (int a = 0; a < dim; ++a) formulas_.varying(dim + a)[q] = normal[a];
  }
  void set_centre(const dealii::Point<dim>& centre) {
    for (int a = 0; a < dim; ++a) formulas_.set(2 * dim + a, centre[a]);
  }

  [[nodiscard]] int cell() const { return cell_; }
  [[nodiscard]] unsigned n_points() const { return fe_values_.n_quadrature_points; }
  [[nodiscard]] unsigned n_dofs() const { return fe_values_.dofs_per_cell; }
  [[nodiscard]] int dof_index(unsigned i) const {
    return space_.nodes.indices[std::size_t{n_dofs()} * cell_ + i];
  }

  [[nodiscard]] double shape_value(unsigned i, unsigned q) const {
    return fe_values_.shape_value(i, q);
  }
  [[nodiscard]] const Gradient& shape_grad(unsigned i, unsigned q) const {
    return gradients_[q * n_dofs() + i];
  }
  [[nodiscard]] double JxW(unsigned q) const { return weights_[q]; }

  [[nodiscard]] double formula(int k, unsigned q) const { return formulas_.output(k)(q); }

  /// The formulas from k on, as the components of a vector.
  [[nodiscard]] Gradient formulas_from(int k, unsigned q) const {
    Gradient vector;
    for (int a = 0; a < dim; ++a) vector[a] = formula(k + a, q);
    return vector;
  }

 private:
  static constexpr int first_jet = 3 * dim;

  void place(int cell, bool on_face) {
    cell_ = cell;
    for (int a = 0; a < dim; ++a) {
      double* x = formulas_.varying(a);
      for (unsigned q = 0; q < n_points(); ++q) x[q] = fe_values_.quadrature_point(q)[a];
    }
    for (unsigned q = 0; q < n_points(); ++q) {
      weights_[q] = std::abs(fe_values_.JxW(q));  // A simplex may be left-handed.
      for (unsigned i = 0; i < n_dofs(); ++i) {
        gradients_[q * n_dofs() + i] = fe_values_.shape_grad(i, q);
      }
      if (on_face) set_normal(q, outward_normal(q));
    }
    if (space_.cells->warp) warp(on_face);
  }

  [[nodiscard]] Gradient outward_normal(unsigned q) const {
    const bool left_handed = fe_values_.jacobian(q).determinant() < 0;
    return left_handed ? -fe_values_.normal_vector(q) : fe_values_.normal_vector(q);
  }

  /// With W = ∂x/∂s: ∇ₓ = W⁻ᵀ∇ₛ, dx = det W ds, and on a face n dA = det W · W⁻ᵀν dS (Nanson).
  void warp(bool on_face) {
    Points straight(n_points(), dim);
    for (int a = 0; a < dim; ++a) straight.col(a) = Array::Map(formulas_.varying(a), n_points());
    const Points warped = space_.cells->warp->forward(straight);
    for (unsigned q = 0; q < n_points(); ++q) {
      dealii::Tensor<2, dim> jacobian;
      for (int a = 0; a < dim; ++a) {
        formulas_.varying(a)[q] = warped(q, a);
        for (int b = 0; b < dim; ++b) jacobian[a][b] = warped(q, (1 + a) * dim + b);
      }
      const dealii::Tensor<2, dim> covariant = transpose(invert(jacobian));
      for (Gradient& gradient : std::span(&gradients_[q * n_dofs()], n_dofs())) {
        gradient = covariant * gradient;
      }
      weights_[q] *= std::abs(determinant(jacobian));
      if (!on_face) continue;
      const Gradient normal = covariant * outward_normal(q);
      weights_[q] *= normal.norm();
      set_normal(q, normal / normal.norm());
    }
  }

  /// What `get_function_values` and `get_function_gradients` do.
  void set_jet(int input, const Vector& nodal_values) {
    local_values_.resize(n_dofs());
    for (unsigned i = 0; i < n_dofs(); ++i) local_values_[i] = nodal_values(dof_index(i));
    std::array<double*, 1 + dim> jet{};
    for (int a = 0; a <= dim; ++a) jet[a] = formulas_.varying(input + a);
    // Measured from the first node, so that a constant has no gradient, not even by round-off.
    const double origin = local_values_[0];
    for (unsigned q = 0; q < n_points(); ++q) {
      double rise = 0;
      Gradient gradient;
      for (unsigned i = 1; i < n_dofs(); ++i) {
        rise += (local_values_[i] - origin) * shape_value(i, q);
        gradient += (local_values_[i] - origin) * shape_grad(i, q);
      }
      jet[0][q] = origin + rise;
      for (int a = 0; a < dim; ++a) jet[1 + a][q] = gradient[a];
    }
  }

  const NodalSpace& space_;
  const dealii::FEValuesBase<dim>& fe_values_;
  Evaluator formulas_;
  int cell_ = 0;
  std::vector<double> weights_, local_values_;
  std::vector<Gradient> gradients_;
};

}  // namespace ritzkit::dirichlet::fem
