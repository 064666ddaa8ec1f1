#pragma once

#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/weighted/approximation.hpp>

#include <vector>

/// What a solution by weighted residuals is measured against.
///
/// Galerkin's method runs to a high degree. It cannot vouch for itself, so it counts only as far as
/// it has stopped changing with the degree, and agrees with another weighting: collocation on a
/// box, and least squares elsewhere. Its residual must be small too.
namespace ritzkit::dirichlet {

/// Norms of a − b, or of a alone.
struct Distance {
  double energy = 0;  ///< ∫ |∇e|² + e²/L², where L is the diameter of the domain.
  double l2 = 0, largest = 0;
};
[[nodiscard]] Distance distance(const PosedProblem& problem, const WeightedPotential& a,
                                const WeightedPotential* b = nullptr);

struct ResidualSize {
  double norm = 0;   ///< The root of the mean of R².
  double share = 0;  ///< Of the same for the terms of R.
};
[[nodiscard]] ResidualSize residual_size(const PosedProblem& problem, const ResidualForm& form,
                                         const WeightedPotential& u);

/// The degrees of a ladder that was given none.
[[nodiscard]] std::vector<int> usual_degrees(const PosedProblem& problem, const ResidualForm& form);

struct WeightedReference {
  std::vector<Approximation> ladder;  ///< By Galerkin's method; empty for an exact solution.
  std::shared_ptr<const WeightedPotential> solution;  ///< Null if there is none.
  std::shared_ptr<const WeightedPotential> check;     ///< By the other weighting.
  double doubt = HUGE_VAL;  ///< Its `energy` of error: by that check, or by the degrees before.
};

/// Stops early once it is far better than the solution that it is to `judge`, if one is given.
[[nodiscard]] WeightedReference weighted_reference(const PosedProblem& problem,
                                                   const ResidualForm& form,
                                                   const WeightedPotential* judge,
                                                   const std::stop_token& stop);

}  // namespace ritzkit::dirichlet
