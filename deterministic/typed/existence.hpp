#pragma once

#include <ritzkit/deterministic/problem/potential.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

/// Two ways in which every basis can have a minimum though F has none. No residual shows them.
namespace ritzkit::dirichlet {

/// Whether F has a point term that an ever narrower spike changes at no cost in its integrals: a
/// slope, or a value in more than one dimension if F is quadratic.
[[nodiscard]] bool yields_to_spikes(const PosedProblem& problem);

/// Whether φ fails Weierstrass's condition, that L(x, φ, p) lies above its tangent at p = ∇φ. Fine
/// wrinkles then lower F, as in Bolza's ∫ (u′² − 1)² + u². It is tested on samples, and only where
/// the outer formula is linear.
[[nodiscard]] bool yields_to_wrinkles(const PosedProblem& problem, const Potential& phi);

}  // namespace ritzkit::dirichlet
