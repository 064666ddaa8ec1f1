#pragma once

#include <ritzkit/deterministic/forward/circuit.hpp>
#include <ritzkit/deterministic/forward/discretised.hpp>
#include <ritzkit/deterministic/forward/factors.hpp>
#include <ritzkit/deterministic/forward/forms.hpp>

#include <memory>

namespace ritzkit::forward {

/// Solves the equations R = ∂W/∂V = 0 for one thread, and keeps the factors of K = ∂R/∂A.
class EquationSolver {
 public:
  virtual ~EquationSolver() = default;

  /// From θ in the workspace to the unknowns there. Returns those of the `wanted` lanes that have
  /// a solution. If θ `is_shared`, all lanes have the same.
  [[nodiscard]] virtual Mask solve(Workspace& work, const Mask& wanted, bool is_shared) = 0;

  /// x ← K⁻¹ x or K⁻ᵀ x, at that solution.
  virtual void invert(std::span<Lanes> x, Factors::Inverse inverse) = 0;
};

/// What of the equations does not depend on θ.
class Equations {
 public:
  virtual ~Equations() = default;

  /// W is the sum of its outputs.
  [[nodiscard]] virtual const Circuit& weak_form() const = 0;

  /// Is called once, when the layout is complete, with a workspace for any θ.
  virtual void prepare(Workspace&) {}

  [[nodiscard]] virtual std::unique_ptr<EquationSolver> solver() const = 0;
  [[nodiscard]] virtual double operations() const = 0;  ///< Multiplications in a solve, roughly.
};

/// These keep a reference to the layout.
[[nodiscard]] std::unique_ptr<Equations> boundary_value_equations(const Form& weak,
                                                                  const Dependence& dependence,
                                                                  const Discretised& problem,
                                                                  Layout& layout);
[[nodiscard]] std::unique_ptr<Equations> eigenvalue_equations(const Discretised& problem,
                                                              Layout& layout);

}  // namespace ritzkit::forward
