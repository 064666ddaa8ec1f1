#pragma once

#include <ritzkit/common/variational/row.hpp>
#include <ritzkit/deterministic/problem/methods.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <vector>

/// Where only fluxes are given, F does not see a constant, and the solution is the one of mean
/// zero. A built-in basis starts with a constant, whose coefficient sees to that. The user's need
/// not.
namespace ritzkit::dirichlet {

/// Each function less its mean over the domain. A constant stays, and is given no weight.
[[nodiscard]] std::vector<Formula> centred(const PosedProblem& problem,
                                           const std::vector<Formula>& functions);

/// Takes the mean from the solution of a trial formula.
void centre_trial_formula(const PosedProblem& problem, const Ritz& method, Series& series);

}  // namespace ritzkit::dirichlet
