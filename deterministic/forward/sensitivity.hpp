#pragma once

#include <ritzkit/deterministic/forward/equations.hpp>

#include <memory>
#include <span>
#include <vector>

/// The observables y(A, θ) at the A with R(A, θ) = 0, and their derivatives. With K = ∂R/∂A, and
/// W = VᵀR the weak form:
///
///     tangent:    K Ȧ = −∂R/∂θ θ̇,         ẏ = ∂y/∂A Ȧ + ∂y/∂θ θ̇
///     adjoint:    Kᵀ V = −∂(wᵀy)/∂A,      Jᵀw = ∂L/∂θ,  with L = wᵀy + W
///     curvature:  Kᵀ V̇ = −(∂L/∂A)˙,       (Jᵀw)˙ = (∂L/∂θ)˙ + ∂(V̇ᵀR)/∂θ
///
/// where ( )˙ on the right is the derivative along (Ȧ, θ̇) at fixed V.
namespace ritzkit::forward {

/// All that does not depend on θ. Threads share it.
struct Compiled {
  explicit Compiled(const Discretised& problem);
  Compiled(const Compiled&) = delete;  // The equations refer to the layout.

  [[nodiscard]] Workspace workspace() const;

  int parameters;
  Layout layout;
  Dependence depends;
  Circuit prescribed, positive, observables;
  std::unique_ptr<Equations> equations;
};

/// One thread's solution in the lanes. Arguments and results have a number for each parameter or
/// for each observable; a result is valid until the next call.
class Sensitivity {
 public:
  explicit Sensitivity(const Compiled& compiled);

  /// `wanted` are the lanes that anybody will look at. If θ `is_shared`, all have the same.
  std::span<const Lanes> solve(std::span<const Lanes> theta, const Mask& wanted, bool is_shared);
  [[nodiscard]] const Mask& solved() const { return solved_; }

  std::span<const Lanes> tangent(std::span<const Lanes> v);
  std::span<const Lanes> adjoint(std::span<const Lanes> w);
  std::span<const Lanes> curvature(std::span<const Lanes> w, std::span<const Lanes> v);

 private:
  void find_state_tangent(std::span<const Lanes> v);  ///< Ȧ
  void seed_observables(std::span<const Lanes> w);

  /// V ← −K⁻ᵀ (the derivatives by the unknowns in that plane)
  void solve_for_test(const Workspace::Plane& plane);

  /// Goes on with a backward sweep, from W to θ.
  void add_weak_form(Reach reach);

  std::span<const Lanes> observed(const Workspace::Plane& plane);

  const Compiled& compiled_;
  const Layout& layout_;
  const Circuit& weak_form_;
  Reach to_theta_;
  Workspace work_;
  std::unique_ptr<EquationSolver> solver_;
  Mask solved_{};
  std::vector<Lanes> result_;

  /// A Hessian asks for a tangent and a curvature along one v, and many times with one w. So the
  /// last v is kept, whose Ȧ is still in the workspace, and the last w of a curvature with its V.
  std::vector<Lanes> last_v_, last_w_, last_test_;
};

}  // namespace ritzkit::forward
