#include <ritzkit/common/report/drawing/contour.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>
#include <utility>

namespace ritzkit::drawing {
namespace {

constexpr double outside = std::numeric_limits<double>::quiet_NaN();

/// Positive if the loop runs anticlockwise.
double signed_area(const Path& loop) {
  double twice = 0;
  for (std::size_t i = 1; i < loop.size(); ++i) {
    twice += (loop[i - 1].x - loop[i].x) * (loop[i - 1].y + loop[i].y - 2 * loop[0].y);
  }
  return twice / 2;
}

bool encloses(const Path& loop, Point p) {
  bool inside = false;
  for (std::size_t i = 1; i < loop.size(); ++i) {
    const Point a = loop[i - 1], b = loop[i];
    if ((a.y > p.y) != (b.y > p.y) && p.x < a.x + (p.y - a.y) / (b.y - a.y) * (b.x - a.x)) {
      inside = !inside;
    }
  }
  return inside;
}

/// The values with a rim of NaN, `width` points wide.
Points padded(const Points& values, Index width) {
  Points result = Points::Constant(values.rows() + 2 * width, values.cols() + 2 * width, outside);
  result.block(width, width, values.rows(), values.cols()) = values;
  return result;
}

/// Marching squares. NaN is below every level and the grid has a rim of it, so all contours close.
/// Edge 2n runs from node n along x, and edge 2n + 1 along y.
class Tracer {
 public:
  struct Crossing {
    Point point;
    bool at_rim;  ///< Whether the field ends here, as opposed to passing the level.
  };

  explicit Tracer(const Field& field)
      : field_(field), grid_(padded(field.values, 1)), next_(2 * grid_.size(), -1) {}

  /// The loops around the region where the field is at least `level`, which is on their left.
  std::vector<std::vector<Crossing>> loops(double level) {
    std::vector<Index> starts;
    for (Index j = 0; j + 1 < grid_.cols(); ++j) {
      for (Index i = 0; i + 1 < grid_.rows(); ++i) link(i + j * grid_.rows(), level, starts);
    }
    std::vector<std::vector<Crossing>> result;
    for (Index edge : starts) {
      if (next_[edge] < 0) continue;
      std::vector<Crossing>& loop = result.emplace_back();
      for (; edge >= 0; edge = std::exchange(next_[edge], -1)) loop.push_back(cross(edge, level));
    }
    return result;
  }

 private:
  /// Going round the cell, joins each edge that leaves the region to one that enters it.
  void link(Index n, double level, std::vector<Index>& starts) {
    const Index up = n + grid_.rows();
    const std::array corners{grid_(n), grid_(n + 1), grid_(up + 1), grid_(up)};
    const auto above = [&](int k) { return corners[k % 4] >= level; };
    if ((above(0) + above(1) + above(2) + above(3)) % 4 == 0) return;
    const std::array edges{2 * n, 2 * n + 3, 2 * up, 2 * n + 1};
    const bool centre = corners[0] + corners[1] + corners[2] + corners[3] >= 4 * level;
    for (int k = 0; k < 4; ++k) {
      if (!above(k) || above(k + 1)) continue;
      int entry = k;
      while (above(entry) || !above(entry + 1)) entry += centre ? 1 : 3;  // Decides at a saddle.
      next_[edges[k]] = edges[entry % 4];
      starts.push_back(edges[k]);
    }
  }

  [[nodiscard]] Crossing cross(Index edge, double level) const {
    const Index n = edge / 2, along_y = edge % 2, rows = grid_.rows();
    const double a = grid_(n), b = grid_(n + (along_y ? rows : 1));
    double t = (level - a) / (b - a);
    if (!std::isfinite(b)) t = 0;  // At a hole, the contour stays at the end that has a value.
    if (!std::isfinite(a)) t = 1;
    const Index i = n % rows - 1, j = n / rows - 1;
    const auto place = [](Range range, double index, Index count) {
      return std::lerp(range.from, range.to, index / std::max(count - 1.0, 1.0));
    };
    return {{place(field_.x, i + (along_y ? 0 : t), field_.values.rows()),
             place(field_.y, j + (along_y ? t : 0), field_.values.cols())},
            std::isnan(a) || std::isnan(b)};
  }

  const Field& field_;
  Points grid_;
  std::vector<Index> next_;  ///< The edge that a contour reaches after this one, or −1.
};

/// The same for two points that differ by round-off. It rounds at an irrational offset, where no
/// vertex will be.
Point rounded(Point p, double tolerance) {
  constexpr double offset = 0.381966;
  return {std::floor(p.x / tolerance + offset), std::floor(p.y / tolerance + offset)};
}

bool is_loop(const Path& path, double tolerance) {
  return rounded(path.front(), tolerance) == rounded(path.back(), tolerance);
}

/// Nothing if a piece is left open.
std::vector<Path> closed_loops(std::vector<Path> pieces, double tolerance) {
  std::vector<Path> loops = joined(std::move(pieces), tolerance);
  const auto closed = [&](const Path& path) { return is_loop(path, tolerance); };
  return std::ranges::all_of(loops, closed) ? loops : std::vector<Path>();
}

}  // namespace

std::vector<Path> joined(std::vector<Path> pieces, double tolerance) {
  std::multimap<Point, Path*> ends;
  for (Path& piece : pieces) {
    ends.emplace(rounded(piece.front(), tolerance), &piece);
    ends.emplace(rounded(piece.back(), tolerance), &piece);
  }
  const auto extend = [&](Path& path) {
    while (!is_loop(path, tolerance)) {
      auto [end, last] = ends.equal_range(rounded(path.back(), tolerance));
      while (end != last && end->second->empty()) ++end;
      if (end == last) return;
      Path piece = std::exchange(*end->second, {});
      if (rounded(piece.front(), tolerance) != end->first) std::ranges::reverse(piece);
      path.insert(path.end(), piece.begin() + 1, piece.end());
    }
  };
  std::vector<Path> paths;
  for (Path& first : pieces) {
    if (first.empty()) continue;
    Path& path = paths.emplace_back(std::exchange(first, {}));
    extend(path);
    if (is_loop(path, tolerance)) continue;
    std::ranges::reverse(path);
    extend(path);
  }
  return paths;
}

std::vector<Path> paths_of(const Array& x, const Array& y) {
  std::vector<Path> paths;
  bool lifted = true;
  for (Index i = 0; i < std::min(x.size(), y.size()); ++i) {
    const bool drawn = std::isfinite(x[i]) && std::isfinite(y[i]);
    if (drawn && lifted) paths.emplace_back();
    if (drawn) paths.back().push_back({x[i], y[i]});
    lifted = !drawn;
  }
  return paths;
}

// Douglas and Peucker: keep the point farthest from a chord, until all are near their chords.
Path simplified(const Path& path, Point tolerance) {
  const auto squared_distance = [&](Point p, Point a, Point b) {
    const Point u{(b.x - a.x) / tolerance.x, (b.y - a.y) / tolerance.y};
    const Point v{(p.x - a.x) / tolerance.x, (p.y - a.y) / tolerance.y};
    const double length = u.x * u.x + u.y * u.y;
    const double t = length > 0 ? std::clamp((u.x * v.x + u.y * v.y) / length, 0.0, 1.0) : 0;
    return std::pow(v.x - t * u.x, 2) + std::pow(v.y - t * u.y, 2);
  };
  if (path.size() < 3) return path;
  Path result{path.front()};
  std::size_t from = 0;
  for (std::vector<std::size_t> ahead{path.size() - 1}; !ahead.empty();) {
    const std::size_t to = ahead.back();
    std::size_t farthest = from;
    double worst = 1;
    for (std::size_t i = from + 1; i < to; ++i) {
      const double distance = squared_distance(path[i], path[from], path[to]);
      if (distance > worst) std::tie(worst, farthest) = std::pair(distance, i);
    }
    if (farthest > from) {
      ahead.push_back(farthest);
    } else {
      result.push_back(path[to]);
      from = to;
      ahead.pop_back();
    }
  }
  return result;
}

std::vector<Path> level_lines(const Field& field, double level) {
  std::vector<Path> lines;
  for (std::vector<Tracer::Crossing>& loop : Tracer(field).loops(level)) {
    std::ranges::rotate(loop, std::ranges::find(loop, true, &Tracer::Crossing::at_rim));
    lines.emplace_back();
    for (const auto& [point, at_rim] : loop) {
      if (!at_rim) lines.back().push_back(point);
      if (at_rim && !lines.back().empty()) lines.emplace_back();
    }
  }
  std::erase_if(lines, [](const Path& line) { return line.size() < 2; });
  return lines;
}

std::vector<Patch> patches(const Field& field, const std::vector<double>& levels) {
  std::vector<Patch> found;
  std::multimap<float, std::size_t, std::greater<>> by_area;  // Equal ones stay in their order.
  const double frame = (field.x.to - field.x.from) * (field.y.to - field.y.from);
  Tracer tracer(field);
  for (int k = 0; k + 1 < std::ssize(levels); ++k) {
    const double level = k == 0 ? -std::numeric_limits<double>::infinity() : levels[k];
    for (const std::vector<Tracer::Crossing>& crossings : tracer.loops(level)) {
      Path loop;
      for (const Tracer::Crossing& crossing : crossings) loop.push_back(crossing.point);
      const double area = signed_area(loop) / frame;
      const bool gap = area < 0 && std::ranges::all_of(crossings, &Tracer::Crossing::at_rim);
      constexpr double invisible = 1e-6;  // Of the frame: less than a dot in print.
      if (std::abs(area) < invisible || (gap && k > 0)) continue;
      by_area.emplace(std::abs(area), found.size());
      found.push_back({std::move(loop), area > 0 ? k : k - 1});
    }
  }
  std::vector<Patch> sorted;
  for (const auto& [area, index] : by_area) sorted.push_back(std::move(found[index]));
  return sorted;
}

Field extended(Field field) {
  for (int layer = 0; layer < 3; ++layer) {
    const Points known = padded(field.values, 2);
    for (Index j = 0; j < field.values.cols(); ++j) {
      for (Index i = 0; i < field.values.rows(); ++i) {
        if (!std::isnan(field.values(i, j))) continue;
        double sum = 0, count = 0;
        for (const auto& [di, dj] : {std::pair(1, 0), {-1, 0}, {0, 1}, {0, -1}}) {
          const double near = known(i + 2 + di, j + 2 + dj);
          const double far = known(i + 2 + 2 * di, j + 2 + 2 * dj);
          if (std::isnan(near)) continue;
          sum += std::isnan(far) ? near : 2 * near - far;
          ++count;
        }
        if (count > 0) field.values(i, j) = sum / count;
      }
    }
  }
  return field;
}

std::vector<Path> cover_outside(const std::vector<Path>& outline, Range x, Range y) {
  constexpr double same_point = 1e-7;  // Of the frame: ends that differ by round-off.
  std::vector<Path> loops = closed_loops(outline, same_point * (x.to - x.from + y.to - y.from));
  if (loops.empty()) return {};
  Path& outer = *std::ranges::max_element(
      loops, {}, [](const Path& loop) { return std::abs(signed_area(loop)); });
  const auto is_hole = [&](const Path& loop) {
    return &loop == &outer || encloses(outer, loop[0]);
  };
  if (!std::ranges::all_of(loops, is_hole)) return {};

  // Round the domain clockwise from its leftmost point, then round the frame the other way.
  if (signed_area(outer) > 0) std::ranges::reverse(outer);
  outer.pop_back();
  std::ranges::rotate(outer, std::ranges::min_element(outer));
  if (outer.empty()) return {};
  const Point start = outer.front(), gate{x.from, start.y};
  outer.insert(
      outer.end(),
      {start, gate, {x.from, y.from}, {x.to, y.from}, {x.to, y.to}, {x.from, y.to}, gate, start});
  return loops;
}

}  // namespace ritzkit::drawing
