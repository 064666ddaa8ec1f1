#pragma once

#include <ritzkit/stochastic/families/posterior.hpp>

namespace ritzkit::bayes {

/// By how many standard deviations a trustworthy mean may be off.
inline constexpr double promised_shift = 0.05;

/// Whether a row's means and spreads can be taken for the posterior's, by its checks and by what
/// the survey found.
[[nodiscard]] bool is_trustworthy(const Posterior& posterior, const Series& series, const Row& row);

/// Sets the summary to the most trustworthy row, and adds what the user should know about it.
void summarise(const Posterior& posterior, const std::optional<Evidence>& evidence,
               Comparison& comparison);

}  // namespace ritzkit::bayes
