#pragma once

#include <ritzkit/deterministic/bending/basis.hpp>

#include <vector>

/// The nodes of Hermite elements along one axis.
namespace ritzkit::dirichlet::bending {

/// Of the span. Round-off in K grows like the cube of the span over the narrowest cell, and at this
/// width iterative refinement still gains four digits a step.
inline constexpr double least_cell = 1e-4;

/// Of the span: one point, typed in two ways that round differently.
inline constexpr double same_point = 1e-12;

/// The factor of the squared second derivative along an axis, at small deflections: EI, or D.
[[nodiscard]] Formula flexural_rigidity(const Functional& functional, int axis);

/// The ends, and between them the supports, the point terms and the jumps of the data. The solution
/// is smooth between these. One that is within `least_cell` of another is left out, unless it is a
/// support or a jump in the rigidity.
[[nodiscard]] std::vector<double> break_nodes(const PosedProblem& problem, int axis);

/// Adds those of the `wanted` nodes that are farther than `clearance` from all others.
[[nodiscard]] std::vector<double> with_nodes(std::vector<double> nodes,
                                             const std::vector<double>& wanted, double clearance);

/// Equal cells, and further nodes at the breaks. A node gives way to a break next to it.
[[nodiscard]] Grid uniform_grid(const PosedProblem& problem, int cells);

/// The cells between the breaks, those of a plate cut until they are nearly square.
[[nodiscard]] Grid coarse_grid(const PosedProblem& problem);

/// Each cell cut into this many along each axis, as far as `least_cell` allows.
[[nodiscard]] Grid subdivided(const Grid& grid, int parts);

}  // namespace ritzkit::dirichlet::bending
