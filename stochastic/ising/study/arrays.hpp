#pragma once

#include <ritzkit/common/study/row_arrays.hpp>
#include <ritzkit/common/variational/row.hpp>

#include <memory>

namespace ritzkit::ising {

/// A mean field's probabilities of states, and as a matrix its "magnetisations".
[[nodiscard]] std::shared_ptr<const RowArrays> arrays_of(const Row& row);

}  // namespace ritzkit::ising
