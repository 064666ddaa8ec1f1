#pragma once

#include <ritzkit/common/variational/solve.hpp>

namespace ritzkit {

/// The equations r(A) = 0 that a trial function with coefficients A makes of a differential
/// equation, one for each weight. If there are more of them than coefficients, |r|² is to be least.
class ResidualSystem {
 public:
  virtual ~ResidualSystem() = default;

  [[nodiscard]] virtual Vector residuals(const Vector& coefficients) const = 0;

  /// ∂r/∂A, which need not be symmetric.
  [[nodiscard]] virtual Matrix jacobian(const Vector& coefficients) const = 0;

  [[nodiscard]] virtual bool linear() const { return false; }

  /// The size of the trial function, and of the change that a step makes in it.
  [[nodiscard]] virtual double size(const Vector& coefficients) const {
    return coefficients.norm();
  }
  [[nodiscard]] virtual double length(const Vector& step) const { return step.norm(); }
};

/// Finds a root by Newton's method, or the least |r|² by that of Gauss and Newton.
///
/// There is no functional to keep falling, so a step is halved until the step that would follow it
/// is shorter. That test does not depend on how the equations are scaled. The solution's
/// `functional` is NaN, and of the options only `iterations` and `step` count.
[[nodiscard]] Solution find_root(const ResidualSystem& system, Vector start,
                                 const SolverOptions& options = {},
                                 const std::stop_token& stop = {});

}  // namespace ritzkit
