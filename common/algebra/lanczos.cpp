#include <ritzkit/common/algebra/lanczos.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace ritzkit {

double largest_eigenvalue(const LinearMap& map, Index n) {
  constexpr Index most_steps = 24;
  constexpr double exhausted = 1e-10;  // A next vector so short is round-off.
  constexpr double least_rise =
      1.003;  // In three steps, for the estimate to count as still moving.

  const Index most = std::min(n, most_steps);
  Matrix tridiagonal = Matrix::Zero(most + 1, most + 1);
  Vector before = Vector::Zero(n), now(n);
  for (Index i = 0; i < n; ++i) {  // A fixed start that no symmetry hides an eigenvector from.
    now[i] = std::fmod(0.618034 * static_cast<double>((i + 1) * (i + 1)), 1) - 0.3;
  }
  now.normalize();
  double largest = 0;
  for (Index k = 0; k < most; ++k) {
    Vector next = map(now);
    if (k > 0) next -= tridiagonal(k, k - 1) * before;
    tridiagonal(k, k) = now.dot(next);
    next -= tridiagonal(k, k) * now;
    tridiagonal(k + 1, k) = tridiagonal(k, k + 1) = next.norm();
    const bool last = k + 1 == most || !(next.norm() > exhausted * tridiagonal(k, k));
    if (last || k % 3 == 2) {
      const double previous = largest;
      largest = eigenvalues(tridiagonal.topLeftCorner(k + 1, k + 1))[k];
      if (last || largest < least_rise * previous) break;
    }
    before = std::exchange(now, next.normalized());
  }
  return largest;
}

}  // namespace ritzkit
