#pragma once

#include <ritzkit/deterministic/problem/problem.hpp>

#include <vector>

/// Sides of a box that are joined: φ has the same values on both. That its flux is the same too is
/// a natural condition, which the minimum meets of itself.
namespace ritzkit::dirichlet {

/// The axes across which the sides are joined. Those of axis a are the parts 2a and 2a + 1.
[[nodiscard]] std::vector<int> periodic_axes(const PosedProblem& problem);

/// f on the upper side across an axis less f on the lower one, in the other coordinates.
[[nodiscard]] Formula rise_across(const Formula& f, const Domain& domain, int axis);

/// The points of a periodic part, moved onto the opposite one.
[[nodiscard]] Points on_opposite_side(Points points, const Domain& domain, int part);

}  // namespace ritzkit::dirichlet
