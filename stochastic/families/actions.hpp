#pragma once

#include <ritzkit/stochastic/families/methods.hpp>
#include <ritzkit/stochastic/families/posterior.hpp>

namespace ritzkit::bayes {

/// Each row at the actions that are best for it, found by Newton's method on G(a) = min_q F[q, a].
/// Since F is stationary in q there, ∂G/∂a = E_q[∂E/∂a]. A chain has no F, and takes the actions of
/// the Gaussian. Throws SolveError if there is no row.
[[nodiscard]] Series fit_with_actions(const Posterior& posterior, const Method& method);

}  // namespace ritzkit::bayes
