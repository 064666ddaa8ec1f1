#include <ritzkit/common/report/drawing/slope.hpp>

#include <fmt/format.h>

#include <cmath>

namespace ritzkit::drawing {
namespace {

/// Rounds the slope to a whole number, to thirds or to halves if one is near, and spells it.
std::string round_slope(double& slope) {
  for (const int denominator : {1, 3, 2}) {
    const double numerator = std::round(-slope * denominator);
    if (std::abs(numerator / denominator + slope) > -0.08 * slope) continue;
    slope = -numerator / denominator;
    return fmt::format("−{}", numerator) + (denominator > 1 ? fmt::format("/{}", denominator) : "");
  }
  return fmt::format("−{:.1f}", -slope);
}

/// Whether the curve, drawn on logarithmic axes, passes through the box.
bool enters(const Curve& curve, Range x, Range y) {
  for (Index i = 1; i < curve.x.size(); ++i) {
    for (const double t : {0.0, 0.25, 0.5, 0.75, 1.0}) {
      const double u = curve.x[i - 1] * std::pow(curve.x[i] / curve.x[i - 1], t);
      const double v = curve.y[i - 1] * std::pow(curve.y[i] / curve.y[i - 1], t);
      if (x.from < u && u < x.to && y.from < v && v < y.to) return true;
    }
  }
  return false;
}

}  // namespace

void add_reference_slope(Panel& panel, std::size_t curve, Point end, double slope, Range x,
                         Range y) {
  const std::string label = round_slope(slope);
  const double run = std::pow(x.to / x.from, 0.12), rise = std::pow(run, -slope);
  const double clearance = std::pow(y.to / y.from, 0.04);
  const double right = end.x / std::pow(run, 0.2), left = right / run;
  double bottom = end.y / clearance;

  bool taken = false;
  for (std::size_t i = 0; i < panel.curves.size(); ++i) {
    taken = taken || (i != curve && enters(panel.curves[i], {left / run, right},
                                           {bottom / clearance, bottom * rise}));
  }
  if (taken) bottom = end.y * clearance * std::pow(rise, 0.2);
  const double top = bottom * rise;
  const Point corner = taken ? Point{right, top} : Point{left, bottom};
  panel.curves.push_back({.x = Eigen::Array4d(left, corner.x, right, left),
                          .y = Eigen::Array4d(top, corner.y, bottom, top),
                          .style = Curve::Style::guide});
  panel.marks.push_back({label, corner.x, taken ? top * clearance : std::sqrt(top * bottom)});
}

}  // namespace ritzkit::drawing
