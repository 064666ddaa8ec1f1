#include <ritzkit/deterministic/domain/edges.hpp>

#include <algorithm>
#include <numbers>

namespace ritzkit::dirichlet {
namespace {

using std::numbers::pi;

/// Adds a closed chain whose i-th edge, from vertex i to the next, belongs to `parts[i]`.
void add_loop(std::vector<Edge>& all, const std::vector<Vertex>& vertices,
              const std::vector<int>& parts, bool hole) {
  const int n = static_cast<int>(vertices.size());
  const int first = static_cast<int>(all.size());
  const auto vertex = [&](int i) { return Complex(vertices[i % n][0], vertices[i % n][1]); };
  double area = 0;
  for (int i = 0; i < n; ++i) area += cross(vertex(i) - vertex(0), vertex(i + 1) - vertex(0));
  const bool reversed = (area > 0) == hole;
  for (int k = 0; k < n; ++k) {
    const int i = reversed ? n - 1 - k : k;
    all.push_back({.from = vertex(reversed ? i + 1 : i),
                   .to = vertex(reversed ? i : i + 1),
                   .part = parts[i],
                   .next = first + (k + 1) % n});
  }
}

void add_curve(std::vector<Edge>& all, Edge::Curve curve, int part) {
  const int index = static_cast<int>(all.size());
  const Complex start = curve.center + curve.a;
  all.push_back({.from = start, .to = start, .part = part, .next = index, .curve = curve});
}

/// The s at which from + s · direction lies on the edge.
std::vector<double> meetings(const Edge& edge, Complex from, Complex direction) {
  if (edge.curve) {
    const auto scaled = [&](Complex z) {
      return Complex(z.real() / edge.curve->a, z.imag() / edge.curve->b);
    };
    const Complex p = scaled(from - edge.curve->center), d = scaled(direction);
    const double root = std::sqrt(std::pow(dot(p, d), 2) - std::norm(d) * (std::norm(p) - 1));
    return {(-dot(p, d) - root) / std::norm(d), (-dot(p, d) + root) / std::norm(d)};
  }
  const Complex span = edge.to - edge.from;
  const double slant = cross(direction, span);
  const double t = cross(edge.from - from, direction) / slant;
  constexpr double round_off = 1e-9;  // So that a ray through a vertex meets one of its edges.
  const bool parallel = std::abs(slant) < round_off * std::abs(span);
  if (parallel || t < -round_off || t > 1 + round_off) return {};
  return {cross(edge.from - from, span) / slant};
}

}  // namespace

Points as_points(const std::vector<Complex>& points) {
  Points rows(points.size(), 2);
  for (Index i = 0; i < rows.rows(); ++i) rows.row(i) << points[i].real(), points[i].imag();
  return rows;
}

double distance(Complex z, Complex a, Complex b) {
  const double t = std::clamp(dot(z - a, b - a) / std::norm(b - a), 0.0, 1.0);
  return std::sqrt(std::norm(z - a - t * (b - a)));
}

Complex Edge::point(double t) const {
  if (!curve) return from + t * (to - from);
  return curve->center + Complex(curve->a * std::cos(2 * pi * t), curve->b * std::sin(2 * pi * t));
}

Complex Edge::velocity(double t) const {
  if (!curve) return to - from;
  return 2 * pi * Complex(-curve->a * std::sin(2 * pi * t), curve->b * std::cos(2 * pi * t));
}

Points Edge::points(const Array& t) const {
  std::vector<Complex> along;
  for (const double each : t) along.push_back(point(each));
  return as_points(along);
}

double distance(Complex z, const Edge& edge) {
  if (!edge.curve) return distance(z, edge.from, edge.to);
  const auto& [center, a, b] = *edge.curve;
  if (a == std::abs(b)) return std::abs(std::abs(z - center) - a);
  // In the first quadrant the nearest point is the one place where the distance stops falling.
  const Edge quadrant{.curve = Edge::Curve{0, a, std::abs(b)}};
  const Complex mirrored(std::abs((z - center).real()), std::abs((z - center).imag()));
  double before = 0, after = 0.25;
  constexpr int digits = 52;  // Of a double, in binary.
  for (int halving = 0; halving < digits; ++halving) {
    const double t = (before + after) / 2;
    const bool falling = dot(quadrant.point(t) - mirrored, quadrant.velocity(t)) < 0;
    (falling ? before : after) = t;
  }
  return std::abs(quadrant.point(before) - mirrored);
}

std::vector<Edge> edges(const Domain& domain) {
  std::vector<Edge> all;
  if (dimension(domain) != 2) return all;
  if (const auto* box = std::get_if<Box>(&domain)) {
    const auto [left, right] = box->axes[0];
    const auto [bottom, top] = box->axes[1];
    add_loop(all, {{left, bottom}, {right, bottom}, {right, top}, {left, top}}, {2, 1, 3, 0},
             false);
  } else if (const auto* polygon = std::get_if<Polygon>(&domain)) {
    int part = 0;
    std::vector<int> outer(polygon->vertices.size());
    for (int& each : outer) each = part++;
    add_loop(all, polygon->vertices, outer, false);
    for (const auto& hole : polygon->holes) {
      add_loop(all, hole, std::vector<int>(hole.size(), part++), true);
    }
  } else if (const auto* ellipse = std::get_if<Ellipse>(&domain)) {
    const Complex center(ellipse->center[0], ellipse->center[1]);
    add_curve(all, {center, ellipse->semi_axes[0], ellipse->semi_axes[1]}, 0);
  } else if (const auto* annulus = std::get_if<Annulus>(&domain)) {
    const Complex center(annulus->center[0], annulus->center[1]);
    add_curve(all, {center, annulus->inner, -annulus->inner}, 0);
    add_curve(all, {center, annulus->outer, annulus->outer}, 1);
  } else if (const auto* shape = std::get_if<Perforated>(&domain)) {
    const Domain outline = outline_of(domain);
    all = edges(outline);
    for (int part = static_cast<int>(parts(outline).size()); const Hole& hole : shape->holes) {
      if (const auto* circle = std::get_if<Circle>(&hole)) {
        const auto& [center, radius] = *circle;
        add_curve(all, {{center[0], center[1]}, radius, -radius}, part++);
      } else {
        const auto& vertices = std::get<std::vector<Vertex>>(hole);
        add_loop(all, vertices, std::vector<int>(vertices.size(), part++), true);
      }
    }
  }
  return all;
}

Wedge wedge(Complex tip, Complex arriving, Complex leaving) {
  return {tip, leaving / std::abs(leaving), std::numbers::pi - std::arg(leaving / arriving)};
}

std::vector<Wedge> wedges(const std::vector<Edge>& all) {
  std::vector<Wedge> found;
  for (const Edge& edge : all) {
    found.push_back(wedge(edge.to, edge.velocity(1), all[edge.next].velocity(0)));
  }
  return found;
}

double free_path(const std::vector<Edge>& edges, Complex from, Complex direction, double most) {
  constexpr double own_edge = 1e-8;   // The ray meets the edge that it starts on within this share.
  constexpr double rounding = 1e-14;  // Or within this of its position, if the edge is very short.
  const double start =
      own_edge * most + rounding * std::sqrt(std::norm(from) / std::norm(direction));
  for (const Edge& edge : edges) {
    for (const double s : meetings(edge, from, direction)) {
      if (s > start) most = std::min(most, s);
    }
  }
  return most;
}

}  // namespace ritzkit::dirichlet
