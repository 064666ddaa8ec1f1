#pragma once

#include <ritzkit/common/report/drawing/contour.hpp>

namespace ritzkit::drawing {

/// Adds a triangle with a negative `slope`, or the simplest fraction near it, to a panel with
/// logarithmic axes whose data span `x` and `y`. It goes under the `end` of the curve with this
/// index, or over it if another curve is in the way.
void add_reference_slope(Panel& panel, std::size_t curve, Point end, double slope, Range x,
                         Range y);

}  // namespace ritzkit::drawing
