#pragma once

#include <ritzkit/deterministic/inverse/parametric.hpp>
#include <ritzkit/deterministic/problem/tabulated.hpp>
#include <ritzkit/deterministic/ritz/basis.hpp>

#include <functional>
#include <vector>

/// Boundary values with parameters. A lift is linear in its data, so that of Σ cⱼ(θ) gⱼ(x) is
/// Σ cⱼ(θ) times the ordinary lift of gⱼ.
namespace ritzkit::dirichlet::inverse {

/// Whether the prescribed values are such a sum.
[[nodiscard]] bool has_separated_values(const PosedPair& pair);

/// For a global basis in a problem of second order. Throws InputError if there is none.
[[nodiscard]] Lift second_order_lift(const PosedPair& pair, const Location& location);

/// For a beam or a plate. `of_beam` is the ordinary lift of some restraints.
[[nodiscard]] Formula bending_lift(
    const PosedPair& pair, const std::function<Formula(const std::vector<Restraint>&)>& of_beam);

/// The data of the condition that gives this derivative at a point of an interval. Throws
/// InputError if a parameter multiplies the unknown in it.
[[nodiscard]] Formula prescribed_value(const PosedProblem& stated, double at, int derivative);

/// The values at the fixed nodes of Lagrange elements.
[[nodiscard]] std::vector<Formula> nodal_values(const PosedPair& pair, const TabulatedBasis& basis);

/// The problem with these values on its essential parts, and no others.
[[nodiscard]] PosedProblem with_values(PosedProblem problem, const std::vector<Formula>& values);

}  // namespace ritzkit::dirichlet::inverse
