#pragma once

#include <ritzkit/stochastic/families/posterior.hpp>

namespace ritzkit::bayes {

/// The best of all that the run knows of ln Z. Every row that has no better gap gets F + ln Z, if
/// that is clear of the errors. Where a gap needs it and the problem asks for the reference, chains
/// are run for it. Nothing if the rows differ in their actions, and so in their ln Z.
[[nodiscard]] std::optional<Evidence> settle_evidence(const Posterior& posterior,
                                                      Comparison& comparison, std::uint64_t seed);

}  // namespace ritzkit::bayes
