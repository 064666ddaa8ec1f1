#pragma once

#include <ritzkit/deterministic/fem/tabulate.hpp>
#include <ritzkit/deterministic/inverse/choice.hpp>

/// The meshes of Lagrange elements that the choices stand for. The problem has numbers.
namespace ritzkit::dirichlet::inverse {

struct PlannedMesh {
  fem::ElementRequest request;
  double cells = 0, unknowns = 0;  ///< Roughly.
  bool simplices = false;
};

[[nodiscard]] PlannedMesh planned_mesh(const PosedProblem& problem, const NamedMesh& choice);

/// Quadratic elements at level 0 and then higher ones, on ever finer meshes. Those follow the jumps
/// of the data, and are graded towards the points at which the solution is singular: some corners,
/// and where the jumps of k cross, as between tiles.
[[nodiscard]] PlannedMesh planned_mesh(const PosedProblem& problem, const AutomaticMesh& choice);

/// Likewise Hermite elements on a rectangular plate, graded towards point loads and jumps. Only
/// the request's lines and degree are set.
[[nodiscard]] PlannedMesh plate_mesh(const PosedProblem& problem, const AutomaticMesh& choice);

/// Whether the solution is too rough for a uniform mesh, whatever the degree: at a corner, or along
/// a jump that no line of the mesh follows.
[[nodiscard]] bool needs_adapted_mesh(const PosedProblem& problem);

[[nodiscard]] bool has_crossing_jumps(const PosedProblem& problem);

}  // namespace ritzkit::dirichlet::inverse
