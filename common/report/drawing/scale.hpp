#pragma once

#include <ritzkit/common/report/drawing/figure.hpp>

#include <string>
#include <vector>

namespace ritzkit::drawing {

/// Lengths on the page are in printer's points.
inline constexpr double font_size = 8;

/// About how wide the text is at `font_size`.
[[nodiscard]] double text_width(std::string_view text);

struct Tick {
  double at = 0;
  std::string label;  ///< Empty for a minor tick. A power is written "10^{−8}".
};

/// An axis with its range and ticks settled.
struct Scale {
  std::string label;
  bool logarithmic = false;
  Range range;
  std::vector<Tick> ticks;
  std::string factor;  ///< " / 10^{−4}": the power of ten that the ticks leave out.
  bool named = false;  ///< The labels are a user's text.

  [[nodiscard]] double widest_tick() const;
};

/// The least range that holds all the values added to it.
class Extent {
 public:
  explicit Extent(bool logarithmic = false) : logarithmic_(logarithmic) {}

  /// Ignores a value that the axis cannot show.
  void add(double value);

  /// The range with a `margin`, as a fraction of it, at either end. It is never empty.
  [[nodiscard]] Range range(double margin) const;

  /// On a logarithmic axis, without the values that are more than 20 decades below the greatest.
  /// Even as squares of errors they have ten correct digits, and would only squeeze the rest.
  [[nodiscard]] Extent without_round_off() const;

  [[nodiscard]] bool whole_numbers() const { return whole_numbers_; }

 private:
  bool logarithmic_;
  bool whole_numbers_ = true;
  std::optional<Range> seen_;
};

/// The least of 1, 2 and 5 times a power of ten that is at least `step`.
[[nodiscard]] double round_step(double step);

enum class Direction { horizontal, vertical };

/// Round ticks whose labels do not touch on an axis of this `length`.
[[nodiscard]] Scale scale(const Axis& axis, Range range, double length, Direction direction,
                          double least_step = 0);

}  // namespace ritzkit::drawing
