#pragma once

#include <ritzkit/deterministic/fem/module/solver/level.hpp>
#include <ritzkit/deterministic/fem/module/solver/sparse.hpp>
#include <ritzkit/deterministic/fem/module/space/space.hpp>

namespace ritzkit::dirichlet::fem {

/// Algebraic multigrid by smoothed aggregation. It needs no coarser mesh, so it serves mesh files,
/// any number of cells and adaptive meshes alike.
///
/// `matrix` is this rank's term of a sum over the ranks of `space`, and has empty rows for the
/// nodes that are not free. The levels below the first are small, and every rank has all of them.
[[nodiscard]] std::unique_ptr<Level> algebraic_levels(Sparse matrix,
                                                      std::shared_ptr<const NodalSpace> space);

/// A level that only smooths, for such a matrix.
[[nodiscard]] std::unique_ptr<Level> smoother(std::shared_ptr<const Sparse> matrix,
                                              std::shared_ptr<const NodalSpace> space);

}  // namespace ritzkit::dirichlet::fem
