#pragma once

#include <ritzkit/common/report/drawing/contour.hpp>
#include <ritzkit/common/report/drawing/layout.hpp>

#include <string>

namespace ritzkit::drawing {

/// The two parts of a gnuplot script: the data are read once, and the commands run per format.
struct Script {
  std::string data;
  std::string commands;
  int blocks = 0;  ///< Of data, so far.
};

/// Where a panel is on the page, in points from the top left.
struct Placement {
  Point page;  ///< Its size.
  Point corner;
  double width = 0;
};

/// A string in which gnuplot finds no escape, command or macro.
[[nodiscard]] std::string string_literal(std::string_view text);

/// Adds one panel to the script, whose head defines the functions `y_at` and `differ`.
void plot(Script& script, const Panel& panel, const Layout& layout, const Placement& placement);

}  // namespace ritzkit::drawing
