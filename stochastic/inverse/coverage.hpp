#pragma once

#include <ritzkit/stochastic/model/model.hpp>

#include <stop_token>

namespace ritzkit::bayes {

/// Whether a basis is good enough over the prior for the search for peaks. One that cannot follow
/// a short wave has no peak at a high frequency, however well it does at the peak that it has.
/// The two models differ in their forward basis alone.
[[nodiscard]] bool covers_prior(const Model& rough, const Model& fine, const std::stop_token& stop);

}  // namespace ritzkit::bayes
