#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>

#include <optional>
#include <string>
#include <vector>

/// What a figure shows, as plain data. How it looks is decided in one place, where it is drawn.
/// All strings are plain Unicode text.
namespace ritzkit {

struct Range {
  double from = 0;
  double to = 1;
};

struct Axis {
  std::string label;
  bool logarithmic = false;    ///< Points that it cannot show are left out.
  std::optional<Range> range;  ///< By default, that of the data.

  /// On a vertical axis, these stand in place of numbers, from the top down.
  std::vector<std::string> names;

  /// The points hold the negatives of what the ticks say, so that rows count from the top down.
  bool negated = false;

  /// The quantity whose unit the axis has, if the label is not its name: "φ" for an error.
  std::string unit_of;
};

/// Where name `i` of an axis stands.
[[nodiscard]] inline double place_of_name(Index i) { return -static_cast<double>(i); }

struct Curve {
  enum class Style {
    line,      ///< An approximation.
    marked,    ///< A line with a marker at each point.
    points,    ///< Markers alone.
    exact,     ///< The truth, behind the rest.
    guide,     ///< Thin and grey: a prior, a reference slope, a limit.
    outline,   ///< A boundary.
    mesh,      ///< Hairlines.
    interval,  ///< Solid strokes, in the colour of their look.
    band,      ///< The area inside a loop, behind the rest. A second one is darker.
    seam,      ///< Where two materials or tiles meet.
  };

  std::string label;  ///< Empty to stay out of the legend.
  Array x, y;         ///< A NaN lifts the pen.
  Style style = Style::line;
  std::optional<int> look;  ///< Curves with one number share colour, dashes and marker.
};

/// values(i, j) at the i-th of equally spaced points from `x.from` to `x.to`, ends included, and
/// the j-th along y. NaN is outside the domain, and is left empty.
struct Field {
  std::string label;
  Range x, y;
  Points values;
  std::string unit_of;  ///< As for an axis.
};

struct Contours {
  Field field;
  std::vector<double> levels;
  Curve::Style style = Curve::Style::line;
  std::optional<int> look;
};

/// A few characters that end at a point of the plot: the slope of a reference triangle.
struct Mark {
  std::string text;
  double x = 0, y = 0;
};

struct Panel {
  std::string title;
  Axis x, y;
  std::vector<Curve> curves;
  std::vector<Contours> contours;
  std::optional<Field> fill;        ///< Filled contours with a colour bar, behind the rest.
  std::optional<Range> fill_range;  ///< By default, that of the values.
  bool signed_fill = false;         ///< Colours diverge from zero, as for an error.
  bool true_shape = false;          ///< One scale on both axes.
  std::vector<Mark> marks;
};

struct Figure {
  std::string name;  ///< Of its files: ours, in lower case with hyphens, never a user's text.
  std::string caption;
  std::vector<Panel> panels;
  int columns = 2;  ///< The most panels in a row.

  std::string title;                    ///< Over all its panels; only a user gives one.
  std::optional<double> width, height;  ///< In cm; by default, what the panels need.
};

}  // namespace ritzkit
