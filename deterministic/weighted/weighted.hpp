#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/problem/methods.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <vector>

/// The methods of weighted residuals.
namespace ritzkit::dirichlet {

/// Throws InputError if the method does not suit the problem or is past a limit.
void check(const PosedProblem& problem, const WeightedResidual& method);

[[nodiscard]] std::vector<Fit> fit(const PosedProblem& problem, const WeightedResidual& method,
                                   const Monitor& monitor = {});

}  // namespace ritzkit::dirichlet
