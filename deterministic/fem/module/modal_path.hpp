#pragma once

#include <ritzkit/deterministic/fem/module/discretisation.hpp>

namespace ritzkit::dirichlet::fem {

/// For an eigenvalue problem. F is the sum of the eigenvalues, and the coefficients of a solution
/// are those of the first mode. Each rung starts from the modes of the last.
[[nodiscard]] std::unique_ptr<Discretisation> modal_path(const Job& job);

}  // namespace ritzkit::dirichlet::fem
