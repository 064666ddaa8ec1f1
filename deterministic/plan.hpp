#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/deterministic/problem/methods.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <vector>

namespace ritzkit::dirichlet {

/// Throws InputError if the problem is malformed or has no unique minimum.
[[nodiscard]] PosedProblem pose(const Problem& problem);

/// The first step of that, which needs no numbers and so allows parameters: reads the texts, and
/// gives each part of the boundary its condition.
[[nodiscard]] PosedProblem as_stated(const Problem& problem);

/// The last step: finds the features of the data, checks them, and notes what follows.
void examine_data(PosedProblem& posed);

/// Throws InputError if F has no minimum, or a method does not suit the problem or is past a limit.
void check(const PosedProblem& problem, const std::vector<Method>& methods);

/// The quick method that is tried first where none is named. There may be none.
[[nodiscard]] std::vector<Method> first_choice(const PosedProblem& problem);

/// Runs checked methods, or if there are none those that it takes to get a trustworthy answer.
[[nodiscard]] Comparison compare(const PosedProblem& problem, const std::vector<Method>& methods,
                                 const Monitor& monitor);

}  // namespace ritzkit::dirichlet
