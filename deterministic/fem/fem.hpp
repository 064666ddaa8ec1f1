#pragma once

#include <ritzkit/deterministic/dirichlet.hpp>

#include <vector>

/// Finite elements. The work is done in a module that is loaded at the first call that needs it,
/// because loading deal.II takes longer than most other studies.
namespace ritzkit::dirichlet {

/// Throws InputError if the method does not suit the problem or would not fit in memory.
/// Loads nothing.
void check(const PosedProblem& problem, const Fem& method);

/// One series per degree, or one in all for several degrees on one mesh. Each row has its gap
/// (against the exact solution, or estimated), `details["l2_error"]` where the exact solution is
/// known, and a FemPotential as its trial function.
[[nodiscard]] std::vector<Series> fit(const PosedProblem& problem, const Fem& method,
                                      const Monitor& monitor = {});

}  // namespace ritzkit::dirichlet
