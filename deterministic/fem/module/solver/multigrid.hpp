#pragma once

#include <ritzkit/deterministic/fem/module/integrals/stiffness.hpp>
#include <ritzkit/deterministic/fem/module/solver/level.hpp>
#include <ritzkit/deterministic/fem/module/solver/sparse.hpp>
#include <ritzkit/deterministic/fem/module/space/grid.hpp>
#include <ritzkit/deterministic/fem/plan.hpp>

namespace ritzkit::dirichlet::fem {

/// A problem on one mesh: what the spaces of all degrees have in common.
struct MeshedProblem {
  MeshedProblem(const PosedProblem& problem, const Grid& grid);

  const PosedProblem& problem;
  const Grid& grid;
  Regions regions;
  EdgeLengths edges;  ///< Over all ranks.

  /// Whether some cells are so long that smoothing point by point would hardly work.
  [[nodiscard]] bool stretched() const { return edges.stretch > most_stretch; }
};

/// The levels from degree 1 down, which need nothing of those above and so can be made first.
struct LinearLevels {
  std::shared_ptr<const NodalSpace> space;
  std::unique_ptr<Level> levels;
};

/// The levels for |K|. The degree is halved down to 1, without matrices; that of degree 1 is
/// assembled and coarsened algebraically, unless the `linear` levels are given.
[[nodiscard]] std::unique_ptr<Level> multigrid(const MeshedProblem& meshed,
                                               std::shared_ptr<const Stiffness> stiffness,
                                               LinearLevels linear = {});

/// The same for a positive `matrix` that is assembled from these `cell_matrices`. Those of a lower
/// degree are Pᵀ K P in each cell.
[[nodiscard]] std::unique_ptr<Level> multigrid(const MeshedProblem& meshed,
                                               const std::shared_ptr<const NodalSpace>& space,
                                               std::shared_ptr<const Sparse> matrix,
                                               Vector cell_matrices);

/// The top level alone, which is enough for an error that is all rough.
[[nodiscard]] std::unique_ptr<Level> smoother(std::shared_ptr<const Stiffness> stiffness);

}  // namespace ritzkit::dirichlet::fem
