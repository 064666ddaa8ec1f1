#pragma once

#include <ritzkit/deterministic/problem/methods.hpp>
#include <ritzkit/deterministic/ritz/ladder.hpp>

#include <vector>

/// From the options of Ritz's method to the spaces that it solves on, for a minimum or for modes.
namespace ritzkit::dirichlet {

/// The method must give its sizes or its functions. A basis that converges fast gets a `reference`.
[[nodiscard]] LadderPlan ladder_plan(const PosedProblem& problem, const Ritz& method,
                                     const Lift& lift);

/// Whether the domain is an interval with point terms or jumps of the data inside it.
[[nodiscard]] bool is_broken_interval(const PosedProblem& problem);

/// One row on such an interval: the continuous polynomials of this degree between the breaks.
[[nodiscard]] LadderPlan piecewise_plan(const PosedProblem& problem, const Lift& lift, int degree);

/// The basis on which F* is sought elsewhere.
[[nodiscard]] Ritz best_basis(const PosedProblem& problem);

/// The degrees at which a ladder without given sizes looks at its gap. Each takes about ten times
/// as long as the one before.
[[nodiscard]] std::vector<int> stages(const PosedProblem& problem);
[[nodiscard]] std::vector<int> degrees_up_to(int top);        ///< The rows of such a stage.
[[nodiscard]] double small_gap(const PosedProblem& problem);  ///< The relative gap that ends it.

/// The method's names, and no rows.
[[nodiscard]] Series empty_series(const Ritz& method);

/// Turns each row's degree p into p + 1 terms, if the method counts those.
void count_terms(const Ritz& method, Series& series);

}  // namespace ritzkit::dirichlet
