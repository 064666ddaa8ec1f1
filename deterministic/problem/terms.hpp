#pragma once

#include <ritzkit/common/variational/functional.hpp>

#include <optional>
#include <vector>

/// A functional as a weighted sum of its terms. The weights are formulas, for they may have
/// parameters.
namespace ritzkit::dirichlet {

/// The outer formula, or one of its derivatives, where every term is 0.
[[nodiscard]] Formula at_zero_terms(const Formula& outer, const Functional& functional);

/// ∂G/∂tₖ there.
[[nodiscard]] std::vector<Formula> term_weights(const Functional& functional);

/// Σ weightₖ Lₖ over the integrals of the domain, or of one part.
[[nodiscard]] Formula weighted_integrand(const Functional& functional,
                                         std::optional<int> part = {});

}  // namespace ritzkit::dirichlet
