#pragma once

#include <ritzkit/stochastic/peaks/peak.hpp>

namespace ritzkit::bayes {

/// Where the mass of a hierarchy lies, though its density rises without end in the neck of its
/// funnel. Each scale in turn is moved to the slice of its valley that has the most mass. Nothing
/// if there is no scale, or the mass keeps growing.
[[nodiscard]] std::optional<Peak> peak_of_funnel(const Model& model, const Energy& energy,
                                                 Vector start);

}  // namespace ritzkit::bayes
