#pragma once

#include <ritzkit/common/variational/language.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <map>
#include <string>
#include <vector>

/// The conditions of a problem in one dimension, as an exercise sets them: "y'(1) + 2*y(1) = 1".
///
/// A problem of order 2m leaves m freedoms at an end: the value, and for a beam the slope. Each is
/// either prescribed, by an essential condition of order j < m, or else the force that works on it
/// is, by a natural condition of order 2m − 1 − j.
namespace ritzkit::dirichlet {

/// The two sides of the problem's `equation`. Throws InputError.
[[nodiscard]] std::vector<Syntax> equation_sides(const Problem& problem);

/// The sides of each of the problem's `conditions`, in order.
[[nodiscard]] std::vector<Syntax> condition_sides(const Problem& problem);

/// The names of an equation or a condition, with derivatives of any order and the eigenvalue.
[[nodiscard]] FunctionalNames equation_names(const Problem& problem, const PosedProblem& posed);

/// That of the problem's equation, whether it was typed or not.
[[nodiscard]] int equation_order(const PosedProblem& problem);

/// Reads and sorts them. Throws InputError if one is malformed, or there are too many.
[[nodiscard]] std::vector<EndCondition> read_conditions(const Problem& problem,
                                                        const PosedProblem& posed);

/// The condition at each end. One without any is free. So is a natural one of a typed functional or
/// of an equation, whose data are terms of the functional.
[[nodiscard]] std::vector<Condition> end_conditions(const PosedProblem& problem);

/// Of a beam or a plate, marks each part with a prescribed value as supported or clamped, and in
/// one dimension lists the restraints.
void restrain(PosedProblem& problem);

/// What the stated conditions give at an end, by the name of the derivative; and x itself.
[[nodiscard]] std::map<std::string, Formula> given_at(const PosedProblem& problem, int part);

/// Whether the derivative of this order is prescribed at an end.
[[nodiscard]] bool is_prescribed(const PosedProblem& problem, int part, int order);

/// Throws InputError unless each natural condition is the one that the typed functional implies.
void check_natural_conditions(const PosedProblem& problem);

}  // namespace ritzkit::dirichlet
