#pragma once

#include <ritzkit/deterministic/weighted/trial.hpp>

#include <optional>
#include <vector>

/// The four choices of weights wᵢ in ∫ R wᵢ = 0:
///
///     Galerkin        wᵢ = Φᵢ, in the weak form if there is one
///     collocation     wᵢ = δ(x − xᵢ)
///     least squares   wᵢ = ∂R/∂Aᵢ, which makes ∫ R² least
///     subdomain       wᵢ = 1 on the i-th of equal parts, and 0 elsewhere
///
/// A natural condition that the trial function does not meet has a residual of its own. Galerkin
/// has it in the weak form, least squares adds its square, and the others give it an equation.
namespace ritzkit::dirichlet {

/// A formula in the coordinates and the jet, and how it enters the equations.
struct WeightedTerm {
  enum Kind {
    tested,   ///< Equation i gains its integral against a component of the jet of Φᵢ.
    squared,  ///< Its square is integrated, and the sum of those is least.
    summed,   ///< Its integral over each of the `cells` goes to the equation in `rows`.
  };

  Kind kind = tested;
  Formula formula;
  int component = 0;
  double weight = 1;  ///< Of a square.

  // Where it is taken: on the cells, which may be flat; else on the part; else on the domain.
  std::vector<Box> cells;
  std::optional<int> part;
  std::vector<Index> rows;
};

/// Throws SolveError if there are fewer functions than conditions that they leave open.
[[nodiscard]] std::vector<WeightedTerm> weighted_terms(const PosedProblem& problem,
                                                       const ResidualForm& form,
                                                       const WeightedResidual& method,
                                                       const WeightedTrial& trial);

}  // namespace ritzkit::dirichlet
