#pragma once

#include <ritzkit/stochastic/density/density.hpp>

namespace ritzkit::bayes {

/// Sets `mean`, `sd` and `quantiles` (5%, 50%, 95%) in `details`, by name, for the parameters in
/// the user's coordinates and for the derived quantities. A moment is nothing if it does not
/// exist, or owes too much to a tail for the points at hand.
void add_statistics(const Density& density, const Vector& actions, Value& details);

/// Whether the quantity divides by something that is zero where the density has mass.
[[nodiscard]] bool has_pole(const Density& density, const Vector& actions, const Formula& quantity);

/// Sets `mean` for a point mass at the free coordinates `u`.
void add_point(const Model& model, const Vector& u, const Vector& actions, Value& details);

/// The shape k of the generalised Pareto distribution that fits the largest of the values, by
/// Zhang and Stephens' estimate. Moments of order 1/k and above do not exist. Infinite if four
/// values or fewer make up the tail.
[[nodiscard]] double pareto_shape(Array values);

/// The k above which the mean of so many values is unreliable (Vehtari et al.).
[[nodiscard]] double pareto_limit(Index count);

}  // namespace ritzkit::bayes
