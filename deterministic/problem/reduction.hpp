#pragma once

#include <ritzkit/deterministic/problem/problem.hpp>

/// Between a functional and the keys k, c, f of the Dirichlet integral.
namespace ritzkit::dirichlet {

/// Looks at the problem's `functional`. If that is the Dirichlet integral plus a constant, it is
/// replaced by k, c, f, the natural conditions, the loads and the offset, which every fast path
/// works on. A factor in front stays in those, so F is the same number for every φ.
///
/// Before that, a quotient of quadratic forms becomes an `eigenproblem`: its numerator stays as the
/// functional, and its denominator is the density or the mass.
void reduce(PosedProblem& problem);

/// What the methods minimise: the problem's `functional`, or else its Dirichlet integral without
/// the offset.
[[nodiscard]] Functional as_functional(const PosedProblem& problem);

/// M of an eigenvalue problem, of the same order as F.
[[nodiscard]] Functional mass_functional(const PosedProblem& problem);

/// The minimum of another functional, on the same domain and with the same essential conditions.
[[nodiscard]] PosedProblem with_functional(PosedProblem problem, Functional functional);

/// An eigenvalue problem as the minimum of F / M, which is how a trial formula takes it.
[[nodiscard]] PosedProblem as_quotient(const PosedProblem& problem);

/// The problem of F − λM, whose equation and natural conditions a mode meets.
[[nodiscard]] PosedProblem at_eigenvalue(const PosedProblem& problem, double eigenvalue);

}  // namespace ritzkit::dirichlet
