#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>

namespace ritzkit::bayes {

/// The shape k of the generalised Pareto distribution that fits the largest of the values, by
/// Zhang and Stephens' estimate. Moments of order 1/k and above do not exist. Infinite if four
/// values or fewer make up the tail.
[[nodiscard]] double pareto_shape(Array values);

/// The k above which the mean of so many values is unreliable (Vehtari et al.).
[[nodiscard]] double pareto_limit(Index count);

}  // namespace ritzkit::bayes
