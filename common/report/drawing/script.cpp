#include <ritzkit/common/data/cell.hpp>
#include <ritzkit/common/report/drawing/plot.hpp>
#include <ritzkit/common/report/drawing/script.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>

namespace ritzkit::drawing {
namespace {

constexpr double column_width = 238;  // 8.4 cm

// Each terminal counts fonts, lines, dashes and markers in its own units. These factors make all
// of them points.
constexpr std::string_view frame = R"(# Redraw with: gnuplot {name}.gp
reset
set encoding utf8
formats = "{formats}"
width = {width:.0f}; height = {height:.0f}  # in points

{data}
do for [format in formats] {{
  font = "sans-serif,{font}"
  if (format eq "svg") {{
    set terminal svg size 1.5*width, 1.5*height font font fontscale 1.5 linewidth 1.5 dashlength 1.5 background "white" enhanced
    marker = 0.9; set tics scale 0.7, 0.35
  }}
  if (format eq "pdf") {{
    set terminal pdfcairo size width/72., height/72. font font fontscale 0.75 linewidth 2 dashlength 2.6 enhanced
    marker = 0.54; set tics scale 0.6, 0.3
  }}
  if (format eq "png") {{
    set terminal pngcairo size 2.5*width, 2.5*height font font fontscale 1.875 linewidth 2.5 dashlength 2.9 enhanced
    marker = 1.42; set tics scale 0.6, 0.3
  }}
  set output "{name}.".format
  set pointsize marker
  set tics out nomirror front
  set key Left reverse samplen 2.4 noenhanced
  set style fill solid noborder
  set clip two
  set multiplot
{plots}
  unset multiplot
  unset output
}}
)";

}  // namespace

std::string to_gnuplot(const Figure& figure, const std::vector<std::string>& formats) {
  const std::size_t count = figure.panels.size();
  const std::size_t columns = std::clamp<std::size_t>(count, 1, std::clamp(figure.columns, 1, 4));
  Point page{columns == 1 ? column_width : 2 * column_width, 0};
  const double width = page.x / columns;

  std::vector<Layout> layouts;
  std::vector<Point> corners;
  for (std::size_t first = 0; first < count; first += columns) {
    const auto row = std::span(figure.panels).subspan(first, std::min(columns, count - first));
    std::size_t title_lines = 0;
    for (const Panel& panel : row) {
      title_lines = std::max(title_lines, wrapped(panel.title, width - font_size, 2).size());
    }
    const double top = page.y;
    for (std::size_t i = 0; i < row.size(); ++i) {
      layouts.push_back(lay_out(row[i], width, title_lines));
      corners.push_back({(i + (columns - row.size()) / 2.0) * width, top});
      page.y = std::max(page.y, std::ceil(top + layouts.back().bottom));
    }
  }

  Script script;
  for (std::size_t i = 0; i < count; ++i) {
    plot(script, figure.panels[i], layouts[i], {page, corners[i], width});
  }
  std::string format_list;
  for (const std::string& format : formats)
    format_list += (format_list.empty() ? "" : " ") + format;
  return fmt::format(frame, fmt::arg("name", figure.name), fmt::arg("formats", format_list),
                     fmt::arg("width", page.x), fmt::arg("height", page.y),
                     fmt::arg("font", font_size), fmt::arg("data", script.data),
                     fmt::arg("plots", script.commands));
}

std::string to_csv(const Figure& figure) {
  std::string text = "panel,curve,x,y,value\n";
  const auto out = std::back_inserter(text);
  for (std::size_t p = 0; p < figure.panels.size(); ++p) {
    const Panel& panel = figure.panels[p];
    const auto add_field = [&](const Field& field) {
      const std::string start = fmt::format("{},{}", p + 1, csv_text(field.label));
      const Array x = Array::LinSpaced(field.values.rows(), field.x.from, field.x.to);
      const Array y = Array::LinSpaced(field.values.cols(), field.y.from, field.y.to);
      std::vector<std::string> starts;
      for (const double each : x) starts.push_back(fmt::format("{},{},", start, each));
      for (Index j = 0; j < y.size(); ++j) {
        const std::string middle = fmt::format("{},", y[j]);
        for (Index i = 0; i < x.size(); ++i) {
          if (std::isnan(field.values(i, j))) continue;
          fmt::format_to(std::back_inserter(text.append(starts[i]).append(middle)), "{}\n",
                         field.values(i, j));
        }
      }
    };
    for (const Curve& curve : panel.curves) {
      const std::string start = fmt::format("{},{}", p + 1, csv_text(curve.label));
      for (const Path& path : paths_of(curve.x, curve.y)) {
        for (const Point& point : path) fmt::format_to(out, "{},{},{},\n", start, point.x, point.y);
        text += start + ",,,\n";
      }
      if (text.ends_with(",,,\n")) text.resize(text.size() - start.size() - 4);
    }
    for (const Contours& contours : panel.contours) add_field(contours.field);
    if (panel.fill) add_field(*panel.fill);
  }
  return text;
}

}  // namespace ritzkit::drawing
