#pragma once

#include <ritzkit/common/report/drawing/figure.hpp>

#include <string>
#include <vector>

namespace ritzkit::drawing {

/// A gnuplot script that needs no other file, and draws the figure as NAME.svg, NAME.pdf or
/// NAME.png in the current folder. One panel is 8.4 cm wide, and several are twice that,
/// unless the figure has a width.
[[nodiscard]] std::string to_gnuplot(const Figure& figure, const std::vector<std::string>& formats);

/// All that the figure shows, one point a line: panel, curve, x, y and a field's value.
[[nodiscard]] std::string to_csv(const Figure& figure);

}  // namespace ritzkit::drawing
