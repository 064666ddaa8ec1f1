#pragma once

#include <ritzkit/deterministic/domain/domain.hpp>
#include <ritzkit/deterministic/fem/mesh/cells.hpp>

/// Between a `Mesh`, whose nodes are in Gmsh's order, and `Cells`.
namespace ritzkit::dirichlet::fem {

/// The element whose nodes give the shape of the mesh's cells. Throws InputError if there is none.
[[nodiscard]] Element shape_of(const Mesh& mesh, const Location& location);

/// A face that `mesh.boundary` lists twice gets the part listed first, and one that it leaves out
/// gets −1. Throws InputError if the mesh is malformed.
[[nodiscard]] Cells cells_of(const Mesh& mesh, const Location& location);

/// The way back, without the names of the parts.
[[nodiscard]] Mesh mesh_of(const Cells& cells);

}  // namespace ritzkit::dirichlet::fem
