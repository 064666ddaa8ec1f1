#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <optional>
#include <span>
#include <string>
#include <vector>

/// The problem and the methods, in typeset mathematics.
namespace ritzkit::dirichlet {

/// The equation, data, conditions and functional, as they were understood.
[[nodiscard]] std::vector<Math> statement(const PosedProblem& problem);
[[nodiscard]] Math functional_line(const PosedProblem& problem);

[[nodiscard]] Derivation derivation(const PosedProblem& problem, const Series& series);

/// Our own text, with the problem's name for its unknown in the place of each φ.
[[nodiscard]] std::string renamed(const PosedProblem& problem, std::string_view text);

/// Rewrites a formula of our own making as one would by hand: a − b for a + −b, abc for a(bc).
[[nodiscard]] Syntax tidied(Syntax syntax);

/// A formula as it was typed, or one of our own making if it is short enough to read.
[[nodiscard]] std::optional<Math> readable(const Formula& f);

[[nodiscard]] std::string listed(const std::vector<std::string>& items,
                                 std::string_view between = ", ");
[[nodiscard]] std::string tuple(std::span<const double> numbers);  ///< "(1, 0.5)"

}  // namespace ritzkit::dirichlet
