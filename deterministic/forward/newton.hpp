#pragma once

#include <ritzkit/deterministic/forward/jacobian.hpp>
#include <ritzkit/deterministic/forward/smoothing.hpp>

namespace ritzkit::forward {

/// Newton's method in all lanes at once, each with its own step lengths and its own end.
/// For a functional it seeks a minimum. It starts from the problem's `start`, or else from the
/// smoothest continuation of the prescribed values, so its result depends on θ alone.
class Newton {
 public:
  Newton(const Jacobian& jacobian, const Discretised& problem, Layout& layout);

  /// Is called once, when the layout is complete.
  void prepare(Workspace& work) { smoothing_.prepare(work); }

  /// From unknowns of 0. It leaves the factors at the solution, and returns those `wanted` lanes
  /// that have one.
  [[nodiscard]] Mask solve(Workspace& work, Factors& factors, const Mask& wanted,
                           bool is_shared) const;

 private:
  class Iteration;

  void take_start(Workspace& work) const;

  const Jacobian& jacobian_;
  const Layout& layout_;
  Smoothing smoothing_;
  std::function<Points(const Points& theta)> start_;
  Index parameters_;

  /// The magnitude of F and then F; or only the magnitude of a weak form.
  Circuit merit_;
  Circuit denominators_;
};

}  // namespace ritzkit::forward
