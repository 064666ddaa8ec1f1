#pragma once

#include <ritzkit/common/variational/row.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <vector>

namespace ritzkit::dirichlet {

/// Adds the details that the rows of every method have, null where they are undefined. `smooth`
/// says at which probes the solution has a gradient.
void complete(const PosedProblem& problem, const std::vector<bool>& smooth, Series& series);

}  // namespace ritzkit::dirichlet
