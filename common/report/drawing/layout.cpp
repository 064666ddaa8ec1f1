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
  for (Index i = 0; const std::string& name : shortened(axis.names, room)) {
    result.ticks.push_back({place_of_name(i++), name.empty() ? " " : name});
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
  std::vector<std::string> labels;
  const auto add = [&](const std::string& label) {
    if (label.empty() || labels.size() == most_legend_entries) return;
    if (std::ranges::find(labels, label) == labels.end()) labels.push_back(label);
  };
  for (const Contours& contours : panel.contours) add(contours.field.label);
  for (const Curve& curve : panel.curves) add(curve.label);
  if (labels.empty()) return;
  const std::vector<std::string> shown = shortened(labels, room - legend_sample);
  for (std::size_t i = 0; i < labels.size(); ++i) legend.push_back({labels[i], shown[i]});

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

/// The range of the data, less what lies too far down a logarithmic axis.
Range vertical_range(const Panel& panel, const Extent& data, double margin) {
  if (panel.y.range) return range_of(panel.y, data, margin);
  Range range = data.without_round_off().range(margin);
  if (!panel.true_shape && range.from < 0 && data.range(0).from >= 0) range.from = 0;
  return range;
}

/// 1 if the axis counts things, so that no tick stands between two of them.
double least_step(const Extent& data, Range range) {
  return data.whole_numbers() && range.to - range.from >= 2 ? 1 : 0;
}

/// An upright label may pass the frame by this much, at both ends together.
constexpr double label_overhang = 4 * font_size;

double height_of(const std::vector<std::string>& lines) { return lines.size() * line_height; }

}  // namespace

std::vector<std::string> axis_label(const Scale& scale, double length) {
  std::vector<std::string> lines =
      wrapped(scale.label, length - text_width(scale.factor), most_title_lines - 1);
  if (lines.empty()) lines.emplace_back();
  return lines;
}

Layout lay_out(const Panel& panel, double width, std::size_t title_lines,
               std::optional<double> frame_height) {
  const Extents data = extents_of(panel);
  const bool map = panel.fill || !panel.contours.empty();
  const bool markers = std::ranges::any_of(panel.curves, has_markers);
  double margin = map ? 0 : 0.05;  // A share of the range.
  if (panel.true_shape) margin = 0.03;
  const Range x = range_of(panel.x, data.x, markers || panel.true_shape ? margin : 0);
  const Range y = vertical_range(panel, data.y, margin);
  const double x_step = !map && (markers || !panel.true_shape) ? least_step(data.x, x) : 0;
  const double y_step = panel.y.negated ? least_step(data.y, y) : 0;

  // A panel without a title has room for one all the same, for those who edit its script.
  Layout layout{.title = wrapped(panel.title, width - 2 * edge, title_lines),
                .top = edge + std::max<double>(title_lines, 0.7) * line_height + font_size / 2,
                .height = frame_height.value_or((panel.true_shape ? 0.7 : 0.6) * width)};
  layout.y = scale(panel.y, y, layout.height, Direction::vertical, y_step);
  if (!panel.y.names.empty()) {
    layout.height = frame_height.value_or(height_for_names(panel));
    layout.y = named_scale(panel.y, 0.4 * width);
  }
  layout.y_label = axis_label(layout.y, layout.height + label_overhang);
  layout.left =
      edge + height_of(layout.y_label) + std::max(layout.y.widest_tick(), 2 * font_size) + 6;
  double right = edge + font_size;
  if (panel.fill) {
    layout.levels = levels_of(panel);
    layout.colours = colour_scale(panel, layout.levels, layout.height);
    layout.colour_label = axis_label(*layout.colours, layout.height + label_overhang);
    right = edge + bar_gap + bar_width + layout.colours->widest_tick() +
            height_of(layout.colour_label) + 6;
  }
  layout.width = std::max(width - layout.left - right, width / 4);
  if (panel.true_shape) {
    const double aspect = std::clamp((y.to - y.from) / (x.to - x.from), 0.01, 100.0);
    const double narrower = std::min(layout.width, layout.height / aspect);
    layout.left += (layout.width - narrower) / 2;
    layout.width = narrower;
    layout.height = narrower * aspect;
    layout.y = scale(panel.y, y, layout.height, Direction::vertical, y_step);
  }
  layout.x = scale(panel.x, x, layout.width, Direction::horizontal, x_step);
  layout.x_label = axis_label(layout.x, width - font_size);
  layout.bottom = layout.top + layout.height + line_height + height_of(layout.x_label) + 2 * edge;
  if (panel.fill) {
    const double label_length = text_width(layout.colour_label.front() + layout.colours->factor);
    layout.bar_height = std::max({layout.height, 8 * font_size, label_length - label_overhang});
    layout.colours = colour_scale(panel, layout.levels, layout.bar_height);
    layout.bottom = std::max(layout.bottom, layout.top + layout.bar_height + line_height);
  }
  place_legend(panel, width, layout);
  return layout;
}

}  // namespace ritzkit::drawing
