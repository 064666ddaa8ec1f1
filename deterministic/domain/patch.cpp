#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/domain/patch.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ritzkit::dirichlet {
namespace {

// All are lengths on the unit interval.
constexpr double inset = 1e-9;       ///< Sections keep off the ends, where a map may be singular.
constexpr double past_break = 1e-7;  ///< The next section looked at is clear of the last break.
constexpr double line_precision = 1e-12;  ///< Of a break among lines, which makes the rule exact.
constexpr double plane_precision = 1e-6;  ///< Among planes each step costs fifty times as much.
constexpr double least_piece = 1e-13;     ///< Breaks nearer than this are one but for round-off.

/// Finds and integrates the smooth pieces of a patch, from the last direction to the first.
class Cutter {
 public:
  Cutter(const Patch& patch, const Program& levels)
      : patch_(patch), levels_(levels), at_(Array::Zero(std::ssize(patch.directions))) {}

  /// The unit rule over directions 0 … `axis`, with the others held at `at_`.
  Rule section(int axis) {
    Direction direction = patch_.directions[axis];
    if (axis == 0) {
      for (const Crossing& crossing : crossings(levels_, line())) {
        direction.breaks.push_back(crossing.t);
      }
      const Rule rule = unit_rule(direction);
      return {unit_points(rule.points.col(0)), rule.weights};
    }
    cut_across(direction, axis);
    const Rule outer = unit_rule(direction);
    std::vector<Rule> sections;
    for (Index i = 0; i < outer.size(); ++i) {
      at_[axis] = outer.points(i);
      sections.push_back(section(axis - 1));
      sections.back().weights *= outer.weights[i];
    }
    return join(sections);
  }

 private:
  using Pattern = std::vector<int>;

  [[nodiscard]] Points unit_points(const Array& t) const {
    Points points = at_.transpose().replicate(t.size(), 1);
    points.col(0) = t;
    return points;
  }

  [[nodiscard]] Path line() const {
    return [this](const Array& t) {
      return patch_.map({unit_points(t), Array::Ones(t.size())}).points;
    };
  }

  /// The signs at the start of the current line, and the order of the jumps along it.
  [[nodiscard]] Pattern line_pattern() const {
    const std::vector<Crossing> found = crossings(levels_, line());
    const Points start = levels_(line()(Array::Constant(1, found.empty() ? 0.5 : found[0].t / 2)));
    Pattern pattern;
    for (const double level : start.reshaped()) pattern.push_back(level > 0 ? 1 : 0);
    for (const Crossing& crossing : found) pattern.push_back(crossing.which);
    return pattern;
  }

  /// What the section at `v` looks like: a line's pattern, or the changing ones of a plane's lines.
  Pattern pattern(int axis, double v) {
    at_[axis] = v;
    if (axis == 1) return line_pattern();
    Pattern all, before;
    for (int i = 0; i <= lines; ++i) {
      const Pattern next = pattern(1, sample(i));
      if (next != before) all.insert(all.end(), next.begin(), next.end());
      before = next;
    }
    return all;
  }

  /// Equal steps, just off the simple fractions at which a jump is likely to lie.
  static double sample(int i) { return std::clamp((i + 0.005) / lines, inset, 1 - inset); }

  /// Adds a break wherever the pattern changes. A line that grazes a jump leaves a square root.
  void cut_across(Direction& direction, int axis) {
    const double precision = axis == 1 ? line_precision : plane_precision;
    const std::size_t most_breaks = direction.breaks.size() + (axis == 1 ? 64 : 8);
    double from = inset;
    Pattern before = pattern(axis, from);
    std::vector<double> stops;  // The breaks so far crowd about any small region of the data.
    for (const double known : direction.breaks)
      stops.push_back(std::min(known + past_break, 1 - inset));
    for (int i = 1; i <= lines; ++i) stops.push_back(sample(i));
    std::ranges::sort(stops);
    for (const double to : stops) {
      const Pattern after = pattern(axis, to);
      while (from < to && before != after && direction.breaks.size() < most_breaks) {
        double changed = to;
        while (changed - from > precision) {
          const double middle = (from + changed) / 2;
          if (pattern(axis, middle) == before) {
            from = middle;
          } else {
            changed = middle;
          }
        }
        direction.breaks.push_back(changed);
        direction.graded = direction.graded || axis == 1;
        from = std::min(changed + past_break, to);
        before = pattern(axis, from);
      }
      from = to;
      before = after;
    }
  }

  static constexpr int lines = 48;
  const Patch& patch_;
  const Program& levels_;
  Array at_;
};

/// The Gauss points for a piece of this length. A polynomial oscillates fastest at the ends, where
/// a piece holds √length of its zeros.
int points_on(const Direction& direction, double length) {
  const int n =
      direction.periodic ? static_cast<int>(std::numbers::pi * direction.points) : direction.points;
  const double share = direction.periodic ? length : std::sqrt(length);
  return std::min(n, static_cast<int>(share * n) + 4 + n / 8);
}

}  // namespace

bool follow_features(Patch& patch, const Features& features, double most_pieces) {
  const Cuts cuts = features.cuts(
      [&](const std::vector<Rule>& factors) { return patch.map(tensor_product(factors)).points; },
      static_cast<int>(patch.directions.size()),
      [&](int axis, double length) { return points_on(patch.directions[axis], length); },
      most_pieces);
  for (std::size_t axis = 0; axis < cuts.along.size(); ++axis) {
    std::ranges::copy(cuts.along[axis], std::back_inserter(patch.directions[axis].breaks));
  }
  return cuts.complete;
}

Rule unit_rule(const Direction& direction) {
  if (direction.periodic && direction.breaks.empty()) {
    const int n = direction.points;
    return {(Array::LinSpaced(2 * n, 0, 2 * n - 1) + 0.5) / (2 * n),
            Array::Constant(2 * n, 0.5 / n)};
  }
  std::vector<double> breaks = direction.breaks;
  breaks.push_back(1);
  std::ranges::sort(breaks);
  std::vector<Rule> pieces;
  double from = 0;
  for (const double to : breaks) {
    if (to - from < least_piece) continue;
    const int count = points_on(direction, to - from);
    pieces.push_back(direction.graded ? graded_gauss(count, from, to)
                                      : gauss_legendre(count, from, to));
    from = to;
  }
  return join(pieces);
}

Rule patch_rule(const Patch& patch) {
  std::vector<Rule> factors;
  for (const Direction& direction : patch.directions) factors.push_back(unit_rule(direction));
  return patch.map(tensor_product(factors));
}

Rule patch_rule(const Patch& patch, const Program& levels) {
  return patch.map(Cutter(patch, levels).section(static_cast<int>(patch.directions.size()) - 1));
}

}  // namespace ritzkit::dirichlet
