#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/ritz/solution.hpp>
#include <ritzkit/deterministic/ritz/system.hpp>

#include <memory>
#include <vector>

namespace ritzkit::dirichlet {

/// A series of solves on the leading functions of one basis.
struct LadderPlan {
  Principle principle = Principle::ritz;
  std::shared_ptr<const TrialSpace> space;    ///< The one that is solved on.
  std::shared_ptr<const TrialSpace> written;  ///< Its first functions as the user knows them.
  std::vector<int> levels;                    ///< One for each row.

  /// Where no exact solution is known, gaps are measured from one of these, if either is given.
  std::optional<int> reference;  ///< The solution at this level, and what is left beyond it.
  std::optional<Minimum> minimum;
  SolverOptions solver;
};

/// The solution on the largest basis of a ladder, from which F* is estimated.
struct FinestSolution {
  std::shared_ptr<const RitzPotential> potential;
  int degree = 0;
  Assessment assessment;
  double gap = 0;               ///< By extrapolation.
  double quadrature_error = 0;  ///< In its F.
  bool slowing = true;          ///< The falls of F shrink, as the extrapolation supposes.
};

struct LadderResult {
  Fit fit;
  double relative_gap = 0;  ///< Of the last row, to the size of F or of the energy.
  std::optional<FinestSolution> finest;
};

/// Climbs the levels, on finer and finer quadrature rules until the next rule confirms each F.
/// Each row gets its F from that next rule, its gap and its condition number, and a small one its
/// system and coefficients. Throws SolveError and NoMinimum.
[[nodiscard]] LadderResult solve_ladder(const PosedProblem& problem, const LadderPlan& plan,
                                        const Series& series, const Monitor& monitor);

constexpr Index most_shown = 12;  ///< Unknowns of a system that is written out.

/// Adds their systems in fractions to the small rows of a ladder, where the data allow.
void work_out_rows(const PosedProblem& problem, Series& series);

/// With 0 for the entries that are round-off beside the diagonal.
[[nodiscard]] Matrix without_round_off(const Matrix& matrix);
[[nodiscard]] Value rows_of(const Matrix& matrix);

/// Adds a small system's matrix and right-hand side to the row, if the problem's F is quadratic.
void write_out(const PosedProblem& problem, const RitzSystem& system, Row& row);

}  // namespace ritzkit::dirichlet
