#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>

namespace ritzkit::bayes {

/// A rising function that gives a standard normal z a skew s and tails of weight t:
///
///     S(z) = e^(−κt) (z cosh s + (r − r̄) sinh s + (eᵗ − 1) a z / r),   r = √(a² + z²).
///
/// Far out it is linear, with the slopes e^(−κt ± s), so every moment of a Gaussian survives. The
/// constants r̄ and κ keep a small s or t from changing the mean or the variance.
class Shape {
 public:
  /// From none, one or both of s and t.
  Shape(const Eigen::Ref<const Vector>& coefficients, const Array& z);

  [[nodiscard]] const Array& value() const { return value_; }  ///< S(z)
  [[nodiscard]] const Array& slope() const { return slope_; }  ///< S′(z)

  /// The derivatives of S and of S′ in coefficient i.
  struct Change {
    Array value, slope;
  };
  [[nodiscard]] Change change(Index i) const;

  /// Fisher's information on coefficient i, at s = t = 0.
  [[nodiscard]] static double information(Index i);

  /// The z at which S has these values.
  [[nodiscard]] static Array inverse(const Eigen::Ref<const Vector>& coefficients,
                                     const Array& values);

 private:
  double skew_ = 0, tails_ = 0;
  Array z_, r_, value_, slope_;
};

}  // namespace ritzkit::bayes
