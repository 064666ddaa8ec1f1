#pragma once

#include <ritzkit/deterministic/domain/groups.hpp>

#include <vector>

namespace ritzkit::dirichlet::fem {

/// The cells of a mesh, sorted by the groups that they are in.
struct Zones {
  std::vector<int> of_cell;
  std::vector<std::vector<int>> groups;  ///< Of each zone, as indices into those of the mesh.

  explicit Zones(const Mesh& mesh);
};

/// The zone of the cell that (x, y, z) is in, or is least far outside of. Curved cells count as
/// they are, so that no quadrature point lands in a neighbour.
[[nodiscard]] Formula zone_formula(const Mesh& mesh, const Zones& zones, const Location& location);

}  // namespace ritzkit::dirichlet::fem
