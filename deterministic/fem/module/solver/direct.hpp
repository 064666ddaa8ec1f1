#pragma once

#include <ritzkit/deterministic/fem/module/integrals/stiffness.hpp>
#include <ritzkit/deterministic/fem/module/solver/level.hpp>
#include <ritzkit/deterministic/fem/module/solver/sparse.hpp>

namespace ritzkit::dirichlet::fem {

/// Solves with |K|, or a positive K, among the nodes of some cells, the others being held at zero,
/// by a sparse Cholesky factorisation of which every rank has the whole. The map is empty if no
/// rank gives a cell, or if the factors would take too long.
[[nodiscard]] Level::Map direct_solver(const Stiffness& stiffness, const std::vector<int>& cells,
                                       Signs signs = Signs::dropped);

/// The same on all cells, for a positive matrix that is asked for only if it is affordable.
[[nodiscard]] Level::Map direct_solver(const std::shared_ptr<const NodalSpace>& space,
                                       const std::function<const Sparse&()>& matrix);

}  // namespace ritzkit::dirichlet::fem
