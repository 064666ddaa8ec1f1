#pragma once

#include <ritzkit/common/study/as_typed.hpp>
#include <ritzkit/stochastic/model/model.hpp>

#include <vector>

namespace ritzkit::bayes {

/// The parameters, the lines of the model, the data and the functional, in typeset mathematics.
[[nodiscard]] std::vector<Math> statement(const Problem& problem, const Model& model,
                                          const AsTyped& typed);

}  // namespace ritzkit::bayes
