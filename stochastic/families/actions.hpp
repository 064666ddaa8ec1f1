#pragma once

#include <ritzkit/stochastic/posterior.hpp>

namespace ritzkit::bayes {

/// A method's one row at fixed actions.
using FitAtActions = std::function<Series(Posterior&)>;

/// Minimises F over the actions too, by Newton's method on G(a) = min_q F[q, a]. Since F is
/// stationary in q there, ∂G/∂a = E_q[∂E/∂a]. Returns the series at the best actions.
[[nodiscard]] Series choose_actions(Posterior& posterior, const FitAtActions& fit);

}  // namespace ritzkit::bayes
