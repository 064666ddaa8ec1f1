#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/problem/methods.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <string>
#include <vector>

/// The methods of weighted residuals.
namespace ritzkit::dirichlet {

/// Throws InputError if the method does not suit the problem or is past a limit.
void check(const PosedProblem& problem, const WeightedResidual& method);

/// One series. Where there is a functional its rows have F, and the gap F − F*. Otherwise they have
/// no F, and the gap is ∫ |∇e|² + e²/L² for the error e.
[[nodiscard]] std::vector<Fit> fit(const PosedProblem& problem, const WeightedResidual& method,
                                   const Monitor& monitor = {});

/// Its name in a study, and in a heading.
struct WeightingNames {
  std::string key, title;
};
[[nodiscard]] WeightingNames names_of(Weighting weighting);

/// Leaves a linear equation to Galerkin's method if its F is a saddle, as above a resonance.
void drop_indefinite_functional(PosedProblem& problem);

/// Whether Galerkin's method should answer although there is a functional: F weights the error by
/// the integrating factor, so where that is steep, F says nothing of a part of the domain.
[[nodiscard]] bool has_steep_factor(const PosedProblem& problem);
[[nodiscard]] PosedProblem without_steep_functional(PosedProblem problem);

/// The problem for Galerkin's method, if it has an equation whose F was seen to fall without limit.
/// The equation may have a solution all the same.
[[nodiscard]] std::optional<PosedProblem> without_unbounded_functional(
    const PosedProblem& problem, const std::vector<Fit>& fits);

/// Ritz's method in the place of Galerkin's for an eigenvalue problem that is self-adjoint as it
/// stands, where their equations are the same. Any other method is itself.
[[nodiscard]] Method equivalent_method(const PosedProblem& problem, const Method& method);

/// Throws InputError, which says why, if a method that minimises is given a problem with no
/// functional.
void require_functional(const PosedProblem& problem, const Method& method);

}  // namespace ritzkit::dirichlet
