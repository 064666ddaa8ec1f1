#include <ritzkit/common/report/drawing/look.hpp>

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace ritzkit::drawing {
namespace {

// Okabe and Ito's colours, which colour-blind readers tell apart. Dashes and markers do the same
// in grey print; the three lists differ in length, so that a look is slow to come round again.
constexpr std::array colours{"#0072B2", "#D55E00", "#009E73", "#CC79A7",
                             "#E69F00", "#56B4E9", "#000000"};
constexpr std::array dashes{"solid", "(5,3)", "(2,2)", "(10,3,2,3)", "(10,5)", "(8,3,2,3,2,3)"};
constexpr std::array markers{7, 5, 9, 13, 11, 6, 4, 8};  // One less than an odd one is its outline.

// Brewer's scales: one that darkens steadily, and one that is palest at zero.
constexpr std::string_view rising_colours =
    R"(0 "#ffffd9", 1 "#c7e9b4", 2 "#7fcdbb", 3 "#41b6c4", 4 "#1d91c0", 5 "#225ea8", 6 "#253494")";
constexpr std::string_view signed_colours =
    R"(0 "#2166ac", 1 "#67a9cf", 2 "#d1e5f0", 3 "#f7f7f7", 4 "#fddbc7", 5 "#ef8a62", 6 "#b2182b")";

/// Evenly spaced samples need only a few markers, but each step of a path counts.
Index marker_interval(const Array& x) {
  const Index steps = x.size() - 1;
  const bool even = steps > 0 && std::abs((x[steps] - x[0]) / (x[1] - x[0]) - steps) < 0.5;
  return 1 + x.size() / (even ? 32 : most_markers);
}

double point_size(Index count) {
  constexpr Index crowd = 200;
  if (count == 1) return 2;
  return count > crowd ? 0.4 : 1;
}

}  // namespace

std::string pen(const Curve& curve, std::size_t look, std::size_t nth) {
  const auto stroke = [](const char* colour, double width, const char* dash) {
    return fmt::format("linecolor rgb \"{}\" linewidth {} dashtype {}", colour, width, dash);
  };
  const char *colour = colours[look % colours.size()], *dash = dashes[look % dashes.size()];
  const int marker = markers[look % markers.size()];
  switch (curve.style) {
    case Curve::Style::line:
      return "lines " + stroke(colour, 1.1, dash);
    case Curve::Style::marked:
      return fmt::format("linespoints {} pointtype {} pointinterval {}", stroke(colour, 0.9, dash),
                         marker, marker_interval(curve.x));
    case Curve::Style::points:  // A lone point is large and hollow, so that no other hides it.
      return fmt::format("points {} pointtype {} pointsize {}*marker", stroke(colour, 1, "solid"),
                         curve.x.size() == 1 ? marker - marker % 2 : marker,
                         point_size(curve.x.size()));
    case Curve::Style::exact:
      return "lines " + stroke("#B4B4B4", 2.4, dashes[nth % dashes.size()]);
    case Curve::Style::guide:
      return "lines " + stroke("#606060", 0.6, dashes[nth % dashes.size()]);
    case Curve::Style::outline:
      return "lines " + stroke("#000000", 0.9, "solid");
    case Curve::Style::seam:
      return "lines " + stroke("#000000", 0.7, "(5,3)");
    case Curve::Style::mesh:
      return "lines " + stroke("#303030", 0.25, "solid");
    case Curve::Style::interval:
      return "lines " + stroke(colour, 1, "solid");
    case Curve::Style::band:
      return fmt::format("filledcurves closed fillcolor rgb \"{}\"",
                         nth == 0 ? "#DCEAF4" : "#A3C9E3");
  }
  return "lines";
}

Haloed pens_on_colours(const Curve& curve) {
  if (curve.style == Curve::Style::seam) {
    return {R"(lines linecolor rgb "white" linewidth 1.1 dashtype solid)", pen(curve, 0, 0)};
  }
  constexpr Index crowd = 40;
  const double size = curve.x.size() > crowd ? 0.3 : 0.55, rim = 0.2;
  const auto dots = [](const char* colour, double diameter) {
    return fmt::format(
        R"(points linecolor rgb "{}" linewidth 0.1 pointtype 7 pointsize {:g}*marker)", colour,
        diameter);
  };
  return {dots("white", size + rim), dots("black", size)};
}

std::string palette(std::size_t bands, bool is_signed) {
  return fmt::format("maxcolors {} defined ({})", bands,
                     is_signed ? signed_colours : rising_colours);
}

}  // namespace ritzkit::drawing
