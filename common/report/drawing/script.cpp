#include <ritzkit/common/data/cell.hpp>
#include <ritzkit/common/report/drawing/plot.hpp>
#include <ritzkit/common/report/drawing/script.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>

namespace ritzkit::drawing {
namespace {

constexpr double column_width = 238;  // 8.4 cm
constexpr double points_per_cm = 72 / 2.54;
constexpr double title_height = 10;

/// In points. With less, the labels take more room than the data.
constexpr double least_panel_width = 110, least_map_width = 150, least_frame_height = 30;

// Each terminal counts fonts, lines, dashes and markers in its own units. These factors make all
// of them points.
constexpr std::string_view frame = R"(# Redraw with: gnuplot {name}.gp
# Each panel's ranges and labels are further down, after the data. The ticks follow the ranges.
reset
set encoding utf8
figure_title = {title}
formats = "{formats}"
width = {width:.1f}; height = {height:.1f}  # in points, without the title

page_height = height + (figure_title eq "" ? 0 : {title_height})
y_at(share) = share * height / page_height
differ(a, b) = abs(a - b) > 1e-12 * abs(b)
set title offset 0, -0.8 noenhanced

{data}
do for [format in formats] {{
  font = "sans-serif,{font}"
  if (format eq "svg") {{
    set terminal svg size 1.5*width, 1.5*page_height font font fontscale 1.5 linewidth 1.5 dashlength 1.5 background "white" enhanced
    marker = 0.9; set tics scale 0.7, 0.35
  }}
  if (format eq "pdf") {{
    set terminal pdfcairo size width/72., page_height/72. font font fontscale 0.75 linewidth 2 dashlength 2.6 enhanced
    marker = 0.54; set tics scale 0.6, 0.3
  }}
  if (format eq "png") {{
    set terminal pngcairo size 2.5*width, 2.5*page_height font font fontscale 1.875 linewidth 2.5 dashlength 2.9 enhanced
    marker = 1.42; set tics scale 0.6, 0.3
  }}
  set output "{name}.".format
  set pointsize marker
  set tics out nomirror front
  set key Left reverse samplen 2.4 noenhanced
  set style fill solid noborder
  set clip two
  unset label
  set multiplot title figure_title noenhanced
{plots}
  unset multiplot
  unset output
}}
)";

/// The panels on the page, in rows.
struct Page {
  Point size;
  std::size_t rows = 0;
  double panel_width = 0;
  std::vector<Layout> layouts;
  std::vector<Point> corners;
};

/// Each frame is as high as suits it, or else as in `frame_heights`.
Page arrange_panels(const Figure& figure, const std::vector<double>& frame_heights = {}) {
  const std::size_t count = figure.panels.size();
  std::size_t columns = std::clamp<std::size_t>(count, 1, std::clamp(figure.columns, 1, 4));
  Page page{.size = {columns == 1 ? column_width : 2 * column_width, 0}};
  if (figure.width) {
    page.size.x = *figure.width * points_per_cm;
    const bool stacks_maps = !figure.height && count > 0 && figure.panels.front().fill;
    const double least = stacks_maps ? least_map_width : least_panel_width;
    columns = std::clamp<std::size_t>(std::floor(page.size.x / least), 1, columns);
  }
  const double width = page.panel_width = page.size.x / columns;

  // A line that is broken at its spaces holds less than its width.
  const double title_room = (most_title_lines - 0.6) * (width - font_size);
  std::vector<std::string> titles;
  for (const Panel& panel : figure.panels) titles.push_back(panel.title);
  titles = shortened(titles, title_room);

  for (std::size_t first = 0; first < count; first += columns, ++page.rows) {
    const std::size_t in_row = std::min(columns, count - first);
    std::size_t title_lines = 0;
    for (const std::string& title : std::span(titles).subspan(first, in_row)) {
      title_lines =
          std::max(title_lines, wrapped(title, width - font_size, most_title_lines).size());
    }
    const double top = page.size.y;
    for (std::size_t i = first; i < first + in_row; ++i) {
      const auto height = frame_heights.empty() ? std::nullopt : std::optional(frame_heights[i]);
      Layout& layout =
          page.layouts.emplace_back(lay_out(figure.panels[i], width, title_lines, height));
      layout.title = wrapped(titles[i], width - font_size, title_lines);
      page.corners.push_back({(i - first + (columns - in_row) / 2.0) * width, top});
      page.size.y = std::max(page.size.y, std::ceil(top + layout.bottom));
    }
  }
  return page;
}

/// The frames take up the difference to the height that was asked for. A map keeps its shape, and
/// is centred in what is left.
Page fitted_page(const Figure& figure) {
  Page page = arrange_panels(figure);
  if (!figure.height || page.rows == 0) return page;
  const double wanted = *figure.height * points_per_cm - (figure.title.empty() ? 0 : title_height);
  constexpr int rounds = 3;  // Labels and legends change their lines with the frames.
  for (int round = 0; round < rounds; ++round) {
    const double change = std::floor((wanted - page.size.y) / page.rows);
    std::vector<double> heights;
    for (const Layout& layout : page.layouts) {
      heights.push_back(std::max(layout.height + change, least_frame_height));
    }
    page = arrange_panels(figure, heights);
  }
  const double spare = std::max(wanted - page.size.y, 0.0);
  for (Point& corner : page.corners) corner.y += spare / 2;
  page.size.y += spare;
  return page;
}

}  // namespace

std::string to_gnuplot(const Figure& figure, const std::vector<std::string>& formats) {
  const Page page = fitted_page(figure);
  Script script;
  for (std::size_t i = 0; i < figure.panels.size(); ++i) {
    plot(script, figure.panels[i], page.layouts[i], {page.size, page.corners[i], page.panel_width});
  }
  const std::string title = shortened({figure.title}, page.size.x - font_size).front();
  std::string format_list;
  for (const std::string& format : formats)
    format_list += (format_list.empty() ? "" : " ") + format;
  return fmt::format(frame, fmt::arg("name", figure.name), fmt::arg("formats", format_list),
                     fmt::arg("title", string_literal(title)),
                     fmt::arg("title_height", title_height), fmt::arg("width", page.size.x),
                     fmt::arg("height", page.size.y), fmt::arg("font", font_size),
                     fmt::arg("data", script.data), fmt::arg("plots", script.commands));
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
