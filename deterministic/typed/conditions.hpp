#pragma once

#include <ritzkit/deterministic/problem/problem.hpp>

#include <vector>

/// The conditions of a problem in one dimension, as an exercise sets them: "y'(1) + 2*y(1) = 1".
namespace ritzkit::dirichlet {

/// The sides of each of the problem's `conditions`, in order.
[[nodiscard]] std::vector<Syntax> condition_sides(const Problem& problem);

/// Throws InputError unless each is linear and at one end, and no end has two.
[[nodiscard]] std::vector<EndCondition> read_conditions(const Problem& problem,
                                                        const PosedProblem& posed);

/// The condition at each end. One without any is free. So is a natural one of a typed functional,
/// which has such a condition in its own terms.
[[nodiscard]] std::vector<Condition> end_conditions(const PosedProblem& problem);

/// Throws InputError unless each natural condition is the one that the typed functional implies.
void check_natural_conditions(const PosedProblem& problem);

}  // namespace ritzkit::dirichlet
