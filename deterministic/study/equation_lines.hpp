#pragma once

#include <ritzkit/common/study/as_typed.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <vector>

/// The way from an equation to its functional, in typeset mathematics.
namespace ritzkit::dirichlet {

/// The equation as it was typed.
[[nodiscard]] Math equation_line(const PosedProblem& problem);

/// The integrating factor, or why there is no functional.
[[nodiscard]] Math self_adjoint_line(const PosedProblem& problem);

/// Each of the problem's `conditions` with its kind, and the natural ones that were left out.
[[nodiscard]] std::vector<Math> sorted_condition_lines(const PosedProblem& problem,
                                                       const AsTyped& typed);

[[nodiscard]] std::vector<Math> weak_form_lines(const PosedProblem& problem, const AsTyped& typed);

}  // namespace ritzkit::dirichlet
