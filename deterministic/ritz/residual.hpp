#pragma once

#include <ritzkit/deterministic/problem/potential.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

/// Checks on a global solution that owe nothing to its basis. A ladder of polynomials can stall, as
/// across a thin wall or below the frequency of the data, and then looks converged to itself.
namespace ritzkit::dirichlet {

/// The energy that the residuals of the equation and of the natural conditions stand for,
///
///     η² = ∫ r² / (k/h² + c) + ∫ s² / (k/h + a),
///
/// where h is the length that this degree resolves. It is of the order of the gap, however large
/// that is. It is infinite where k jumps along a curve or a surface.
///
/// For a general functional the equation is Euler and Lagrange's, with `term_weights` for the
/// gradient of the outer formula, and k, c and a are halves of the integrands' second derivatives.
/// η² is then also infinite if k is negative, so that φ is no minimum, or if a term has no such
/// equation: a slope on the boundary, or a point value in more than one dimension.
[[nodiscard]] double residual_energy(const PosedProblem& problem, const Potential& phi, int degree,
                                     const Vector& term_weights = {});

/// Whether φ has the prescribed values, at other points than its lift was fitted to.
[[nodiscard]] bool meets_boundary_values(const PosedProblem& problem, const Potential& phi);

}  // namespace ritzkit::dirichlet
