#pragma once

#include <ritzkit/common/study/as_typed.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <vector>

/// The boundary conditions and the point loads, in typeset mathematics.
namespace ritzkit::dirichlet {

/// The conditions as they were given: a line for each distinct one, with the parts that have it.
[[nodiscard]] std::vector<Math> given_condition_lines(const PosedProblem& problem,
                                                      const AsTyped& typed);

/// The natural conditions in the standard form, k ∂φ/∂n + aφ = h.
[[nodiscard]] std::vector<Math> natural_condition_lines(const PosedProblem& problem,
                                                        const AsTyped& typed);

/// Whether some natural condition is written with a transfer a, or with a flux h.
[[nodiscard]] bool has_transfer(const PosedProblem& problem);
[[nodiscard]] bool has_flux(const PosedProblem& problem, const AsTyped& typed);

[[nodiscard]] std::vector<Math> load_lines(const PosedProblem& problem, const AsTyped& typed);

}  // namespace ritzkit::dirichlet
