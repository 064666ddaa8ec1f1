#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/common/study/as_typed.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <string>
#include <vector>

/// Small systems written out in full, as they are solved by hand.
namespace ritzkit::dirichlet {

/// Adds the largest system of a series that is small enough to follow, if there is one.
void add_worked(const PosedProblem& problem, const AsTyped& typed, const Series& series,
                Section& section);

/// φ = Φ₀ + Σ AᵢΦᵢ with n terms.
[[nodiscard]] Math trial_sum(const PosedProblem& problem, Index n);

/// A line for Φ₀ and for each Φᵢ.
[[nodiscard]] std::vector<Math> basis_lines(const Formula& lift,
                                            const std::vector<Formula>& functions);

/// A list of fractions or numbers as text. A number below this share of the largest is shown as 0.
[[nodiscard]] std::vector<std::string> entries(const Value& list, double round_off = 1e-14);

}  // namespace ritzkit::dirichlet
