#pragma once

#include <ritzkit/deterministic/fem/module/solver/system.hpp>

/// The gap where the exact solution is unknown. F cannot give it, since elements that interpolate
/// the boundary values may have F below F*. The distance to a solution of higher degree can.
namespace ritzkit::dirichlet::fem {

/// Each cell's share of the squared energy norm of φ⁺ − φ, where φ⁺ is the solution of a higher
/// degree on the same mesh; nothing if that solve does not converge.
[[nodiscard]] std::optional<Vector> enrichment(const MeshedProblem& meshed,
                                               const std::shared_ptr<const NodalSpace>& space,
                                               const Vector& values, int higher_degree,
                                               const std::stop_token& stop);

/// The share of the gap that enrichment finds if the error is like hᵒʳᵈᵉʳ. A singular solution,
/// which holds the order below the degree p, has an error like p^(−2·order) on one mesh.
[[nodiscard]] double share_found(int degree, int higher_degree, double order);

/// Dörfler's choice of cells to refine: those of the largest shares, until they hold most of all.
[[nodiscard]] std::vector<int> worst_cells(const Vector& shares, const Ranks& ranks);

}  // namespace ritzkit::dirichlet::fem
