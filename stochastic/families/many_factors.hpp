#pragma once

#include <ritzkit/stochastic/families/family.hpp>

namespace ritzkit::bayes {

/// The mean field in more parameters than a full grid can hold, term by term.
[[nodiscard]] Series fit_many_factors(const Posterior& posterior, const MeanField& method,
                                      Series series);

}  // namespace ritzkit::bayes
