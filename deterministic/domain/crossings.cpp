#include <ritzkit/deterministic/domain/crossings.hpp>

#include <algorithm>
#include <optional>

namespace ritzkit::dirichlet {
namespace {

using Level = std::function<Array(const Array& t)>;
constexpr int zoom = 32;  ///< Intervals in each closer look along a path.

/// In the first look along an axis, which is taken once and must tell thousands of layers apart.
constexpr int axis_scan = 8191;

// All are lengths in t, which runs from 0 to 1.
constexpr double last_digit = 2e-16;
constexpr double narrowest_dip = 1e-9;  ///< Its depth goes by the square of this, and is round-off.
constexpr double end_inset = 1e-11;     ///< A zero at an end of the path is no crossing.
constexpr double same_zero = 1e-13;     ///< Two levels find one zero to within some roundings.

/// Narrows an interval whose ends differ in sign down to round-off.
double narrow(const Level& level, double from, double to) {
  while (to - from > last_digit) {
    const Array t = Array::LinSpaced(zoom + 1, from, to);
    const Array s = level(t);
    int i = 1;
    while (i < zoom && (s[i] > 0) == (s[0] > 0)) ++i;
    if (s[i - 1] == 0 || s[i] == 0) return s[i] == 0 ? t[i] : t[i - 1];
    if (t[i] - t[i - 1] >= to - from) break;
    from = t[i - 1];
    to = t[i];
  }
  return (from + to) / 2;
}

/// Whether |s| has a minimum at sample i that may reach zero between the samples.
bool dips(const Array& s, Index i) {
  const Index last = s.size() - 1, middle = std::clamp<Index>(i, 1, last - 1);
  const double bend = (s[middle - 1] - 2 * s[middle] + s[middle + 1]) * (s[i] > 0 ? 1 : -1);
  return std::abs(s[i]) < bend && (i == 0 || std::abs(s[i]) <= std::abs(s[i - 1])) &&
         (i == last || std::abs(s[i]) < std::abs(s[i + 1]));
}

/// A point of a dip at which the sign is the opposite of that at its ends, if there is one.
std::optional<double> bottom(const Level& level, double from, double to) {
  while (to - from > narrowest_dip) {
    const Array t = Array::LinSpaced(zoom + 1, from, to);
    const Array s = level(t);
    Index i = 0;
    (s * (s[0] > 0 ? 1 : -1)).minCoeff(&i);
    if ((s[i] > 0) != (s[0] > 0)) return t[i];
    if (!dips(s, i)) break;
    from = t[std::max<Index>(i - 1, 0)];
    to = t[std::min<Index>(i + 1, zoom)];
  }
  return std::nullopt;
}

}  // namespace

std::vector<Crossing> crossings(const Program& levels, const Path& path, int scan) {
  std::vector<Crossing> found;
  const Array t = Array::LinSpaced(scan + 1, end_inset, 1 - end_inset);
  const Points samples = levels(path(t));
  for (int which = 0; which < samples.cols(); ++which) {
    const Level level = [&](const Array& at) -> Array { return levels(path(at)).col(which); };
    const Array s = samples.col(which);
    for (int i = 0; i <= scan; ++i) {
      const int before = std::max(i - 1, 0), after = std::min(i + 1, scan);
      if ((s[i] > 0) != (s[after] > 0)) {
        found.push_back({narrow(level, t[i], t[after]), which});
      } else if ((s[i] > 0) == (s[before] > 0) && dips(s, i)) {
        if (const auto middle = bottom(level, t[before], t[after])) {
          found.push_back({narrow(level, t[before], *middle), which});
          found.push_back({narrow(level, *middle, t[after]), which});
        }
      }
    }
  }
  std::ranges::stable_sort(found, {}, &Crossing::t);
  return found;
}

std::vector<double> zeros(std::vector<Formula> levels, double from, double to,
                          const std::string& variable) {
  std::erase_if(levels,
                [&](const Formula& level) { return variables(level) != std::set{variable}; });
  std::vector<double> found;
  if (levels.empty()) return found;
  const Path line = [&](const Array& t) -> Points { return from + (to - from) * t; };
  for (const Crossing& crossing : crossings(Program(levels, {variable}), line, axis_scan)) {
    const double x = from + (to - from) * crossing.t;
    if (found.empty() || x - found.back() > same_zero * (to - from)) found.push_back(x);
  }
  return found;
}

std::vector<Formula> all_switches(const std::vector<Formula>& formulas) {
  std::vector<Formula> all;
  for (const Formula& formula : formulas) {
    for (const Formula& level : switches(formula)) all.push_back(level);
  }
  return all;
}

std::vector<Formula> seams(const std::vector<Formula>& formulas) {
  std::vector<Formula> all = all_switches(formulas);
  for (const Formula& node : nodes(formulas)) {
    if (node.op() == Op::atan2 && !node.arguments()[0].constant()) {
      all.push_back(node.arguments()[0]);
    }
  }
  return all;
}

}  // namespace ritzkit::dirichlet
