#pragma once

#include <ritzkit/common/variational/system.hpp>
#include <ritzkit/stochastic/maps/sparse_map.hpp>
#include <ritzkit/stochastic/model/energy.hpp>

#include <deque>

namespace ritzkit::bayes {

/// ∂F/∂A = 0 for the image of a standard normal under a sparse map, on fixed draws z:
///
///     F(A) = mean of [ E(u(z)) − Σₖ (zₖ² hₖ + ln Sₖ′) ] − d (1 + ln 2π) / 2.
///
/// The factor zₖ² has mean 1 whatever hₖ is, and it cancels the noise of E draw by draw as q nears
/// the posterior. So does one more term of mean zero. Let E be near the quadratic of a Gaussian
/// *frame* with slopes b⁰ and spreads σ, and let νₖ = exp hₖ · Sₖ be the innovation. Then E holds
///
///     νₖ Σₚ (bₖₚ − b⁰ₖₚ) εₚ / σₖ².
///
/// The noise of these, added up over the many children of one parent, would give F false ways down,
/// so they are subtracted. The gradient takes one sweep back through the places.
///
/// The step is that of L-BFGS, from Fisher's matrix. Because q is a product of conditionals, that
/// matrix has one small block for each place.
class SparseMapSystem : public StationaritySystem {
 public:
  /// For `SolverOptions`. The noise of F is given as the size of a sum with as much round-off.
  static constexpr double tolerance = 1e-12;

  /// `map` must outlive it. The `frame` is a Gaussian near the posterior, with all the parents that
  /// the energy gives.
  SparseMapSystem(Energy energy, const SparseMap& map, Points z, SparseNormal frame);

  [[nodiscard]] double functional(const Vector& coefficients) const override;
  [[nodiscard]] Linearisation linearise(const Vector& coefficients) const override;

 private:
  struct State {
    Vector coefficients;
    Points deviations;
    double functional = 0;
    Vector residual;
  };
  /// A step, and the change in the residual that it made.
  struct Secant {
    Vector step, change;
  };

  /// A line search mostly accepts its first point, so F and its gradient are found together.
  const State& state_at(const Vector& coefficients) const;
  void pull_back(Points force, State& state) const;
  [[nodiscard]] Vector solve_fisher(const State& state, Vector v) const;
  [[nodiscard]] Vector quasi_newton_step(const State& state) const;

  Energy energy_;
  const SparseMap& map_;
  Points z_;
  SparseMap::Features features_;
  SparseNormal frame_;
  SparseMap frame_map_;
  Vector frame_coefficients_;

  mutable State state_;
  mutable Vector last_coefficients_, last_residual_;
  mutable std::deque<Secant> secants_;  ///< The latest first.
};

}  // namespace ritzkit::bayes
