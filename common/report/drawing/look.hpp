#pragma once

#include <ritzkit/common/report/drawing/figure.hpp>

#include <string>

/// The colours, dashes and markers of every figure, in gnuplot's words.
namespace ritzkit::drawing {

/// Of one curve; more would only blot the page.
inline constexpr Index most_markers = 4000;

/// What follows `with` in a plot command. The `nth` guide or exact curve of a panel has its own
/// dashes.
[[nodiscard]] std::string pen(const Curve& curve, std::size_t look, std::size_t nth);

/// Black over a wider white, which shows on any colour.
struct Haloed {
  std::string under, over;
};

/// For a seam or for points, on a filled map.
[[nodiscard]] Haloed pens_on_colours(const Curve& curve);

/// What follows `set palette`.
[[nodiscard]] std::string palette(std::size_t bands, bool is_signed);

}  // namespace ritzkit::drawing
