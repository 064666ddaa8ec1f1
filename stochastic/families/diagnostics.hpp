#pragma once

#include <ritzkit/stochastic/density/statistics.hpp>
#include <ritzkit/stochastic/reference/collapsed.hpp>

#include <any>
#include <optional>

namespace ritzkit::bayes {

/// What the weights p / q at draws of q look like.
struct WeightCheck {
  double khat = 0;             ///< The Pareto shape of their tail.
  double effective_share = 0;  ///< Of the draws.
};

/// What Markov chains say of themselves, each for the worst parameter.
struct ChainCheck {
  double rhat = 1;
  double ess = 0;
  Index divergences = 0;
  double standard_error = 0;  ///< Of a mean or an sd, in units of the sd.
  bool passed = false;        ///< These checks, and those against the energy itself.
};

/// The share of the prior's mass on which a forward problem has no solution.
struct UnsolvableShare {
  double share = 0;
  double error = 0;  ///< Two standard errors.
};

/// A row's results on this side, on which all decisions rest. `Row::details` shows them.
struct Diagnostics {
  Estimates estimates;
  Vector actions;  ///< In the user's coordinates.
  std::optional<WeightCheck> weights;

  /// The most that the weights move a mean, or half of what they change an sd, in units of that sd.
  std::optional<double> shift;
  std::optional<ChainCheck> chains;

  std::optional<Evidence> evidence;        ///< What the row's own draws say of ln Z.
  std::optional<double> functional_error;  ///< If it is set, the row may get the gap F + ln Z.
  bool has_own_gap = false;                ///< One that is far more precise than F and ln Z are.

  /// In the row that the summary is of: the estimates without the moments that the posterior lacks.
  Estimates summary;
  UnsolvableShare unsolvable;  ///< Also in that row alone.
};

[[nodiscard]] inline Diagnostics& diagnostics(Row& row) {
  if (!row.diagnostics.has_value()) row.diagnostics = Diagnostics{};
  return std::any_cast<Diagnostics&>(row.diagnostics);
}

/// Of a row that a method has finished.
[[nodiscard]] inline const Diagnostics& diagnostics(const Row& row) {
  return std::any_cast<const Diagnostics&>(row.diagnostics);
}

}  // namespace ritzkit::bayes
