#pragma once

#include <ritzkit/deterministic/fem/module/integrals/regions.hpp>
#include <ritzkit/deterministic/fem/module/space/grid.hpp>

/// How the source and the boundary conditions enter.
namespace ritzkit::dirichlet::fem {

/// The grid's space of some degree, with the nodes on the essential parts fixed.
[[nodiscard]] std::shared_ptr<const NodalSpace> trial_space(const PosedProblem& problem,
                                                            const Grid& grid, int degree);

/// Sets the fixed nodes to the values of g there, and the hanging ones to match.
void interpolate_boundary(const PosedProblem& problem, const NodalSpace& space, Vector& values);

/// bᵢ = ∫ f Φᵢ + ∫ h Φᵢ over the natural parts + the point loads, from this rank's cells, and for
/// every node: the space has yet to `close` it.
[[nodiscard]] Vector load(const PosedProblem& problem, const Regions& regions,
                          const NodalSpace& space);

/// Adds P Φᵢ(x) for each point load.
void add_point_loads(const PosedProblem& problem, const NodalSpace& space, Vector& load);

}  // namespace ritzkit::dirichlet::fem
