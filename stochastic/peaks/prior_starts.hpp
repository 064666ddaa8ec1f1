#pragma once

#include <ritzkit/stochastic/peaks/starts.hpp>

namespace ritzkit::bayes {

/// Starts for a model with a forward problem, which may have no solution at the origin, at the
/// prior's centre, or at most of its draws. All elements of a vector move together at first, since
/// one wrong element is enough to leave no solution.
class PriorStarts {
 public:
  /// The arguments must outlive it.
  PriorStarts(const Model& model, const Energy& energy);

  /// The lowest of some quantiles of the priors, and of some orders of magnitude.
  [[nodiscard]] const Vector& best() const { return best_; }

  /// The lowest of so many draws of the priors. One at which the energy is absurd or infinite is
  /// moved towards the `best` start.
  [[nodiscard]] Vector draw(Index among);

  /// Without a prior, the values are of the order of 1.
  [[nodiscard]] double quantile(Index coordinate, double level) const;

 private:
  [[nodiscard]] Points common_values() const;

  const Model& model_;
  const Energy& energy_;
  std::vector<PriorTable> tables_;
  Vector best_;
  double best_energy_ = infinity;
  std::mt19937_64 random_;
};

}  // namespace ritzkit::bayes
