#include <ritzkit/common/report/drawing/alt_text.hpp>
#include <ritzkit/common/report/drawing/contour.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::drawing {
namespace {

/// Of the curves or names of one panel; a listener loses the thread after these.
constexpr std::size_t most_described = 6;

/// A change of less than this share of a curve's size is not seen.
constexpr double unseen_share = 1e-3;

/// With the digits that tell it from others within this `span`, and at least three. It is 0 if it
/// cannot be told from 0 there.
std::string spoken(double x, double span = 0) {
  if (std::abs(x) <= unseen_share * unseen_share * span) return "0";
  const double needed = span > 0 ? 2 + std::ceil(std::log10(std::abs(x) / span)) : 0;
  return fmt::format("{:.{}g}", x, static_cast<int>(std::clamp(needed, 3.0, 10.0)));
}

Path visible_points(const Curve& curve, const Panel& panel) {
  Path points;
  for (const Path& path : paths_of(curve.x, curve.y)) {
    for (const Point& p : path) {
      const bool falls_to_zero = p.y == 0 && curve.style == Curve::Style::marked;
      const bool hidden =
          (panel.x.logarithmic && p.x <= 0) || (panel.y.logarithmic && p.y <= 0 && !falls_to_zero);
      if (!hidden) points.push_back({p.x, panel.y.negated ? -p.y : p.y});
    }
  }
  return points;
}

/// "falls from 3 to 0.01", "peaks at 0.25 where x is 0.5"
std::string course(const Path& points, const Panel& panel) {
  const auto [low, high] = std::ranges::minmax(points, {}, &Point::y);
  const auto [left, right] = std::ranges::minmax(points, {}, &Point::x);
  const double size = std::max(std::abs(low.y), std::abs(high.y));
  const double seen = panel.y.range ? panel.y.range->to - panel.y.range->from : high.y - low.y;
  const double span = panel.y.logarithmic ? 0 : std::max(seen, unseen_share * unseen_share * size);
  const auto value = [&](Point p) { return spoken(p.y, span); };
  const auto place = [&](Point p) {
    const double reach = panel.x.logarithmic ? 0 : right.x - left.x;
    return fmt::format("where {} is {}", panel.x.label, spoken(p.x, reach));
  };
  if (points.size() == 1) return fmt::format("is one point, {} {}", value(low), place(low));
  if (left.x == right.x) return "is a vertical line " + place(left);
  if (value(low) == value(high)) return "stays at " + value(low);
  if (!std::ranges::is_sorted(points, {}, &Point::x)) {
    return fmt::format("lies between {} and {}", value(low), value(high));
  }
  const double unseen = unseen_share * (high.y - low.y);
  const bool peak = high.y > std::max(left.y, right.y) + unseen;
  const bool dip = low.y < std::min(left.y, right.y) - unseen;
  if (peak && dip) return fmt::format("swings between {} and {}", value(low), value(high));
  if (peak) return fmt::format("peaks at {} {}", value(high), place(high));
  if (dip) return fmt::format("dips to {} {}", value(low), place(low));
  return fmt::format("{} from {} to {}", right.y < left.y ? "falls" : "rises", value(left),
                     value(right));
}

/// "(0.5, 1)": the place of the field's value (i, j).
std::string place_in(const Field& field, Index i, Index j) {
  const auto along = [](Range range, Index k, Index count) {
    const double share = static_cast<double>(k) / std::max<double>(1, count - 1.0);
    return spoken(std::lerp(range.from, range.to, share), range.to - range.from);
  };
  return fmt::format("({}, {})", along(field.x, i, field.values.rows()),
                     along(field.y, j, field.values.cols()));
}

std::string field_text(const Field& field, const Panel& panel) {
  const auto finite = field.values.isFinite();
  if (!finite.any()) return "An empty map.";
  const double size = finite.select(field.values.abs(), 0).maxCoeff();
  Index i = 0, j = 0;
  const double least = finite.select(field.values, HUGE_VAL).minCoeff(&i, &j);
  const std::string least_at = place_in(field, i, j);
  const double most = finite.select(field.values, -HUGE_VAL).maxCoeff(&i, &j);
  return fmt::format("Colour map of {} over {} and {}: least, {}, at {}; greatest, {}, at {}.",
                     field.label.empty() ? "the values" : field.label, panel.x.label, panel.y.label,
                     spoken(least, size), least_at, spoken(most, size), place_in(field, i, j));
}

std::string contours_text(const Field& field) {
  const auto finite = field.values.isFinite();
  if (!finite.any()) return "no contours of " + field.label;
  Index i = 0, j = 0;
  finite.select(field.values, -HUGE_VAL).maxCoeff(&i, &j);
  return fmt::format("contours of {}, highest at {}", field.label, place_in(field, i, j));
}

/// Of a curve that is no graph over x, such as a path among contours.
std::string ends_of(const Path& points) {
  return fmt::format("from ({}, {}) to ({}, {})", spoken(points.front().x),
                     spoken(points.front().y), spoken(points.back().x), spoken(points.back().y));
}

std::string listed(std::vector<std::string> items, std::string_view separator) {
  if (items.size() > most_described) {
    const std::size_t more = items.size() - most_described;
    items.resize(most_described);
    items.push_back(fmt::format("and {} more", more));
  }
  return fmt::format("{}", fmt::join(items, separator));
}

bool has_style(const Panel& panel, Curve::Style style) {
  return std::ranges::find(panel.curves, style, &Curve::style) != panel.curves.end();
}

/// Where each named row has the first of its markers.
std::string rows_text(const Panel& panel) {
  std::vector<std::string> rows = panel.y.names;
  const auto markers = std::ranges::find(panel.curves, Curve::Style::points, &Curve::style);
  if (markers != panel.curves.end() && markers->x.size() == std::ssize(rows)) {
    for (Index i = 0; std::string & row : rows) {
      const double x = markers->x(i++);
      if (std::isfinite(x)) row += " at " + spoken(x);
    }
  }
  return fmt::format("Markers in rows, along {}: {}.", panel.x.label, listed(rows, "; "));
}

std::string kind_of_plot(const Panel& panel) {
  if (panel.fill) return field_text(*panel.fill, panel);
  if (!panel.y.names.empty()) return rows_text(panel);
  std::string text = fmt::format("Plot of {} over {}", panel.y.label, panel.x.label);
  if (!panel.contours.empty()) {
    text = fmt::format("Contour lines over {} and {}", panel.x.label, panel.y.label);
  } else if (has_style(panel, Curve::Style::mesh) && panel.true_shape) {
    text = "The edges of the cells of a mesh that fills the domain";
  }
  if (panel.x.logarithmic && panel.y.logarithmic) return text + ", on logarithmic axes.";
  return text + (panel.x.logarithmic || panel.y.logarithmic ? ", one axis logarithmic." : ".");
}

}  // namespace

std::string alt_text(const Panel& panel) {
  std::vector<std::string> seen;
  for (const Contours& contours : panel.contours) {
    if (!contours.field.label.empty()) seen.push_back(contours_text(contours.field));
  }
  const bool graph = panel.y.names.empty() && panel.contours.empty() && !panel.true_shape;
  for (const Curve& curve : panel.curves) {
    const Path points = visible_points(curve, panel);
    const bool alone = graph && panel.curves.size() == 1;
    if (points.empty() || (curve.label.empty() && !alone)) continue;
    const std::string name = curve.label.empty() ? "the curve" : curve.label;
    if (graph) {
      seen.push_back(name + " " + course(points, panel));
    } else {
      const bool is_path = curve.style == Curve::Style::marked;
      seen.push_back(is_path ? name + " leads " + ends_of(points) : name);
    }
  }
  std::string text = (panel.title.empty() ? "" : panel.title + ". ") + kind_of_plot(panel);
  if (!seen.empty()) text += " Shown: " + listed(seen, "; ") + ".";
  return text;
}

}  // namespace ritzkit::drawing
