#pragma once

#include <ritzkit/deterministic/fem/module/general/terms.hpp>
#include <ritzkit/deterministic/fem/module/results/measure.hpp>

/// For any functional, the gap of u to the minimiser v is the Bregman distance
///
///     F(u) − F(v) − F′(v)(u − v).
///
/// The last term is zero unless u misses the boundary values. For a quadratic F the whole is the
/// squared energy norm of u − v.
namespace ritzkit::dirichlet::fem {

/// The integrals of u, on a finer rule than that of the `functional`.
[[nodiscard]] Measures measure(const MeshedProblem& meshed, const MeshFunctional& functional,
                               const Vector& u);

/// Each cell's share of that distance. No share is negative.
[[nodiscard]] Vector distance_shares(const MeshFunctional& functional, const Vector& u,
                                     const Vector& v);

}  // namespace ritzkit::dirichlet::fem
