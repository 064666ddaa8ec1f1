#include <ritzkit/common/variational/krylov.hpp>

#include <utility>

namespace ritzkit {

Krylov conjugate_gradients(const SymmetricOperator& tangent, Vector b, double fraction,
                           int most_iterations) {
  Krylov result{Vector::Zero(b.size())};
  Vector r = std::move(b), c_r = tangent.metric(r), p = r, c_p = c_r;
  double square = r.dot(c_r);
  const double enough = fraction * fraction * square;
  for (; square > enough && result.iterations < most_iterations; ++result.iterations) {
    const Vector image = tangent.times(p, c_p);
    const double curvature = c_p.dot(image), length = c_p.dot(p);
    if (curvature < -1e-9 * length) result.negative = p;
    if (!(curvature > 1e-14 * length)) break;
    result.solution += square / curvature * p;
    r -= square / curvature * image;
    c_r = tangent.metric(r);
    const double before = std::exchange(square, r.dot(c_r));
    p = r + square / before * p;
    c_p = c_r + square / before * c_p;
  }
  return result;
}

}  // namespace ritzkit
