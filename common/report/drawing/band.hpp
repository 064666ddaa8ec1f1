#pragma once

#include <ritzkit/common/report/drawing/figure.hpp>

namespace ritzkit {

/// The area between two curves, as the way round it.
[[nodiscard]] inline Curve band(std::string label, const Array& x, const Array& low,
                                const Array& high) {
  Curve curve{std::move(label), Array(2 * x.size()), Array(2 * x.size()), Curve::Style::band};
  curve.x << x, x.reverse();
  curve.y << low, high.reverse();
  return curve;
}

}  // namespace ritzkit
