#pragma once

#include <ritzkit/stochastic/reference/collapsed.hpp>

/// Importance sampling from Gaussians and wider copies of them, which keep the weights bounded
/// where the posterior's tails are heavier.
namespace ritzkit::bayes {

/// The Gaussian with about the posterior's mean and covariance. It needs no derivatives, so walls
/// do not stop it.
[[nodiscard]] Normal match_moments(const Energy& energy, Normal start);

/// ln Z, from draws around all these peaks. Nothing if a few draws have most of the weight.
[[nodiscard]] std::optional<Evidence> estimate_evidence(const Energy& energy,
                                                        const std::vector<Peak>& peaks);

}  // namespace ritzkit::bayes
