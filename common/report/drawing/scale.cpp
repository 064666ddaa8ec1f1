#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/report/drawing/scale.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::drawing {
namespace {

constexpr double slack = 1e-9;

int exponent(double x) { return static_cast<int>(std::floor(std::log10(x) + slack)); }

std::string decimal(double x, int decimals) {
  return fmt::format("{}{:.{}f}", x < 0 ? "−" : "", std::abs(x), std::max(decimals, 0));
}

/// The multiples of `step` in the range, labelled in units of 10^`power`.
std::vector<Tick> even_ticks(Range range, double step, int power, bool negated) {
  std::vector<Tick> ticks;
  const double first = std::ceil(range.from / step - slack);
  for (int i = 0; first + i <= range.to / step + slack; ++i) {
    const double at = (first + i) * step;
    const double shown = negated ? -at : at;
    ticks.push_back(
        {at, at == 0 ? "0" : decimal(shown / std::pow(10, power), power - exponent(step))});
  }
  return ticks;
}

/// Every `stride`-th power of ten; over few decades also 2 to 9 times each.
std::vector<Tick> decade_ticks(Range range, int stride) {
  const double decades = std::log10(range.to) - std::log10(range.from);
  constexpr Range without_powers{1e-3, 5e3};  // Such labels have four digits at most.
  const bool plain = range.from > without_powers.from && range.to < without_powers.to;
  std::vector<Tick> ticks;
  for (int power = exponent(range.from); power <= exponent(range.to); ++power) {
    for (int digit = 1; digit <= (decades < 7 ? 9 : 1); ++digit) {
      const double at = digit * std::pow(10, power);
      if (at < range.from * (1 - slack) || at > range.to * (1 + slack)) continue;
      const bool between =
          decades < 2 && stride == 1 && (plain ? digit == 2 || digit == 5 : digit == 3);
      std::string label;
      if ((digit == 1 && power % stride == 0) || between) {
        const std::string factor = digit == 1 ? "" : fmt::format("{}×", digit);
        label = plain ? decimal(at, -power) : fmt::format("{}10^{{{}}}", factor, decimal(power, 0));
      }
      if (!label.empty() || decades < 25) ticks.push_back({at, label});
    }
  }
  return ticks;
}

double width_in_ems(char32_t c) {
  constexpr char32_t first_ideograph = 0x2E80;
  const auto among = [c](std::u32string_view set) { return set.find(c) != set.npos; };
  if (among(U"^{}")) return 0;
  if (among(U" .,:;()[]|ijlftr")) return 0.36;
  if (among(U"mwMW−+=×…")) return 0.88;
  return c > first_ideograph ? 1 : 0.64;
}

/// Beyond these, the arithmetic of an axis would overflow or underflow.
constexpr double largest_drawn = 1e300, least_drawn = 1e-290;

/// Values that differ by less than this share of their size are drawn as a constant.
constexpr double flat_range = 1e-10;

}  // namespace

double text_width(std::string_view text) {
  double ems = 0;
  for (const char32_t c : characters(text)) ems += width_in_ems(c);
  return ems * font_size;
}

double Scale::widest_tick() const {
  double widest = 0;
  for (const Tick& tick : ticks) widest = std::max(widest, text_width(tick.label));
  return widest;
}

void Extent::add(double value) {
  if (!(std::abs(value) < largest_drawn) || (logarithmic_ && value < least_drawn)) return;
  whole_numbers_ = whole_numbers_ && value == std::floor(value);
  seen_ =
      seen_ ? Range{std::min(seen_->from, value), std::max(seen_->to, value)} : Range{value, value};
}

Extent Extent::without_round_off() const {
  constexpr double least_share = 1e-20;
  Extent kept = *this;
  if (logarithmic_ && seen_) kept.seen_->from = std::max(seen_->from, least_share * seen_->to);
  return kept;
}

Range Extent::range(double margin) const {
  if (logarithmic_) {
    const auto [from, to] = seen_.value_or(Range{1, 10});
    const double decades = std::log10(to) - std::log10(from);
    const double factor = std::pow(10, std::clamp(margin * decades, (1.1 - decades) / 2, 5.0));
    const double shift =
        whole_numbers_ && decades < 1 ? factor / 1.12 : 1;  // No room for fractions.
    return {from / factor * shift, to * factor * shift};
  }
  const auto [from, to] = seen_.value_or(Range{0, 1});
  const double size = std::max(std::abs(from), std::abs(to));
  if (size < least_drawn) return {-1, 1};
  if (to - from < flat_range * size) return {from - size / 10, to + size / 10};
  const double room = margin * (to - from);
  return {from - room, to + room};
}

double round_step(double step) {
  const double unit = std::pow(10, exponent(step));
  for (const double digit : {1, 2, 5}) {
    if (digit * unit >= step * (1 - slack)) return digit * unit;
  }
  return 10 * unit;
}

Scale scale(const Axis& axis, Range range, double length, Direction direction, double least_step) {
  Scale result{axis.label, axis.logarithmic, range};
  const auto crowded = [&](double fraction) {
    const double needed =
        direction == Direction::vertical ? 2.1 * font_size : result.widest_tick() + 1.2 * font_size;
    return fraction < 1 && fraction * length < needed;
  };
  if (axis.logarithmic) {
    const double decades = std::log10(range.to) - std::log10(range.from);
    int stride = 0;
    do {
      stride = stride < 5 ? stride + 1 : static_cast<int>(round_step(stride + 1));
      result.ticks = decade_ticks(range, stride);
    } while (crowded(stride / decades));
    return result;
  }
  const double span = range.to - range.from;
  const int magnitude = exponent(std::max(std::abs(range.from), std::abs(range.to)));
  const int power = magnitude >= 5 || magnitude < -2 ? magnitude : 0;
  if (power != 0) result.factor = fmt::format(" / 10^{{{}}}", decimal(power, 0));
  for (double step = round_step(std::max(span / 7.5, least_step));; step = round_step(1.5 * step)) {
    result.ticks = even_ticks(range, step, power, axis.negated);
    if (!crowded(step / span)) return result;
  }
}

}  // namespace ritzkit::drawing
