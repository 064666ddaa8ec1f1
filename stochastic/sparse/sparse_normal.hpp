#pragma once

#include <ritzkit/stochastic/density/normal.hpp>
#include <ritzkit/stochastic/sparse/sparsity.hpp>

#include <optional>

namespace ritzkit::bayes {

/// The Gaussian with a sparse precision L Lᵀ: u = m + L⁻ᵀ z for a standard normal z, with both
/// taken in the order of elimination. In all arguments and results, column j is coordinate j.
struct SparseNormal {
  Vector mean;
  SparseMatrix factor;     ///< L, lower triangular with a positive diagonal.
  std::vector<int> order;  ///< The coordinate of each row and column of L.

  /// From the lower triangle of the precision. Nothing unless that is positive definite.
  [[nodiscard]] static std::optional<SparseNormal> from_precision(Vector mean,
                                                                  const SparseMatrix& precision,
                                                                  std::vector<int> order);

  [[nodiscard]] static SparseNormal from_dense(const Normal& normal);

  [[nodiscard]] int dimension() const { return static_cast<int>(mean.size()); }
  [[nodiscard]] double log_determinant() const;  ///< ln |∂u/∂z| = −ln det L

  [[nodiscard]] Points colour(Points z) const;
  [[nodiscard]] Points deviations(Points z) const;  ///< u − m
  [[nodiscard]] Points whiten(Points u) const;
  [[nodiscard]] Points pull_back(Points gradient) const;  ///< A gradient in u as one in z.
  [[nodiscard]] Array log_density(const Points& u) const;

  [[nodiscard]] Vector covariance_times(const Vector& v) const;

  /// The covariance at the entries of L, in its order, by Takahashi's recurrence.
  [[nodiscard]] SparseMatrix selected_covariance() const;
  [[nodiscard]] Array sd() const;

  /// Makes it wider by `factors(j)` along each zⱼ.
  void widen(const Array& factors);
};

}  // namespace ritzkit::bayes
