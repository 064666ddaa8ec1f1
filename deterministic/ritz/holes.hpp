#pragma once

#include <ritzkit/deterministic/ritz/basis.hpp>
#include <ritzkit/deterministic/ritz/geometry.hpp>

/// Ritz's method on a perforated domain. The outline brings its own weight and lift, and each hole
/// adds to them something that leaves the other walls as they are.
namespace ritzkit::dirichlet {

/// The same problem with the holes filled in.
[[nodiscard]] PosedProblem on_outline(PosedProblem problem);

/// A polynomial that vanishes on the periodic sides, and is 1 at a point. Any function times it is
/// periodic.
[[nodiscard]] Formula periodic_bubble(const PosedProblem& problem, Complex one_at);

/// The outline's weight, times a factor for each hole with prescribed values that is 0 on the hole
/// and tends to 1 far from it. For a circle of radius a it is 1 − a²/r².
[[nodiscard]] Weight perforated_weight(const PosedProblem& problem);

/// Adds ln r and the multipoles r⁻ᵏ {cos kθ, sin kθ} about each round hole, times polynomials.
/// Factor 0 of the basis is ω.
void add_multipoles(Basis& basis, const PosedProblem& problem, int degree);

/// A function that vanishes where φ is prescribed on the outline, and takes the prescribed values
/// less `so_far` on the holes. Their straight walls also end at the `cuts`.
[[nodiscard]] Formula lift_of_holes(const PosedProblem& problem, const Formula& so_far,
                                    const std::vector<Complex>& cuts);

}  // namespace ritzkit::dirichlet
