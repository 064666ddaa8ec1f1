#pragma once

#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/common/formula/program.hpp>

#include <vector>

namespace ritzkit::dirichlet::bending {

/// ω times the polynomials in x and y up to a total degree, orthonormal on a plane domain.
///
/// On a triangle, products of Legendre's polynomials are as good as dependent from degree 15 on.
/// These come from Stieltjes's recurrence instead, which never forms an ill-conditioned basis: the
/// functions Qₙ of one degree, times x and times y, are made orthogonal to Qₙ and Qₙ₋₁, and the
/// n + 2 combinations of what is left that do not vanish are Qₙ₊₁.
class OrthogonalPolynomials {
 public:
  /// The rule must integrate products of two of them.
  OrthogonalPolynomials(const Formula& weight, int degree, const Rule& rule);

  [[nodiscard]] Index size() const { return size_; }

  /// The functions and their derivatives up to an order, in the layout of a Space.
  [[nodiscard]] Matrix table(const Points& points, int order) const;

 private:
  /// [u Q, v Q] with its derivatives, by Leibniz's rule.
  [[nodiscard]] Matrix times_coordinates(const MatrixView& last, const Points& points,
                                         int order) const;

  /// Qₙ₊₁ = [u Qₙ, v Qₙ] · of_products − [Qₙ₋₁, Qₙ] · of_earlier
  struct Step {
    Matrix of_products, of_earlier;
  };

  Program weight_;  ///< Its jet.
  double norm_ = 1;
  Eigen::Vector2d center_;
  Eigen::Matrix2d whitening_;  ///< (u, v) = whitening · (x − center) have unit covariance.
  std::vector<Step> steps_;
  Index size_;
};

}  // namespace ritzkit::dirichlet::bending
