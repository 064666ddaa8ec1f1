#pragma once

#include <ritzkit/deterministic/problem/problem.hpp>

#include <vector>

namespace ritzkit::dirichlet {

/// The outputs of a problem that is posed but for them. They are in the language of functionals,
/// with maximum(…), minimum(…), flux(part) and eigenvalues[i]. Throws InputError.
[[nodiscard]] std::vector<PosedOutput> read_outputs(const Problem& problem,
                                                    const PosedProblem& posed);

/// Throws InputError unless each cut joins two points, and meets the domain.
void check_cuts(const Problem& problem, const Domain& domain);

/// Equally spaced points along a cut, with its ends.
[[nodiscard]] Points points_along(const Cut& cut, int count);

}  // namespace ritzkit::dirichlet
