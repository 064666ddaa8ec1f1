#pragma once

#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <vector>

namespace ritzkit::dirichlet {

/// The converged row of least error.
struct Verdict {
  std::size_t fit = 0, row = 0;
  std::optional<double> error;  ///< How far its F may be from F*.
  bool trustworthy = false;
};

/// The row is trustworthy if its F is within 0.1% of F*, and its values agree with those of another
/// solution. Where the gaps hardly see a part of the domain, the solution `truth` chooses the row
/// and checks its values.
[[nodiscard]] std::optional<Verdict> judge(const PosedProblem& problem,
                                           const std::vector<Fit>& fits, const Minimum& minimum,
                                           const TrialFunction* truth = nullptr);

/// Sets the summary: that row, and the tightest sure bounds on F*. Without `named` methods it
/// is the answer, so an output of unknown error is left out, and it must be trustworthy.
void summarise(const std::optional<Verdict>& verdict, bool named, Comparison& comparison);

}  // namespace ritzkit::dirichlet
