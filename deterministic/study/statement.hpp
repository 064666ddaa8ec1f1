#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/common/study/as_typed.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>
#include <ritzkit/deterministic/study/readable.hpp>

#include <span>
#include <string>
#include <vector>

/// The problem, in typeset mathematics.
namespace ritzkit::dirichlet {

/// The keys whose entries `AsTyped` has to keep for the statement.
inline const std::vector<std::string> stated_keys{"domain",   "loads",  "boundary", "conductivity",
                                                  "reaction", "source", "density",  "manufactured"};

/// The problem as it was typed, and then what was derived from it.
[[nodiscard]] std::vector<Math> statement(const PosedProblem& problem, const AsTyped& typed);

/// F, and M too if the problem is that of their quotient.
[[nodiscard]] std::vector<Math> functional_lines(const PosedProblem& problem, const AsTyped& typed);

/// Whether the problem has the form −∇·(k∇φ) + cφ = f, however it was stated.
[[nodiscard]] bool has_standard_form(const PosedProblem& problem);

[[nodiscard]] bool has_loads(const PosedProblem& problem);

/// Our own text, with the problem's name for its unknown in the place of each φ.
[[nodiscard]] std::string renamed(const PosedProblem& problem, std::string_view text);

[[nodiscard]] std::string listed(const std::vector<std::string>& items,
                                 std::string_view between = ", ");
[[nodiscard]] std::string tuple(std::span<const double> numbers);  ///< "(1, 0.5)"

}  // namespace ritzkit::dirichlet
