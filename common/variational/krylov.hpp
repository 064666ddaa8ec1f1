#pragma once

#include <ritzkit/common/linear_algebra.hpp>

#include <functional>
#include <optional>

namespace ritzkit {

/// An operator T that is symmetric in the inner product (u, v) = uᵀCv, and need not be positive.
struct SymmetricOperator {
  std::function<Vector(const Vector& v, const Vector& c_v)> times;  ///< T v, given v and C v.
  std::function<Vector(const Vector&)> metric = std::identity();    ///< C v
};

struct Krylov {
  Vector solution;
  int iterations = 0;
  std::optional<Vector> negative;  ///< A p with (p, T p) < 0, if one ended the search.
};

/// Conjugate gradients for T x = b, to a residual of `fraction` |b|. They stop early where T is
/// not positive, so the result is Newton's step as far as it leads downhill.
[[nodiscard]] Krylov conjugate_gradients(const SymmetricOperator& tangent, Vector b,
                                         double fraction, int most_iterations);

}  // namespace ritzkit
