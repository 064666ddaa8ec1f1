#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/stochastic/model/model.hpp>

namespace ritzkit::bayes {

/// The leading posterior means and predictions, and the evidence by the best method, and whether to
/// trust them.
[[nodiscard]] SectionAnswer answer(const Problem& problem, const Model& model,
                                   const Comparison& comparison);

}  // namespace ritzkit::bayes
