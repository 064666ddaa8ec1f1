#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/report/drawing/look.hpp>
#include <ritzkit/common/report/drawing/plot.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>

namespace ritzkit::drawing {
namespace {

using Style = Curve::Style;

constexpr double resolution = 0.07;  // How far a drawn line may stray from its data, in points.

/// A string in which gnuplot finds no escape, command or macro.
std::string string_literal(std::string_view text) {
  std::string result = "\"";
  for (const char c : printable(text)) {
    // Gnuplot's SVG would get an entity, or a sequence that XML forbids.
    if ((c == '#' && result.ends_with('&')) || (c == '>' && result.ends_with("]]")))
      result += "\u200B";
    if (c == '`' || c == '@') {
      result += fmt::format("\\{:o}", int{c});  // After a leading 0 it would read a fourth digit.
    } else {
      if (c == '"' || c == '\\') result += '\\';
      result += c;
    }
  }
  return result + "\"";
}

/// The significant digits that place a point on this axis to a hundredth of a point or so.
int digits_for(const Scale& scale) {
  const auto [from, to] = scale.range;
  return 5 + static_cast<int>(std::log10(std::max(std::abs(from), std::abs(to)) / (to - from) + 1));
}

class Plotter {
 public:
  Plotter(Script& script, const Panel& panel, const Layout& layout, const Placement& placement)
      : script_(script), panel_(panel), layout_(layout), placement_(placement) {}

  void run() {
    set_frame();
    set_axis("x", layout_.x, "0, 0.25");
    set_axis("y", layout_.y, "0.5, 0");
    const int blocks_before = script_.blocks;
    if (panel_.fill) add_fill();
    add_curves();
    if (script_.blocks == blocks_before) add("NaN notitle");  // Gnuplot needs something to plot.
    command("plot " + elements_);
  }

 private:
  void command(const std::string& line) { script_.commands += "  " + line + "\n"; }
  void add(const std::string& element) {
    elements_ += (elements_.empty() ? "" : ", \\\n    ") + element;
  }

  [[nodiscard]] Point screen(double x, double y) const {
    return {(placement_.corner.x + x) / placement_.page.x,
            1 - (placement_.corner.y + y) / placement_.page.y};
  }

  [[nodiscard]] std::string at(double x, double y) const {
    return fmt::format("at screen {:.4f}, {:.4f}", screen(x, y).x, screen(x, y).y);
  }

  /// Centred on the frame, as far as the panel's edges allow.
  void centred_label(const std::string& text, double y) {
    const double half = std::min(text_width(text), placement_.width) / 2;
    const double x = std::clamp(layout_.left + layout_.width / 2, half, placement_.width - half);
    command(fmt::format("set label {} {} center noenhanced", string_literal(text), at(x, y)));
  }

  void upright_label(const Scale& scale, double x, double height) {
    const std::string line = axis_label(scale, height + 4 * font_size);
    command(fmt::format("set label {} {} center rotate by 90 noenhanced", string_literal(line),
                        at(x, layout_.top + height / 2)));
  }

  void set_frame() {
    const Layout& l = layout_;
    const Point low = screen(l.left, l.top + l.height), high = screen(l.left + l.width, l.top);
    script_.commands += "\n";
    command("unset label; unset logscale; unset colorbox");
    command(fmt::format("set border {} front linewidth 0.6", panel_.true_shape ? 3 : 15));
    command(
        fmt::format("set lmargin at screen {:.4f}; set rmargin at screen {:.4f}", low.x, high.x));
    command(
        fmt::format("set bmargin at screen {:.4f}; set tmargin at screen {:.4f}", low.y, high.y));
    for (std::size_t i = 0; i < l.title.size(); ++i) {
      centred_label(l.title[i], l.top - (l.title.size() - i - 0.2) * line_height);
    }
    centred_label(axis_label(l.x, placement_.width - font_size),
                  l.top + l.height + 2 * line_height);
    upright_label(l.y, l.left - l.y.widest_tick() - line_height - 2, l.height);
    for (const Mark& mark : panel_.marks) {
      command(
          fmt::format("set label {} at {}, {} right offset -0.3, 0 textcolor rgb \"#505050\" "
                      "front noenhanced",
                      string_literal(mark.text), mark.x, mark.y));
    }
  }

  void set_axis(const char* name, const Scale& scale, const char* offset) {
    // A label is a format, in which a user's % would be read.
    const auto tick_literal = [](const Tick& tick) {
      std::string label;
      for (const char c : tick.label) label.append(c == '%' ? 2 : 1, c);
      return string_literal(label);
    };
    std::string ticks;
    for (const Tick& tick : scale.ticks) {
      ticks += fmt::format("{}{} {:.14g}{}", ticks.empty() ? "" : ", ", tick_literal(tick), tick.at,
                           tick.label.empty() ? " 1" : "");
    }
    if (ticks.empty()) ticks = fmt::format("\"\" {}", scale.range.from);
    command(fmt::format("set {}range [{:.14g}:{:.14g}]", name, scale.range.from, scale.range.to));
    if (scale.logarithmic) command(fmt::format("set logscale {}", name));
    command(fmt::format("set {}tics offset {} {} ({})", name, offset,
                        scale.named ? "noenhanced" : "enhanced", ticks));
  }

  /// A new block of data, and its name. Each path may carry a number as a third column.
  std::string block(const std::vector<Path>& paths, const std::vector<double>& values = {}) {
    const std::string name = fmt::format("$data{}", ++script_.blocks);
    const int x_digits = digits_for(layout_.x), y_digits = digits_for(layout_.y);
    script_.data += name + " << END\n";
    for (std::size_t i = 0; i < paths.size(); ++i) {
      const std::string value = values.empty() ? "" : fmt::format(" {:.12g}", values[i]);
      if (i > 0) script_.data += '\n';
      for (const Point& p : paths[i]) {
        fmt::format_to(std::back_inserter(script_.data), "{:.{}g} {:.{}g}{}\n", p.x, x_digits, p.y,
                       y_digits, value);
      }
    }
    script_.data += "END\n";
    return name;
  }

  [[nodiscard]] Path smooth(const Path& path) const {
    if (layout_.x.logarithmic || layout_.y.logarithmic) return path;
    const Range x = layout_.x.range, y = layout_.y.range;
    return simplified(path, {resolution * (x.to - x.from) / layout_.width,
                             resolution * (y.to - y.from) / layout_.height});
  }

  /// A polygon for gnuplot to fill, which it clips badly itself.
  [[nodiscard]] Path inside_frame(Path loop) const {
    const Range x = layout_.x.range, y = layout_.y.range;
    for (Point& p : loop) p = {std::clamp(p.x, x.from, x.to), std::clamp(p.y, y.from, y.to)};
    return smooth(loop);
  }

  void set_colour_bar() {
    const Layout& l = layout_;
    const double left = l.left + l.width + bar_gap;
    const Point low = screen(left, l.top + l.bar_height), high = screen(left + bar_width, l.top);
    command("set palette " + palette(l.levels.size() - 1, panel_.signed_fill));
    command(fmt::format("set colorbox user origin {:.4f}, {:.4f} size {:.4f}, {:.4f}", low.x, low.y,
                        high.x - low.x, high.y - low.y));
    set_axis("cb", *l.colours, "-0.7, 0");
    upright_label(*l.colours, left + bar_width + l.colours->widest_tick() + line_height + 1,
                  l.bar_height);
  }

  void add_fill() {
    set_colour_bar();
    std::vector<Path> outline, blanks, loops;
    for (const Curve& curve : panel_.curves) {
      if (curve.style != Style::outline) continue;
      for (Path& path : paths_of(curve.x, curve.y)) outline.push_back(std::move(path));
    }
    const Field& field = *panel_.fill;
    if (field.values.hasNaN()) blanks = cover_outside(outline, layout_.x.range, layout_.y.range);

    const std::vector<double>& levels = layout_.levels;
    std::vector<double> values;
    for (Patch& patch : patches(blanks.empty() ? field : extended(field), levels)) {
      if (patch.band < 0) {
        blanks.push_back(std::move(patch.loop));
      } else {
        loops.push_back(inside_frame(std::move(patch.loop)));
        values.push_back((levels[patch.band] + levels[patch.band + 1]) / 2);
      }
    }
    if (loops.empty()) return;
    add(block(loops, values) + " using 1:2:3 with filledcurves closed fillcolor palette z notitle");
    if (panel_.signed_fill) {  // In grey print, this line is all that tells the signs apart.
      add_line("", level_lines(field, 0), pen({.style = Style::mesh}, 0, 0), true);
    }
    if (blanks.empty()) return;
    for (Path& blank : blanks) blank = inside_frame(std::move(blank));
    add(block(blanks) + " with filledcurves closed fillcolor rgb \"white\" notitle");
  }

  void add_line(const std::string& label, std::vector<Path> paths, const std::string& pen,
                bool plain) {
    if (plain) std::ranges::transform(paths, paths.begin(), [&](Path& p) { return smooth(p); });
    std::string title = "notitle";
    const auto entry = std::ranges::find(layout_.legend, label, &LegendEntry::label);
    if (entry != layout_.legend.end() && titled_.insert(label).second) {
      title = fmt::format("title {} {}", string_literal(entry->shown),
                          at(entry->left + legend_sample, entry->top + line_height / 2));
    }
    add(fmt::format("{} with {} {}", paths.empty() ? "keyentry" : block(paths), pen, title));
  }

  void add_curve(const Curve& curve, std::size_t look, std::size_t nth) {
    const auto shown = [](const Array& values, const Scale& scale) -> Array {
      return (values.abs() < 1e300 && values > (scale.logarithmic ? 0 : -1e300))
          .select(values, NAN);
    };
    const bool plain =
        curve.style != Style::marked && curve.style != Style::points && curve.style != Style::band;
    const Index count = std::min(curve.x.size(), curve.y.size());
    const Index stride = curve.style == Style::points ? 1 + count / most_markers : 1;
    const auto some = Eigen::seqN(0, (count + stride - 1) / stride, stride);
    add_line(curve.label,
             paths_of(shown(curve.x(some), layout_.x), shown(curve.y(some), layout_.y)),
             pen(curve, look, nth), plain);
  }

  /// What is grey goes first, so that the approximations lie on top of it.
  void add_curves() {
    const auto layer = [](Style style) {
      if (style == Style::band) return -1;
      if (style == Style::exact) return 0;
      return style == Style::guide ? 1 : 2;
    };
    std::size_t next_look = 0;
    const auto look = [&](const std::optional<int>& given, Style style) -> std::size_t {
      if (given) return *given;
      return style <= Style::points ? next_look++ : 0;
    };
    for (int current = -1; current < 3; ++current) {
      std::size_t nth = current == 1;  // A labelled guide is dashed.
      for (const Contours& contours : panel_.contours) {
        if (layer(contours.style) != current) continue;
        std::vector<Path> lines;
        for (const double level : contours.levels) {
          std::ranges::move(level_lines(contours.field, level), std::back_inserter(lines));
        }
        add_line(contours.field.label, std::move(lines),
                 pen({.style = contours.style}, look(contours.look, contours.style), nth++), true);
      }
      for (const Curve& curve : panel_.curves) {
        if (layer(curve.style) != current) continue;
        add_curve(curve, look(curve.look, curve.style), curve.label.empty() ? 0 : nth++);
      }
    }
  }

  Script& script_;
  const Panel& panel_;
  const Layout& layout_;
  const Placement& placement_;
  std::string elements_;  ///< Of the plot command.
  std::set<std::string> titled_;
};

}  // namespace

void plot(Script& script, const Panel& panel, const Layout& layout, const Placement& placement) {
  Plotter(script, panel, layout, placement).run();
}

}  // namespace ritzkit::drawing
