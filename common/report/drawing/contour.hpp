#pragma once

#include <ritzkit/common/report/drawing/figure.hpp>

#include <vector>

/// The geometry of contour plots. They are drawn as polygons, which stay sharp at any size.
namespace ritzkit::drawing {

struct Point {
  double x = 0, y = 0;
  auto operator<=>(const Point&) const = default;
};

/// Points joined by straight lines. A loop ends on its first point.
using Path = std::vector<Point>;

/// The runs of a curve between the points where the pen is lifted.
[[nodiscard]] std::vector<Path> paths_of(const Array& x, const Array& y);

/// The pieces joined end to end, in either direction, where their ends are within `tolerance`.
[[nodiscard]] std::vector<Path> joined(std::vector<Path> pieces, double tolerance);

/// The fewest of the points that stay within `tolerance` of the path, measured along each axis
/// in its own units.
[[nodiscard]] Path simplified(const Path& path, Point tolerance);

[[nodiscard]] std::vector<Path> level_lines(const Field& field, double level);

/// A loop, and the band of values just inside it: band k lies between levels k and k + 1.
struct Patch {
  Path loop;
  int band = 0;
};

/// Filled contours, largest first. Contours never cross, so painting them in this order leaves
/// each point with the colour of its band. Band −1 is a gap in the field. Values beyond the first
/// or last level count to the nearest band.
[[nodiscard]] std::vector<Patch> patches(const Field& field, const std::vector<double>& levels);

/// The field carried a few points past the edge of its domain, so that colour reaches that edge.
[[nodiscard]] Field extended(Field field);

/// Polygons that cover all of the frame outside a domain: its surroundings and its holes.
/// Nothing unless the pieces of `outline` join into one loop with any others inside it.
[[nodiscard]] std::vector<Path> cover_outside(const std::vector<Path>& outline, Range x, Range y);

}  // namespace ritzkit::drawing
