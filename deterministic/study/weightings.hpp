#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <vector>

/// Weighted residuals in a report.
namespace ritzkit::dirichlet {

[[nodiscard]] Derivation weighted_derivation(const PosedProblem& problem, const Series& series);

/// The residual, the trial function and the weights of a row that is worked by hand.
[[nodiscard]] std::vector<Math> weighted_setting(const PosedProblem& problem, const Row& row);

/// The column of residuals, and a table that compares several weightings by their errors.
void present_weightings(const PosedProblem& problem, const Comparison& comparison,
                        Section& section);

/// On an interval, the errors and the residuals of the weightings side by side.
void add_weighting_figure(const PosedProblem& problem, const Comparison& comparison,
                          Section& section);

}  // namespace ritzkit::dirichlet
