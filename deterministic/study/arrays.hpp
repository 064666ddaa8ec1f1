#pragma once

#include <ritzkit/common/study/row_arrays.hpp>
#include <ritzkit/common/variational/row.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <memory>

namespace ritzkit::dirichlet {

/// A row's solution and modes, and its matrices: "stiffness", with "load" or "mass".
[[nodiscard]] std::shared_ptr<const RowArrays> arrays_of(
    std::shared_ptr<const PosedProblem> problem, const Row& row);

}  // namespace ritzkit::dirichlet
