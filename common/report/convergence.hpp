#pragma once

#include <ritzkit/common/report/results.hpp>

#include <optional>
#include <vector>

/// The figures that every side has, because they need only the core of its rows.
namespace ritzkit {

/// The gap against unknowns and against time, F on its way to the minimum, and F by iteration, at
/// each shown value of a sweep; then F over the sweep. One with nothing to show is left out.
[[nodiscard]] std::vector<Figure> convergence_figures(const Section& section,
                                                      const std::optional<Sweep>& sweep);

/// The gap against unknowns, one panel a section, on one scale. It has no panels unless there are
/// several sections and each has a curve to show.
[[nodiscard]] Figure side_by_side(const Results& results);

}  // namespace ritzkit
