#pragma once

#include <ritzkit/deterministic/domain/cubature.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <vector>

/// What the outline of a plate that is no rectangle asks of a global basis.
namespace ritzkit::dirichlet::bending {

/// How often a deflection vanishes on a part: 0 if it is free, 1 if supported, and 2 if clamped.
[[nodiscard]] int restraint_order(const Condition& condition);

/// The polynomial ω that vanishes so on each edge of a convex polygon, an ellipse or an annulus.
struct EdgeWeight {
  Formula function = 1;
  int degree = 0;
};
[[nodiscard]] EdgeWeight edge_weight(const PosedProblem& problem);

/// Admissible functions with the singularities that polynomials follow slowly: r² ln r under a
/// point load, and at a corner those of wedge.hpp.
struct SingularTerms {
  std::vector<Formula> functions;
  Resolution resolution{.points = 0};  ///< What a rule needs for them.

  /// Under point loads, a polygon as triangles that have the loads at their corners, where a rule
  /// can follow a singularity.
  std::vector<Polygon> triangles;
};
[[nodiscard]] SingularTerms singular_terms(const PosedProblem& problem);

/// Whether the outline goes straight on at this corner.
[[nodiscard]] bool is_straight(const Wedge& corner);

/// From each point to the nearest edge. On an ellipse it is right to a factor of the axes' ratio.
[[nodiscard]] Array edge_distances(const Domain& domain, const Points& points);

}  // namespace ritzkit::dirichlet::bending
