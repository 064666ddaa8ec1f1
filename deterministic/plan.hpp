#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/deterministic/methods.hpp>
#include <ritzkit/deterministic/problem.hpp>

#include <vector>

namespace ritzkit::dirichlet {

/// The methods, or if there are none a quick set that suits the problem. Throws InputError if F has
/// no minimum, or a method does not suit the problem or is past a limit.
[[nodiscard]] std::vector<Method> plan(const PosedProblem& problem, std::vector<Method> requested);

/// Runs planned methods and picks the summary.
[[nodiscard]] Comparison compare(const PosedProblem& problem, const std::vector<Method>& methods,
                                 const Monitor& monitor);

}  // namespace ritzkit::dirichlet
