#pragma once

#include <ritzkit/deterministic/problem/modes.hpp>

#include <vector>

/// Each eigenvalue of a row against the true one. The gap judges only their sum, in which a high
/// eigenvalue would drown the error of a low one.
namespace ritzkit::dirichlet {

/// Of an eigenvalue, by which it may miss in a trustworthy row. Ritzkit aims at a tenth of that.
inline constexpr double promised_eigenvalue_share = 1e-5;

/// Whether the row has all the eigenvalues, and each is shown to be that accurate.
[[nodiscard]] bool has_accurate_eigenvalues(const PosedProblem& problem, const Row& row,
                                            const Audit& audit, const Minimum& minimum);

/// An upper bound that lies below an estimate of its eigenvalue shows that the estimate has missed
/// a mode. Nothing is known of the true eigenvalues then.
void withdraw_if_undercut(const std::vector<Fit>& fits, Minimum& minimum);

/// Gives each row the details `eigenvalues` and `eigenvalue_errors`. An error is λ − λ* within a
/// factor of 2, or null.
void add_eigenvalues(const Minimum& minimum, Fit& fit);

/// Adds the best row's `eigenvalues` to the summary, with `eigenvalue_errors` for how far each may
/// be from the true one, and `temple_interval`, which holds the first.
void summarise_eigenvalues(const Minimum& minimum, Comparison& comparison);

}  // namespace ritzkit::dirichlet
