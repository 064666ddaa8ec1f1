#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/problem/methods.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <optional>
#include <vector>

/// Beams and plates: the problems whose functional has second derivatives. Their trial functions
/// need a continuous slope, which global bases and Hermite elements have.
namespace ritzkit::dirichlet::bending {

/// Throws InputError if the problem is of a kind that is not solved, or has no unique solution.
void check(const PosedProblem& problem);

/// Whether it is Ritz or Fem. The functions below take no other.
[[nodiscard]] bool serves(const Method& method);

/// Throws InputError if the method does not suit the problem or is past a limit.
void check(const PosedProblem& problem, const Method& method);

/// Ritz, or on a beam whose data have breaks, elements between those; none where only the reference
/// will do.
[[nodiscard]] std::vector<Method> first_choice(const PosedProblem& problem);

/// Each row's trial function is a Deflection. Without an exact solution, the gaps wait for F*.
[[nodiscard]] std::vector<Fit> fit(const PosedProblem& problem, const Method& method,
                                   const Monitor& monitor = {});

/// F*, sharp enough to give the gaps of these fits. On a box it comes from adaptive elements of
/// high degree, and elsewhere from a large global basis, unless a fit is that already. If the
/// methods were not `named`, it may have to be the answer.
[[nodiscard]] std::optional<Fit> reference_solution(const PosedProblem& problem,
                                                    const std::vector<Fit>& fits, bool named,
                                                    const Monitor& monitor = {});

}  // namespace ritzkit::dirichlet::bending
