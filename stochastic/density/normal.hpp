#pragma once

#include <ritzkit/common/basis/quadrature.hpp>

#include <random>
#include <vector>

namespace ritzkit::bayes {

/// Up to so many parameters, Gaussians are dense. A model with more is called large.
inline constexpr int most_dense = 100;

/// The Gaussian of u = m + L z for a standard normal z. As a frame, it whitens: z = L⁻¹(u − m).
struct Normal {
  Vector mean;
  Matrix root;  ///< L, lower triangular with a positive diagonal.

  /// The one of u = m + B z for any B of full row rank. B Bᵀ is never formed.
  [[nodiscard]] static Normal from_factor(Vector mean, Matrix factor);

  /// The one whose precision, as the Hessian of an energy at its mode, is C Cᵀ for this Cholesky
  /// factor C.
  [[nodiscard]] static Normal from_precision_factor(Vector mean, const Matrix& factor);

  [[nodiscard]] int dimension() const { return static_cast<int>(mean.size()); }
  [[nodiscard]] Matrix covariance() const { return gram(root.transpose()); }
  [[nodiscard]] Array sd() const { return root.rowwise().norm(); }
  [[nodiscard]] Array conditional_sd() const;    ///< Of each coordinate, given all the others.
  [[nodiscard]] double log_determinant() const;  ///< ln det L

  [[nodiscard]] Points colour(const Points& z) const;
  [[nodiscard]] Points whiten(const Points& u) const;
  [[nodiscard]] Array log_density(const Points& u) const;
};

/// The Gaussian with the mean and covariance of a mixture, whose weights add up to 1.
[[nodiscard]] Normal envelope(const std::vector<Normal>& parts, const Array& weights);

[[nodiscard]] Array standard_log_density(const Points& z);

/// The same `count` draws of the standard normal at every call, in opposite pairs, and with exactly
/// the right variance along each axis. They are Sobol points unless the dimension is large.
[[nodiscard]] Points standard_draws(int dimension, Index count);

/// Independent ones.
[[nodiscard]] Points standard_normals(Index rows, Index columns, std::mt19937_64& random);

/// ln Σ exp(xᵢ), without overflow.
[[nodiscard]] double log_sum_exp(const Array& x);

/// exp(x), and exactly 0 where that is too small to matter beside 1.
[[nodiscard]] Array exp_or_zero(const Array& x);

}  // namespace ritzkit::bayes
