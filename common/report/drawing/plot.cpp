#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/report/drawing/look.hpp>
#include <ritzkit/common/report/drawing/plot.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>

namespace ritzkit::drawing {
namespace {

using Style = Curve::Style;

constexpr double resolution = 0.07;  // How far a drawn line may stray from its data, in points.

/// Of the bottom of a logarithmic axis: where a line heads for 0. No wider range should reach it.
constexpr double zero_share = 1e-16;

/// In characters: gnuplot leaves more room beside the ticks than the layout has.
constexpr const char *x_tick_offset = "0, 0.25", *y_tick_offset = "0.5, 0";

/// Of the labels that hold the powers of ten. Gnuplot numbers the others from 1.
constexpr int x_factor_tag = 101, y_factor_tag = 102, colour_factor_tag = 103;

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
    set_ranges();
    set_labels();
    set_axes();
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

  [[nodiscard]] std::string screen_x(double x) const {
    return fmt::format("{:.4f}", (placement_.corner.x + x) / placement_.page.x);
  }

  [[nodiscard]] std::string screen_y(double y) const {
    return fmt::format("y_at({:.4f})", 1 - (placement_.corner.y + y) / placement_.page.y);
  }

  [[nodiscard]] std::string at(double x, double y) const {
    return fmt::format("at screen {}, {}", screen_x(x), screen_y(y));
  }

  /// The middle of the frame, as far as the panel's edges allow for a text of this width.
  [[nodiscard]] double centre_for(double width) const {
    const double half = std::min(width, placement_.width) / 2;
    return std::clamp(layout_.left + layout_.width / 2, half, placement_.width - half);
  }

  /// The lines of an axis's label, of which the first is centred on `middle`. The power of ten is
  /// a label of its own: gnuplot must raise its exponent, and must read nothing into a user's text.
  /// It is tagged, so that it can go when the ticks change.
  void axis_label(const std::vector<std::string>& lines, const Scale& scale, Point middle,
                  Direction direction, int tag) {
    const bool upright = direction == Direction::vertical;
    const char* turn = upright ? " rotate by 90" : "";
    for (const std::string& line : lines) {
      if (&line == &lines.back() && !scale.factor.empty()) {
        const double shift = (text_width(line) - text_width(scale.factor)) / 2;
        const std::string joint =
            upright ? at(middle.x, middle.y - shift) : at(middle.x + shift, middle.y);
        // A terminal may drop a leading space, but not one that does not break.
        const std::string factor = "\u00A0" + scale.factor.substr(1);
        command(
            fmt::format("set label {} {} right{} noenhanced", string_literal(line), joint, turn));
        command(fmt::format("set label {} \"{}\" {} left{} enhanced", tag, factor, joint, turn));
      } else {
        command(fmt::format("set label {} {} center{} noenhanced", string_literal(line),
                            at(middle.x, middle.y), turn));
      }
      (upright ? middle.x : middle.y) += line_height;
    }
  }

  void set_frame() {
    const Layout& l = layout_;
    script_.commands += "\n";
    command("# A panel. Its ranges and labels come first.");
    command("unset label; unset logscale; unset colorbox");
    command(fmt::format("set border {} front linewidth 0.6", panel_.true_shape ? 3 : 15));
    command(fmt::format("set lmargin at screen {}; set rmargin at screen {}", screen_x(l.left),
                        screen_x(l.left + l.width)));
    command(fmt::format("set bmargin at screen {}; set tmargin at screen {}",
                        screen_y(l.top + l.height), screen_y(l.top)));
  }

  void set_range(const char* name, const Scale& scale) {
    command(fmt::format("set {}range [{:.14g}:{:.14g}]", name, scale.range.from, scale.range.to));
    if (scale.logarithmic) command(fmt::format("set logscale {}", name));
  }

  void set_ranges() {
    set_range("x", layout_.x);
    set_range("y", layout_.y);
  }

  void set_labels() {
    const Layout& l = layout_;
    for (std::size_t i = 0; i < l.title.size(); ++i) {
      const double y = l.top - (l.title.size() - i - 0.2) * line_height;
      command(fmt::format("set label {} {} center noenhanced", string_literal(l.title[i]),
                          at(centre_for(text_width(l.title[i])), y)));
    }
    axis_label(l.x_label, l.x,
               {centre_for(text_width(l.x_label.front() + l.x.factor)),
                l.top + l.height + 2 * line_height},
               Direction::horizontal, x_factor_tag);
    axis_label(
        l.y_label, l.y,
        {l.left - l.y.widest_tick() - l.y_label.size() * line_height - 2, l.top + l.height / 2},
        Direction::vertical, y_factor_tag);
    const auto within = [](double value, Range range) {
      return range.from <= value && value <= range.to;
    };
    for (const Mark& mark : panel_.marks) {
      if (!within(mark.x, l.x.range) || !within(mark.y, l.y.range)) continue;
      command(
          fmt::format("set label {} at {}, {} right offset -0.3, 0 textcolor rgb \"#505050\" "
                      "front noenhanced",
                      string_literal(mark.text), mark.x, mark.y));
    }
  }

  void set_ticks(const char* name, const Scale& scale, const char* offset) {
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
    command(fmt::format("set {}tics offset {} {} ({})", name, offset,
                        scale.named ? "noenhanced" : "enhanced", ticks));
  }

  /// If the range that gnuplot has is not ours, it picks the ticks itself.
  void free_ticks_if_edited(char axis, const Scale& scale, const char* offset, int factor_tag) {
    const char capital = axis == 'x' ? 'X' : 'Y';
    command(
        fmt::format("if (differ(GPVAL_{0}_MIN, {1:.14g}) || differ(GPVAL_{0}_MAX, {2:.14g})) {{",
                    capital, scale.range.from, scale.range.to));
    command(fmt::format(
        "  unset {0}tics; set {0}tics out nomirror offset {3} autofreq{1}; unset label {2}", axis,
        scale.logarithmic ? " logscale" : "", factor_tag, offset));
    command(fmt::format("  set format {} \"{}\"", axis, scale.logarithmic ? "10^{%L}" : "%h"));
    command("}");
  }

  void set_axes() {
    command(
        "# These ticks suit the ranges above. A plot into a table finds out if they were edited.");
    set_ticks("x", layout_.x, x_tick_offset);
    set_ticks("y", layout_.y, y_tick_offset);
    command("set table $probe; plot \"+\" using 1:($0 + 1); unset table");
    free_ticks_if_edited('x', layout_.x, x_tick_offset, x_factor_tag);
    if (!layout_.y.named && !panel_.y.negated)
      free_ticks_if_edited('y', layout_.y, y_tick_offset, y_factor_tag);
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
    command("set palette " + palette(l.levels.size() - 1, panel_.signed_fill));
    command(fmt::format("set colorbox user origin {}, {} size {:.4f}, y_at({:.4f})", screen_x(left),
                        screen_y(l.top + l.bar_height), bar_width / placement_.page.x,
                        l.bar_height / placement_.page.y));
    set_range("cb", *l.colours);
    set_ticks("cb", *l.colours, "-0.7, 0");
    axis_label(
        l.colour_label, *l.colours,
        {left + bar_width + l.colours->widest_tick() + line_height + 1, l.top + l.bar_height / 2},
        Direction::vertical, colour_factor_tag);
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
    Array y = curve.y(some);
    if (layout_.y.logarithmic && curve.style == Style::marked)
      y = (y == 0).select(zero_share * layout_.y.range.from, y);
    std::vector<Path> paths = paths_of(shown(curve.x(some), layout_.x), shown(y, layout_.y));
    if (curve.style == Style::band) {
      for (Path& loop : paths) loop = inside_frame(std::move(loop));
    }
    if (!panel_.fill || (curve.style != Style::seam && curve.style != Style::points)) {
      return add_line(curve.label, std::move(paths), pen(curve, look, nth), plain);
    }
    const Haloed pens = pens_on_colours(curve);
    add_line("", paths, pens.under, plain);
    add_line(curve.label, std::move(paths), pens.over, plain);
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

void plot(Script& script, const Panel& panel, const Layout& layout, const Placement& placement) {
  Plotter(script, panel, layout, placement).run();
}

}  // namespace ritzkit::drawing
