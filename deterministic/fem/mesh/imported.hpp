#pragma once

#include <ritzkit/deterministic/domain/domain.hpp>
#include <ritzkit/deterministic/fem/mesh/cells.hpp>

/// Between a `Mesh`, whose nodes are in Gmsh's order, and `Cells`.
namespace ritzkit::dirichlet::fem {

/// The element whose nodes give the shape of the mesh's cells. Throws InputError if there is none.
[[nodiscard]] Element shape_of(const Mesh& mesh, const Location& location);

/// The cells in the mesh's own order, not yet connected. Throws InputError if it is malformed.
[[nodiscard]] Cells loose_cells(const Mesh& mesh, const Location& location);

/// The cells alone, with the nodes under their own numbers, and the whole boundary as part −1.
/// Throws InputError if the mesh is malformed.
[[nodiscard]] Cells bare_cells(const Mesh& mesh, const Location& location);

/// The corners of each face that `mesh.boundary` lists.
[[nodiscard]] std::vector<VertexSets::Set> listed_faces(const Mesh& mesh);

[[nodiscard]] Points centre_of(const Mesh& mesh, const Mesh::Face& face);

/// The cells with the parts of a posed mesh, which lists a face once at most.
[[nodiscard]] Cells cells_of(const Mesh& mesh, const Location& location);

/// The way back, without the names of the parts.
[[nodiscard]] Mesh mesh_of(const Cells& cells);

}  // namespace ritzkit::dirichlet::fem
