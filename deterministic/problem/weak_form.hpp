#pragma once

#include <ritzkit/deterministic/problem/problem.hpp>

#include <string>
#include <vector>

/// Between a weak form and the equation and natural conditions that it stands for.
namespace ritzkit::dirichlet {

/// R = Σ (−∂)^c inside[c]. For the variation of a functional it is Euler and Lagrange's.
[[nodiscard]] Formula strong_form(const std::vector<Formula>& inside, int dimension);

/// What integration by parts leaves on the boundary as the factor of v, and for a beam of v′: the
/// flux, or the shear and the moment, with the outward normal.
[[nodiscard]] std::vector<Formula> boundary_forces(const std::vector<Formula>& inside,
                                                   int dimension);

/// Those less what the natural conditions of a part give for them.
[[nodiscard]] std::vector<Formula> natural_residuals(const WeakForm& weak, int part, int dimension);

/// ∫ R of the problem's equation. It has the data that a rule must follow.
[[nodiscard]] Functional residual_integral(const PosedProblem& problem);

}  // namespace ritzkit::dirichlet
