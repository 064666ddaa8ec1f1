#pragma once

#include <ritzkit/stochastic/peaks/profile.hpp>
#include <ritzkit/stochastic/peaks/starts.hpp>

namespace ritzkit::bayes {

struct Scan {
  Candidates dips;  ///< The points that are lower than both neighbours.
  Array ranks;  ///< For each, its energy, raised by ln of how much narrower than the best it is.
  double unresolved = 0;  ///< The prior's probability where the points were too few to tell.
};

/// The profile along one axis through `x`, from the given values of that coordinate. Where it
/// zigzags from point to point it varies faster than they can follow, as it does with a frequency.
/// Such cells are halved until it no longer does, or there are `most_points`.
[[nodiscard]] Scan scan_axis(Profile& profile, const Starts& starts, const Vector& x, int axis,
                             std::vector<double> values, Index most_points);

}  // namespace ritzkit::bayes
