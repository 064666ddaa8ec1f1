#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/report/drawing/layout.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::drawing {
namespace {

constexpr double edge = 4;  // Left blank round a panel.
constexpr std::size_t most_legend_entries = 16;

bool has_markers(const Curve& curve) {
  return curve.style == Curve::Style::marked || curve.style == Curve::Style::points;
}

/// The range asked for, if the axis can show it, or else that of the data.
Range range_of(const Axis& axis, const Extent& data, double margin) {
  if (!axis.range || (axis.logarithmic && !(axis.range->from > 0))) return data.range(margin);
  Extent asked(axis.logarithmic);
  asked.add(axis.range->from);
  asked.add(axis.range->to);
  return asked.range(0);
}

struct Extents {
  Extent x, y;
};

Extents extents_of(const Panel& panel) {
  Extents extents{Extent(panel.x.logarithmic), Extent(panel.y.logarithmic)};
  const auto add = [&](double x, double y) {
    if (!std::isfinite(x + y) || (panel.x.logarithmic && x <= 0) ||
        (panel.y.logarithmic && y <= 0)) {
      return;
    }
    extents.x.add(x);
    extents.y.add(y);
  };
  const auto add_field = [&](const Field& field) {
    add(field.x.from, field.y.from);
    add(field.x.to, field.y.to);
  };
  for (const Curve& curve : panel.curves) {
    for (Index i = 0; i < std::min(curve.x.size(), curve.y.size()); ++i) {
      add(curve.x[i], curve.y[i]);
    }
  }
  for (const Contours& contours : panel.contours) add_field(contours.field);
  if (panel.fill) add_field(*panel.fill);
  for (const Mark& mark : panel.marks) add(mark.x, mark.y);
  return extents;
}

/// Round levels that part the values into some ten bands.
std::vector<double> levels_of(const Panel& panel) {
  Extent values;
  const auto add = [&](double value) {
    values.add(value);
    if (panel.signed_fill) values.add(-value);
  };
  if (panel.fill_range) {
    for (const double end : {panel.fill_range->from, panel.fill_range->to}) add(end);
  } else {
    for (const double value : panel.fill->values.reshaped()) add(value);
  }
  const Range range = values.range(0);
  const double step = round_step((range.to - range.from) / 16);
  const double first = std::floor(range.from / step + 0.05);  // A sliver earns no band.
  const double last = std::ceil(range.to / step - 0.05);
  std::vector<double> levels;
  for (int i = 0; first + i <= last; ++i) levels.push_back((first + i) * step);
  return levels;
}

Scale colour_scale(const Panel& panel, const std::vector<double>& levels, double height) {
  return scale({panel.fill->label}, {levels.front(), levels.back()}, height, Direction::vertical,
               0.99 * (levels[1] - levels[0]));
}

/// An axis of names, each cut to the `room`.
Scale named_scale(const Axis& axis, double room) {
  const Index count = std::ssize(axis.names);
  Scale result{.label = axis.label, .range = {place_of_name(count - 1) - 0.6, 0.6}, .named = true};
  for (Index i = 0; i < count; ++i) {
    const std::vector<std::string> lines = wrapped(axis.names[i], room, 1);
    result.ticks.push_back({place_of_name(i), lines.empty() ? " " : lines[0]});
  }
  return result;
}

/// Each name needs a line of text, and each curve of markers a lane in it.
double height_for_names(const Panel& panel) {
  const auto lanes = static_cast<double>(std::ranges::count_if(panel.curves, has_markers));
  const double each = std::max(1.2 * font_size, 0.8 * font_size * lanes);
  return std::max(each * static_cast<double>(panel.y.names.size()) + font_size, 7 * font_size);
}

/// Puts the entries in columns of `rows` each, from the left, and returns the width of it all.
double arrange(std::vector<LegendEntry>& legend, std::size_t rows) {
  double left = 0, right = 0;
  for (std::size_t i = 0; i < legend.size(); ++i) {
    if (i > 0 && i % rows == 0) left = right + font_size;
    legend[i].left = left;
    legend[i].top = i % rows * line_height;
    right = std::max(right, left + legend_sample + text_width(legend[i].shown));
  }
  return right;
}

/// In as few rows as fit, centred under the frame.
void place_legend(const Panel& panel, double width, Layout& layout) {
  std::vector<LegendEntry>& legend = layout.legend;
  const double room = width - 2 * edge;
  const auto add = [&](const std::string& label) {
    if (label.empty() || legend.size() == most_legend_entries) return;
    if (std::ranges::find(legend, label, &LegendEntry::label) != legend.end()) return;
    legend.push_back({label, wrapped(label, room - legend_sample, 1).front()});
  };
  for (const Contours& contours : panel.contours) add(contours.field.label);
  for (const Curve& curve : panel.curves) add(curve.label);
  if (legend.empty()) return;

  std::size_t rows = 1;
  while (rows < legend.size() && arrange(legend, rows) > room) ++rows;
  const double block = arrange(legend, rows);
  const double centred = layout.left + (layout.width - block) / 2;
  for (LegendEntry& entry : legend) {
    entry.left += std::max(edge, std::min(centred, width - edge - block));
    entry.top += layout.bottom;
  }
  layout.bottom += rows * line_height + edge;
}

}  // namespace

std::vector<std::string> wrapped(std::string_view text, double width, std::size_t most_lines) {
  const std::u32string all = characters(text);
  std::u32string_view rest = all;
  std::vector<std::string> lines;
  while (!rest.empty() && lines.size() < most_lines) {
    std::size_t fits = 1;
    while (fits < rest.size() && text_width(utf8(rest.substr(0, fits + 1))) <= width) ++fits;
    const bool cut = fits < rest.size(), last = lines.size() + 1 == most_lines;
    if (cut && !last) fits = std::min(fits, rest.rfind(' ', fits));
    lines.push_back(cut && last ? utf8(rest.substr(0, fits - 1)) + "…"
                                : utf8(rest.substr(0, fits)));
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(' ', fits)));
  }
  return lines;
}

std::string axis_label(const Scale& scale, double length) {
  const std::vector<std::string> lines = wrapped(scale.label, length - text_width(scale.factor), 1);
  return (lines.empty() ? "" : lines[0]) + scale.factor;
}

Layout lay_out(const Panel& panel, double width, std::size_t title_lines) {
  const Extents data = extents_of(panel);
  const bool map = panel.fill || !panel.contours.empty();
  const bool markers = std::ranges::any_of(panel.curves, has_markers);
  double margin = map ? 0 : 0.05;  // A share of the range.
  if (panel.true_shape) margin = 0.03;
  const Range x = range_of(panel.x, data.x, markers || panel.true_shape ? margin : 0);
  Range y = range_of(panel.y, data.y, margin);
  if (!panel.y.range && !panel.true_shape && y.from < 0 && data.y.range(0).from >= 0) y.from = 0;
  const bool counts = data.x.whole_numbers() && x.to - x.from >= 2 && !map && !panel.true_shape;

  Layout layout{.title = wrapped(panel.title, width - 2 * edge, title_lines),
                .top = edge + title_lines * line_height + font_size / 2,
                .height = (panel.true_shape ? 0.7 : 0.6) * width};
  layout.y = scale(panel.y, y, layout.height, Direction::vertical);
  if (!panel.y.names.empty()) {
    layout.height = height_for_names(panel);
    layout.y = named_scale(panel.y, 0.4 * width);
  }
  layout.left = edge + line_height + std::max(layout.y.widest_tick(), 2 * font_size) + 6;
  double right = edge + font_size;
  if (panel.fill) {
    layout.levels = levels_of(panel);
    layout.colours = colour_scale(panel, layout.levels, layout.height);
    right = edge + bar_gap + bar_width + layout.colours->widest_tick() + line_height + 6;
  }
  layout.width = std::max(width - layout.left - right, width / 4);
  if (panel.true_shape) {
    const double aspect = std::clamp((y.to - y.from) / (x.to - x.from), 0.01, 100.0);
    const double narrower = std::min(layout.width, layout.height / aspect);
    layout.left += (layout.width - narrower) / 2;
    layout.width = narrower;
    layout.height = narrower * aspect;
    layout.y = scale(panel.y, y, layout.height, Direction::vertical);
  }
  layout.x = scale(panel.x, x, layout.width, Direction::horizontal, counts ? 1 : 0);
  layout.bottom = layout.top + layout.height + 2 * line_height + 2 * edge;
  if (panel.fill) {
    layout.bar_height = std::max(layout.height, 8 * font_size);
    layout.colours = colour_scale(panel, layout.levels, layout.bar_height);
    layout.bottom = std::max(layout.bottom, layout.top + layout.bar_height + line_height);
  }
  place_legend(panel, width, layout);
  return layout;
}

}  // namespace ritzkit::drawing
