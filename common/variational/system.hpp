#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>

#include <functional>
#include <optional>

namespace ritzkit {

/// The solution d of T d = −∂F/∂A for a positive definite tangent T.
struct Step {
  Vector direction;
  int iterations = 1;     ///< Of the linear solver, if it iterates.
  bool converged = true;  ///< Whether the linear solver met its tolerance.
};

/// A functional near one point A. The two functions are called only when they are needed, and
/// before the system is asked about another point, so the costly work belongs in them.
struct Linearisation {
  double functional = 0;  ///< F(A)
  Vector residual;        ///< ∂F/∂A

  /// Solves with the tangent: by Cholesky, multigrid or Fisher scoring, as the system sees fit.
  std::function<Step(const Vector& residual)> step;

  /// A direction in which the true second derivative of F is negative, if there is one. It is
  /// asked where the residual vanishes, to tell a saddle from a minimum. Leave it empty if F is
  /// convex.
  std::function<std::optional<Vector>()> negative_curvature;

  /// The size of the terms that add up to F, where that exceeds |F|. It sets F's round-off.
  double magnitude = 0;
};

/// The equations ∂F/∂A = 0 that a trial function with coefficients A makes of a functional F.
class StationaritySystem {
 public:
  virtual ~StationaritySystem() = default;

  /// F(A); +∞ or NaN where the trial function is not admissible.
  [[nodiscard]] virtual double functional(const Vector& coefficients) const = 0;

  [[nodiscard]] virtual Linearisation linearise(const Vector& coefficients) const = 0;

  /// Whether F is a convex quadratic, which one Newton step minimises.
  [[nodiscard]] virtual bool quadratic() const { return false; }

  /// The inner product of two coefficient vectors. A distributed system sums over its ranks.
  [[nodiscard]] virtual double dot(const Vector& a, const Vector& b) const { return a.dot(b); }
};

/// The linearisation of a functional with a dense second derivative, which need not be positive
/// definite: the step then uses the absolute values of its eigenvalues. `hessian` is called once
/// at most. The step does not depend on the units of the coefficients.
[[nodiscard]] Linearisation with_hessian(double functional, Vector residual,
                                         std::function<Matrix()> hessian);

}  // namespace ritzkit
