#pragma once

#include <ritzkit/stochastic/model/model.hpp>

namespace ritzkit::bayes {

/// The problem without the rows in which a column that it uses has no value. The model gets their
/// count and a note. Throws InputError if no row is left.
[[nodiscard]] Problem complete_rows(const Problem& problem, Model& model);

}  // namespace ritzkit::bayes
