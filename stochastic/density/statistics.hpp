#pragma once

#include <ritzkit/stochastic/density/density.hpp>

namespace ritzkit::bayes {

/// Sets `mean`, `sd` and `quantiles` (5%, 50%, 95%) in `details`, by name, for the parameters in
/// the user's coordinates and for the derived quantities. A moment that does not exist is nothing.
void add_statistics(const Density& density, const Vector& actions, Value& details);

/// Sets `mean` for a point mass at the free coordinates `u`.
void add_point(const Model& model, const Vector& u, const Vector& actions, Value& details);

/// The shape k of the generalised Pareto distribution that fits the largest of the values, by
/// Zhang and Stephens' estimate. Moments of order 1/k and above do not exist.
[[nodiscard]] double pareto_shape(Array values);

}  // namespace ritzkit::bayes
