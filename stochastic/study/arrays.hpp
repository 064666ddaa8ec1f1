#pragma once

#include <ritzkit/common/study/row_arrays.hpp>
#include <ritzkit/common/variational/row.hpp>

#include <memory>

namespace ritzkit::bayes {

/// A row's density, marginals and draws, and as matrices its "mean" and "covariance".
[[nodiscard]] std::shared_ptr<const RowArrays> arrays_of(const Row& row);

}  // namespace ritzkit::bayes
