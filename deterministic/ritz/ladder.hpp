#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/deterministic/fit.hpp>
#include <ritzkit/deterministic/ritz/system.hpp>

#include <memory>
#include <vector>

namespace ritzkit::dirichlet {

/// A series of solves on the leading functions of one basis.
struct Ascent {
  Principle principle = Principle::ritz;
  std::shared_ptr<const TrialSpace> space;    ///< The one that is solved on.
  std::shared_ptr<const TrialSpace> written;  ///< Its first functions as the user knows them.
  std::vector<int> levels;                    ///< One for each row.

  /// Where no exact solution is known, gaps are measured from one of these, if either is given.
  std::optional<int> reference;  ///< The solution at this level, and what is left beyond it.
  std::optional<Minimum> minimum;
  SolverOptions solver;
};

/// The richest solution of a climb, from which it estimates F*.
struct Richest {
  std::shared_ptr<const RitzPotential> solution;
  int degree = 0;
  Assessment worth;
  double left = 0;   ///< Its own gap, by extrapolation.
  double doubt = 0;  ///< The error of quadrature in its F.
};

struct Climbed {
  Fit fit;
  double relative_gap = 0;  ///< Of the last row, to the size of F or of the energy.
  std::optional<Richest> richest;
};

/// Climbs the levels, on finer and finer quadrature rules until the next rule confirms each F.
/// Each row gets its F from that next rule, its gap and its condition number, and a small one its
/// system and coefficients. Throws SolveError.
[[nodiscard]] Climbed ascend(const PosedProblem& problem, const Ascent& ascent,
                             const Series& series, const Monitor& monitor);

constexpr Index most_shown = 12;  ///< Unknowns of a system that is written out.

/// Adds a small system's matrix and right-hand side to the row.
void write_out(const RitzSystem& system, Row& row);

}  // namespace ritzkit::dirichlet
