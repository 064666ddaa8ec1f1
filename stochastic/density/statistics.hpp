#pragma once

#include <ritzkit/stochastic/density/density.hpp>

namespace ritzkit::bayes {

/// What a density says of one quantity. A moment is nothing if it does not exist, or owes too much
/// to a tail for the points at hand.
struct Estimate {
  std::string name;
  std::optional<double> mean, sd;
  std::vector<double> quantiles;  ///< 5%, 50% and 95%; none for a point mass.

  /// Its place among the results; none for an auxiliary coordinate.
  std::optional<int> place;

  /// Leaves so many of the first two moments.
  void keep_moments(int count) {
    if (count < 2) sd.reset();
    if (count < 1) mean.reset();
  }
};

/// Of the coordinates in their own terms, and then of the derived quantities.
using Estimates = std::vector<Estimate>;

[[nodiscard]] Estimates estimates_of(const Density& density, const Vector& actions);

/// Of any quantity, from its values at the points of a cloud. It has no name.
[[nodiscard]] Estimate estimate_of(const Cloud& cloud, const Array& values);

/// Of a point mass at the free coordinates `u`.
[[nodiscard]] Estimates estimates_at(const Model& model, const Vector& u, const Vector& actions);

/// Of the user's parameters, in the order of their declarations.
struct Moments {
  Vector mean;
  Matrix covariance;
};
[[nodiscard]] Moments moments_of(const Density& density);
[[nodiscard]] Matrix correlations_of(const Density& density);

/// Sets `mean`, `sd` and `quantiles` in a record for output, each by the quantities' names.
void show(const Estimates& estimates, Value& record);

/// Whether the quantity divides by something that is zero where the density has mass.
[[nodiscard]] bool has_pole(const Density& density, const Vector& actions, const Formula& quantity);

}  // namespace ritzkit::bayes
