#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/deterministic/ritz/trial_space.hpp>

#include <memory>
#include <stdexcept>
#include <stop_token>
#include <vector>

/// What a ladder needs of a functional on a trial space. There are two ways to supply it: the
/// general one (general.hpp), and a fast path for the Dirichlet integral (dirichlet_integral.hpp).
namespace ritzkit::dirichlet {

/// Which functional is minimised.
enum class Principle {
  ritz,     ///< F, among functions with the boundary values.
  trefftz,  ///< G = ∫ k|∇φ|² − 2∮ g k ∂φ/∂n, among solutions of the equation. −G ≤ F*.
};

/// F and the errors of one trial function.
struct Assessment {
  double functional = 0;
  double magnitude = 0;  ///< Of the terms that add up to it, which sets its round-off.
  double energy = 0;     ///< ∫ k|∇φ|², or its like in the second variation of F.
  double gap = 0;  ///< The squared errors, if the exact solution is known. NaN if not even then.
  double l2_squared = 0;
  Vector term_weights;  ///< Of a general functional: the gradient of its outer formula.
};

/// F falls without limit on a trial space, and so on every larger one. It ends the whole method.
class NoMinimum : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class RitzSystem;

/// The stationarity systems on the first functions of a basis, for any number of them.
class NestedSystems {
 public:
  virtual ~NestedSystems() = default;

  /// `before` is a solution on fewer functions; it may be empty. Throws SolveError.
  [[nodiscard]] virtual Rung rung(Index count, const Vector& before) = 0;

  /// Looks at how a solve ended. It may add a note, or throw NoMinimum.
  virtual void inspect(const Solution& /*solution*/, Series& /*series*/) const {}

  /// The same solution, moved by a constant to have mean zero if the problem is floating.
  [[nodiscard]] virtual Vector with_mean_zero(const Vector& coefficients) const {
    return coefficients;
  }

  /// F(coefficients) − F(minimiser), where the minimiser has at least as many coefficients.
  [[nodiscard]] virtual double excess(const Vector& coefficients, const Vector& minimiser) = 0;

  /// The round-off in the system's F, beyond that of a sum point by point.
  [[nodiscard]] virtual double round_off(const Vector& /*coefficients*/) const { return 0; }

  /// F to second order about these coefficients. It refers to this object.
  [[nodiscard]] virtual RitzSystem quadratic_model(const Vector& coefficients) = 0;
};

/// A functional on a trial space under one quadrature rule.
class Discretisation {
 public:
  virtual ~Discretisation() = default;

  /// Assembles. The result refers to this object. Throws SolveError.
  [[nodiscard]] virtual std::unique_ptr<NestedSystems> systems(
      const SolverOptions& solver) const = 0;

  /// K and b of a quadratic F[Φ₀ + Σ AᵢΦᵢ] = F₀ − 2bᵀA + AᵀKA. They throw SolveError.
  [[nodiscard]] virtual Matrix stiffness() const = 0;
  [[nodiscard]] virtual Vector load() const = 0;

  /// F of each trial function, summed point by point, so that it is right however ill-conditioned
  /// the basis may be. With `errors`, also its distance from the exact solution.
  [[nodiscard]] virtual std::vector<Assessment> assess(const std::vector<Vector>& coefficients,
                                                       bool errors) const = 0;

  [[nodiscard]] virtual Index points() const = 0;
  [[nodiscard]] virtual bool complete() const = 0;  ///< Whether the rule sees all the data.
  [[nodiscard]] virtual double cost() const = 0;    ///< Roughly, the operations of a solve.
};

/// By the fast path where the problem has one. Each `level` has a finer rule than the one before.
/// The result refers to the problem and the space. Throws InputError if the data are not finite,
/// or k is not positive, at one of its points.
[[nodiscard]] std::unique_ptr<Discretisation> discretise(const PosedProblem& problem,
                                                         const TrialSpace& space,
                                                         Principle principle, int level,
                                                         const std::stop_token& stop = {});

/// What the data and the trial functions, each with the resolution it needs, ask of a rule
/// together.
[[nodiscard]] Resolution resolution_for(const PosedProblem& problem,
                                        const std::vector<Resolution>& needs, int level);

/// The coefficients, with zeros for further functions.
[[nodiscard]] Vector padded(const Vector& coefficients, Index count);

/// Several of them as columns, as long as the longest.
[[nodiscard]] Matrix as_columns(const std::vector<Vector>& coefficients);

}  // namespace ritzkit::dirichlet
