#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>

#include <functional>
#include <optional>

namespace ritzkit {

/// Preconditioned conjugate gradients for A x = b from x = 0, one step at a time, so that the
/// caller decides when the error is small enough. A is symmetric and need not be positive.
class ConjugateGradients {
 public:
  struct Operators {
    /// Adds the image of `from` to `to`, which arrives as zero.
    using Map = std::function<void(Vector& from, Vector& to)>;

    Map times;         ///< By A.
    Map precondition;  ///< By M⁻¹, for a positive definite M near A. It may use up `from`.

    /// A distributed system sums over its ranks.
    std::function<double(const Vector&, const Vector&)> dot = [](const Vector& a, const Vector& b) {
      return a.dot(b);
    };
  };

  ConjugateGradients(Operators operators, Vector b);

  /// Minimises ½xᵀAx − bᵀx along the next direction p. Returns false, and leaves x as it is, unless
  /// the `curvature` exceeds `flat`.
  [[nodiscard]] bool step(double flat = 0);

  /// Goes on from the present x after the preconditioner has changed, or a step has failed.
  void restart();

  [[nodiscard]] const Vector& solution() const& { return x_; }
  [[nodiscard]] Vector solution() && { return std::move(x_); }
  [[nodiscard]] const Vector& residual() const { return r_; }    ///< r = b − A x
  [[nodiscard]] const Vector& correction() const { return z_; }  ///< M⁻¹r, which is near the error.
  [[nodiscard]] double error() const { return error_; }  ///< rᵀM⁻¹r, which is near its energy.
  [[nodiscard]] const Vector& direction() const { return p_; }   ///< p, of the last step tried.
  [[nodiscard]] double curvature() const { return curvature_; }  ///< pᵀAp / pᵀMp
  [[nodiscard]] int iterations() const { return iterations_; }

 private:
  Operators operators_;
  Vector x_, r_, z_, p_, work_;
  double error_ = 0, curvature_ = 0;
  double beta_ = 0;    ///< The share of the last direction in the next.
  double length_ = 0;  ///< pᵀMp
  int iterations_ = 0;
};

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

/// Conjugate gradients for A x = b, until the residual in the norm of M⁻¹ is `fraction` of b. They
/// stop early where A is not positive, so the result is Newton's step as far as it leads downhill.
[[nodiscard]] Krylov conjugate_gradients(ConjugateGradients::Operators operators, Vector b,
                                         double fraction, int most_iterations);

/// The same for T x = b.
[[nodiscard]] Krylov conjugate_gradients(const SymmetricOperator& tangent, Vector b,
                                         double fraction, int most_iterations);

}  // namespace ritzkit
