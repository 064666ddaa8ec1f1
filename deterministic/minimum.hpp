#pragma once

#include <ritzkit/deterministic/fem/fem.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>

#include <optional>
#include <vector>

/// One F* for the whole run, and every gap from that.
namespace ritzkit::dirichlet {

/// The best that the fits know of F*. Its doubt is infinite if they know nothing.
[[nodiscard]] Minimum best_minimum(const PosedProblem& problem, const std::vector<Fit>& fits);

/// The sharper of two, with more doubt if they contradict each other.
[[nodiscard]] Minimum combined(const Minimum& a, const Minimum& b);

/// Whether a row is as good as an answer should be that Ritzkit chooses by itself.
[[nodiscard]] bool is_good(const Row& row, const Minimum& minimum);

/// Whether it takes a reference solution to give the gaps of methods that the user has named.
[[nodiscard]] bool needs_check(const PosedProblem& problem, const std::vector<Fit>& fits,
                               const Minimum& minimum);

/// What a reference solution has to reach. Without `named` methods it may have to be the answer.
[[nodiscard]] Goal reference_goal(const PosedProblem& problem, const std::vector<Fit>& fits,
                                  bool named);

/// Gives each row the gap that F* implies, or its own estimate where that is finer and borne out,
/// or else none. A bound that F* contradicts is withdrawn.
[[nodiscard]] std::vector<Fit> with_gaps(const PosedProblem& problem, std::vector<Fit> fits,
                                         const Minimum& minimum);

}  // namespace ritzkit::dirichlet
