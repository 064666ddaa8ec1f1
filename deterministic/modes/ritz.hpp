#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/problem/methods.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

namespace ritzkit::dirichlet {

/// Rayleigh and Ritz's method for an eigenvalue problem of second order: one series, whose rows
/// hold their modes. The true eigenvalues are estimated on Legendre's basis, whatever the method's
/// own.
[[nodiscard]] Fit fit_modes(const PosedProblem& problem, const Ritz& method,
                            const Monitor& monitor = {});

}  // namespace ritzkit::dirichlet
