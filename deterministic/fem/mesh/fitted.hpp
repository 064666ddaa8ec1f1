#pragma once

#include <ritzkit/deterministic/fem/mesh/simplices.hpp>

#include <vector>

/// Meshes that follow the jumps of the data. A jump in k inside the cells leaves a gap like h at
/// any degree. With facets of second order that lie on the jump, what remains is like h⁴.
namespace ritzkit::dirichlet::fem {

struct FittedMesh {
  Cells cells;
  std::vector<int> parents;  ///< The cell that each one was cut from.
  Vector misfit;             ///< The share of each cell that lies between its facets and a jump.
};

/// Smooth functions whose zeros hold those of the `levels`, which may have abs, min or max in them.
[[nodiscard]] std::vector<Formula> smooth_branches(const std::vector<Formula>& levels);

/// Cuts the cells, whose sides are straight before the warp, along the zeros of each level.
[[nodiscard]] FittedMesh fit_to(const std::vector<Program>& levels, Simplices mesh,
                                const Cells& coarse);

}  // namespace ritzkit::dirichlet::fem
