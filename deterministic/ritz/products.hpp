#pragma once

#include <ritzkit/deterministic/ritz/basis.hpp>

#include <array>
#include <vector>

/// Sum factorisation: sums of products over a grid, taken one axis at a time.
namespace ritzkit::dirichlet {

/// Applies one matrix (inputs × outputs) along each axis of a tensor whose first index varies
/// fastest. A product basis costs a few of these where a table would cost their product.
[[nodiscard]] Vector contract(const std::vector<Matrix>& maps, const Vector& tensor);

/// Of the values and slopes along each axis, those that this component of (φ, ∇φ) has as a factor.
[[nodiscard]] const Matrix& factor_of(const std::vector<std::array<Matrix, 2>>& tables, int axis,
                                      int component);

/// In each row, all the products of an entry of `fast` and one of `slow`.
[[nodiscard]] Points row_products(const Points& fast, const Points& slow);

/// Σ weights · ∂Φᵢ ∂Φⱼ over a grid, whose first index varies fastest.
struct Form {
  /// What is taken of Φᵢ and of Φⱼ: 0 the value, a + 1 the slope along axis a.
  int row = 0, column = 0;
  Vector weights;
};

/// Adds the forms to `sum`, among the functions of a basis that are products along the axes, taken
/// without their ω. `tables` has the values and slopes of the factors on each axis of the grid.
void add_forms(Matrix& sum, const Basis& basis, const std::vector<std::array<Matrix, 2>>& tables,
               const std::vector<Form>& forms);

/// A grid on which any quadrature rule in a box has an equal, for polynomials up to some degree
/// along each axis: such a polynomial is its own interpolant, so a point can hand its weight to the
/// nodes. That makes every rule a product rule.
class ChebyshevGrid {
 public:
  ChebyshevGrid(const Box& box, int degree);

  [[nodiscard]] const Array& nodes(int axis) const { return nodes_[axis]; }

  /// Each column of `weights` at the points, as a row of weights at the nodes.
  [[nodiscard]] Matrix transfer(const Points& points, const Points& weights) const;

 private:
  [[nodiscard]] Points cardinal(int axis, const Array& x) const;

  std::vector<Array> nodes_;
};

}  // namespace ritzkit::dirichlet
