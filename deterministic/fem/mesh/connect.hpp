#pragma once

#include <ritzkit/deterministic/fem/mesh/cells.hpp>

namespace ritzkit::dirichlet::fem {

/// Makes a mesh of cells given in any order and orientation. It turns them counter-clockwise,
/// sorts them along a space-filling curve so that neighbours lie close in memory, and finds the
/// boundary, all as part 0. The vertices keep their numbers.
///
/// Throws InputError, at `location`, for a cell that is flat or folded, or for cells that overlap.
[[nodiscard]] Cells connect(const Element& shape, Points vertices, std::vector<int> indices,
                            const Location& location = {});

/// The cells between ascending `lines` on each axis; in a plane, only those whose centre is
/// `inside`.
[[nodiscard]] Cells rectangles(
    const std::vector<std::vector<double>>& lines,
    const std::function<bool(const std::array<double, 2>&)>& inside = {});

/// The vertices at the corners of a face.
[[nodiscard]] std::vector<int> corners_of(const Cells& cells, const Face& face);

/// For each of some faces, given by their corners, the sides of cells that it is: one on the
/// boundary, two inside the mesh, and none if the cells do not follow it.
[[nodiscard]] std::vector<std::vector<Face>> sides_at(const Cells& cells,
                                                      const std::vector<VertexSets::Set>& faces);

/// Numbers the vertices as the cells first use them, and drops those that none uses.
void drop_unused_vertices(Cells& cells);

/// The mesh of straight-sided cells with the same corners, and no other vertices.
[[nodiscard]] Cells corners_only(const Cells& cells);

/// Turns each square or cube about itself until its corners come in the order given.
void turn_cubes(Cells& cells, std::span<const unsigned> corners);

enum class Joint { vertex, face };

/// For each cell, the least cell that a chain of such joints leads to.
[[nodiscard]] std::vector<int> components(const Cells& cells, Joint joint = Joint::vertex);

}  // namespace ritzkit::dirichlet::fem
