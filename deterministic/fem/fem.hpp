#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/deterministic/fem/available.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/problem/methods.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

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
[[nodiscard]] std::vector<Fit> fit(const PosedProblem& problem, const Fem& method,
                                   const Monitor& monitor = {});

/// When a reference solution is good enough. A share is of F, or of the energy if that is less.
struct Goal {
  double gap = HUGE_VAL;    ///< Its error should be below this,
  double share = 0;         ///< and below this share,
  double finest_share = 0;  ///< but need not be below this one.

  double ample_unknowns = 0;  ///< Past so many, the least share will do.
  double least_share = 0;
  double most_unknowns = 0;
};

/// Adaptive elements of a kind that suits the problem, with F* as they find it.
[[nodiscard]] Fit reference_solution(const PosedProblem& problem, const Goal& goal,
                                     const Monitor& monitor);

}  // namespace ritzkit::dirichlet
