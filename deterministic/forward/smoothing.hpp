#pragma once

#include <ritzkit/deterministic/forward/jacobian.hpp>

namespace ritzkit::forward {

/// The problem ∫ |∇u|² = min on the basis of a nonlinear one, or ∫ u″² for a beam. It is factorised
/// once, and helps Newton's method where that knows nothing yet: on a mesh, a start that jumps to
/// its boundary values within one cell is too steep to recover from.
class Smoothing {
 public:
  Smoothing(const Discretised& problem, Layout& layout);

  /// Is called once, when the layout is complete.
  void prepare(Workspace& work);

  /// Makes the unknowns the smoothest continuation of the prescribed values.
  void extend(Workspace& work) const;

  /// Turns a residual into a smooth direction that it has a positive product with.
  void solve(std::span<Lanes> x, std::vector<Lanes>& room) const;

 private:
  Jacobian jacobian_;
  Factors factors_;
  bool regular_ = false;  ///< If not, as with nothing prescribed, nothing is smoothed.
};

}  // namespace ritzkit::forward
