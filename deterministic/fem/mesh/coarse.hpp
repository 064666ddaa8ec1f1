#pragma once

#include <ritzkit/deterministic/fem/mesh/cells.hpp>
#include <ritzkit/deterministic/problem/methods.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

namespace ritzkit::dirichlet::fem {

struct CoarseMesh {
  Cells cells;
  bool follows_jumps = false;  ///< Whether mesh lines were added where the data jump.
};

/// The mesh that `refine` halves. If `per_side` is not 0, a box has that many cells a side.
/// Throws InputError for a malformed `Mesh`.
[[nodiscard]] CoarseMesh coarse_mesh(const PosedProblem& problem, const Fem& method, int per_side);

/// A disk, ellipse, ball or ellipsoid: a box of cells within a shell one cell thick.
[[nodiscard]] Cells round_mesh(const Ellipse& ellipse);

/// Rings of nearly square cells.
[[nodiscard]] Cells round_mesh(const Annulus& annulus);

}  // namespace ritzkit::dirichlet::fem
