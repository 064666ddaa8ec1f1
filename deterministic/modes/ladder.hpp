#pragma once

#include <ritzkit/deterministic/problem/modes.hpp>
#include <ritzkit/deterministic/ritz/ladder.hpp>

namespace ritzkit::dirichlet {

/// The modes on each level of a plan, on finer and finer quadrature rules until the next rule
/// confirms their eigenvalues. Those of a row are Rayleigh's quotients by that next rule.
///
/// The fit's minimum is the plan's, or else it comes from the modes on the plan's reference level,
/// or else from the last row. Those modes, of this `degree`, are checked by their residuals, and
/// the problem for a mode that they cannot show. Throws SolveError.
[[nodiscard]] Fit solve_modes(const PosedProblem& problem, const ModeConventions& conventions,
                              const LadderPlan& plan, int degree, const Series& series,
                              const Monitor& monitor);

}  // namespace ritzkit::dirichlet
