#pragma once

#include <ritzkit/common/core/error.hpp>
#include <ritzkit/common/variational/system.hpp>

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace ritzkit {

enum class Solver { newton, descent };

struct SolverOptions {
  Solver solver = Solver::newton;

  /// The most iterations; by default 200 for Newton and 20,000 for descent.
  std::optional<int> iterations;

  /// Plain fixed steps in place of the line search: A ← A − step · ∂F/∂A for descent, and this
  /// fraction of the step for Newton.
  std::optional<double> step;

  /// Converged means that Newton's decrement rᵀT⁻¹r, which is twice the fall in F still to come,
  /// is below this fraction of the size of F, or has stopped falling at F's round-off.
  double tolerance = 1e-22;

  bool keep_iterates = false;
};

struct Solution {
  Vector coefficients;
  double functional = 0;
  bool converged = false;        ///< Whether this is a minimum: stationary, and no saddle.
  std::string reason;            ///< Why it stopped short, and what to try; empty if it converged.
  int iterations = 0;            ///< Steps taken; for a quadratic F, those of its linear solver.
  std::vector<double> history;   ///< F at the start and after each step.
  std::vector<Vector> iterates;  ///< A likewise, if `keep_iterates`.
};

/// Minimises F from `start`, by Newton's method or steepest descent. With a line search F never
/// rises beyond round-off, and the iteration leaves a saddle along its negative curvature.
[[nodiscard]] Solution solve(const StationaritySystem& system, Vector start,
                             const SolverOptions& options = {}, const std::stop_token& stop = {});

}  // namespace ritzkit
