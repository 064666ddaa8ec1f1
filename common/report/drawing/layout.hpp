#pragma once

#include <ritzkit/common/report/drawing/labels.hpp>
#include <ritzkit/common/report/drawing/scale.hpp>

#include <string>
#include <vector>

/// Where everything in a panel goes. The legend has its own room under the axes, so it covers no
/// data, and all three formats share one layout.
namespace ritzkit::drawing {

inline constexpr double line_height = 1.4 * font_size;
inline constexpr double legend_sample = 26;  ///< The room for the piece of line before a label.
inline constexpr double bar_gap = 6, bar_width = 7;

struct LegendEntry {
  std::string label;  ///< As it is in the panel.
  std::string shown;  ///< Shortened, if it is wider than the panel.
  double left = 0, top = 0;
};

/// Positions are in points from the panel's top left corner.
struct Layout {
  Scale x, y;
  std::optional<Scale> colours;
  std::vector<double> levels;                               ///< Between the colours.
  std::vector<std::string> title;                           ///< Line by line.
  std::vector<std::string> x_label, y_label, colour_label;  ///< Likewise.
  double left = 0, top = 0;                                 ///< Of the axes' frame,
  double width = 0, height = 0;                             ///< and its size.
  double bar_height = 0;  ///< Of the colour bar, which a flat domain does not squeeze.
  std::vector<LegendEntry> legend;
  double bottom = 0;  ///< Of everything.
};

/// Of a title; the label of an axis has a line less.
inline constexpr std::size_t most_title_lines = 3;

/// The panels of a row share `title_lines`, so that their frames line up. The frame is as high as
/// suits its width, unless a `frame_height` is given.
[[nodiscard]] Layout lay_out(const Panel& panel, double width, std::size_t title_lines,
                             std::optional<double> frame_height = {});

/// The lines of the label, cut short if they must be. The last leaves room for the power of ten.
[[nodiscard]] std::vector<std::string> axis_label(const Scale& scale, double length);

}  // namespace ritzkit::drawing
