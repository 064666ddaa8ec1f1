#include <ritzkit/deterministic/domain/domain.hpp>
#include <ritzkit/deterministic/domain/edges.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

using Point = Eigen::Array<double, 1, Eigen::Dynamic>;

Box bounds_of(const Box& box) { return box; }

Box bounds_of(const Polygon& polygon) {
  Box box;
  for (const int axis : {0, 1}) {
    const auto [least, most] =
        std::ranges::minmax(polygon.vertices, {}, [&](const Vertex& v) { return v[axis]; });
    box.axes.push_back({least[axis], most[axis]});
  }
  return box;
}

Box bounds_of(const Ellipse& ellipse) {
  Box box;
  for (std::size_t i = 0; i < ellipse.semi_axes.size(); ++i) {
    box.axes.push_back(
        {ellipse.center[i] - ellipse.semi_axes[i], ellipse.center[i] + ellipse.semi_axes[i]});
  }
  return box;
}

Box bounds_of(const Annulus& ring) {
  return bounds_of(Ellipse{{ring.outer, ring.outer}, {ring.center[0], ring.center[1], 0}});
}

Box bounds_of(const Mesh& mesh) {
  Box box;
  for (const auto& x : mesh.nodes.colwise()) box.axes.push_back({x.minCoeff(), x.maxCoeff()});
  return box;
}

Box bounds_of(const Perforated& shape) {
  return std::visit([](const auto& outline) { return bounds_of(outline); }, shape.outline);
}

bool holds(const Box& box, const Point& x, double margin) {
  for (Index i = 0; i < x.size(); ++i) {
    if (!(x[i] >= box.axes[i][0] - margin && x[i] <= box.axes[i][1] + margin)) return false;
  }
  return true;
}

enum class Side { outside, near, inside };

/// A point is inside if a ray from it crosses the loop an odd number of times.
Side side_of(const std::vector<Vertex>& loop, Complex z, double margin) {
  bool inside = false;
  Complex a(loop.back()[0], loop.back()[1]);
  for (const Vertex& vertex : loop) {
    const Complex b(vertex[0], vertex[1]);
    if (margin > 0 && distance(z, a, b) <= margin) return Side::near;
    const bool rises = b.imag() > z.imag();
    if ((a.imag() > z.imag()) != rises && (cross(b - a, z - a) > 0) == rises) inside = !inside;
    a = b;
  }
  return inside ? Side::inside : Side::outside;
}

bool is_in_hole(const std::vector<Vertex>& loop, const Point& x, double margin) {
  return side_of(loop, {x[0], x[1]}, margin) == Side::inside;
}

bool is_in_hole(const Circle& circle, const Point& x, double margin) {
  return std::hypot(x[0] - circle.center[0], x[1] - circle.center[1]) < circle.radius - margin;
}

bool holds(const Polygon& polygon, const Point& x, double margin) {
  const auto in_hole = [&](const auto& hole) { return is_in_hole(hole, x, margin); };
  return side_of(polygon.vertices, {x[0], x[1]}, margin) != Side::outside &&
         std::ranges::none_of(polygon.holes, in_hole);
}

bool holds(const Ellipse& ellipse, const Point& x, double margin) {
  double sum = 0;
  for (Index i = 0; i < x.size(); ++i) {
    sum += std::pow((x[i] - ellipse.center[i]) / (ellipse.semi_axes[i] + margin), 2);
  }
  return sum <= 1;
}

bool holds(const Annulus& ring, const Point& x, double margin) {
  const double r = std::hypot(x[0] - ring.center[0], x[1] - ring.center[1]);
  return r >= ring.inner - margin && r <= ring.outer + margin;
}

bool holds(const Perforated& shape, const Point& x, double margin) {
  const auto in_hole = [&](const Hole& hole) {
    return std::visit([&](const auto& rim) { return is_in_hole(rim, x, margin); }, hole);
  };
  return std::visit([&](const auto& outline) { return holds(outline, x, margin); },
                    shape.outline) &&
         std::ranges::none_of(shape.holes, in_hole);
}

/// Whether x is in the simplex with these corners, none of its barycentric coordinates being
/// below −slack.
bool in_simplex(const Points& nodes, const std::vector<int>& corners, const Point& x,
                double slack) {
  const Index d = nodes.cols();
  Matrix sides(d, d);
  for (Index i = 0; i < d; ++i) sides.col(i) = nodes.row(corners[i + 1]) - nodes.row(corners[0]);
  const Matrix weights = least_squares(sides, (x - nodes.row(corners[0])).matrix().transpose());
  return weights.minCoeff() >= -slack && weights.sum() <= 1 + slack;
}

bool holds(const Mesh& mesh, const Point& x, double margin) {
  constexpr double bulge = 0.2;  // Of a curved side, as a share of its cell.
  using Split = std::vector<std::vector<int>>;
  static const Split triangle{{0, 1, 2}}, quadrilateral{{0, 1, 2}, {0, 2, 3}};
  static const Split tetrahedron{{0, 1, 2, 3}};
  static const Split hexahedron{{0, 1, 2, 6}, {0, 2, 3, 6}, {0, 3, 7, 6},
                                {0, 7, 4, 6}, {0, 4, 5, 6}, {0, 5, 1, 6}};
  return std::ranges::any_of(mesh.cells, [&](const std::vector<int>& cell) {
    Point least = mesh.nodes.row(cell[0]), most = least;
    for (const int node : cell) {
      least = least.min(mesh.nodes.row(node));
      most = most.max(mesh.nodes.row(node));
    }
    const double size = (most - least).maxCoeff();
    if ((x < least - size / 4).any() || (x > most + size / 4).any()) return false;
    const std::size_t n = cell.size();
    const Split& in_plane = n == 3 || n == 6 ? triangle : quadrilateral;
    const Split& in_space = n == 4 || n == 10 ? tetrahedron : hexahedron;
    const Split& split = x.size() == 2 ? in_plane : in_space;
    const bool flat = x.size() == 2 ? n <= 4 : n == 4;
    return std::ranges::any_of(split, [&](std::vector<int> corners) {
      for (int& corner : corners) corner = cell[corner];
      return in_simplex(mesh.nodes, corners, x, margin / size + (flat || margin == 0 ? 0 : bulge));
    });
  });
}

}  // namespace

int dimension(const Domain& domain) {
  if (const auto* box = std::get_if<Box>(&domain)) return static_cast<int>(box->axes.size());
  if (const auto* mesh = std::get_if<Mesh>(&domain)) return static_cast<int>(mesh->nodes.cols());
  const auto* ellipse = std::get_if<Ellipse>(&domain);
  return ellipse ? static_cast<int>(ellipse->semi_axes.size()) : 2;
}

std::vector<std::string> coordinates(const Domain& domain) {
  std::vector<std::string> names{"x", "y", "z"};
  names.resize(dimension(domain));
  return names;
}

std::vector<std::string> parts(const Domain& domain) {
  if (const auto* mesh = std::get_if<Mesh>(&domain)) return mesh->parts;
  if (std::holds_alternative<Ellipse>(domain)) return {"boundary"};
  if (std::holds_alternative<Annulus>(domain)) return {"inner", "outer"};
  std::vector<std::string> names;
  if (const auto* shape = std::get_if<Perforated>(&domain)) {
    names = parts(outline_of(domain));
    for (std::size_t i = 1; i <= shape->holes.size(); ++i)
      names.push_back(fmt::format("hole{}", i));
    return names;
  }
  if (const auto* polygon = std::get_if<Polygon>(&domain)) {
    for (std::size_t i = 1; i <= polygon->vertices.size(); ++i) {
      names.push_back(fmt::format("edge{}", i));
    }
    for (std::size_t i = 1; i <= polygon->holes.size(); ++i) {
      names.push_back(fmt::format("hole{}", i));
    }
    return names;
  }
  for (const std::string& axis : coordinates(domain)) {
    names.insert(names.end(), {axis + "min", axis + "max"});
  }
  return names;
}

Domain outline_of(const Domain& domain) {
  const auto* shape = std::get_if<Perforated>(&domain);
  if (!shape) return domain;
  return std::visit([](const auto& outline) { return Domain(outline); }, shape->outline);
}

Box bounds(const Domain& domain) {
  return std::visit([](const auto& shape) { return bounds_of(shape); }, domain);
}

double diameter(const Domain& domain) {
  double length = 0;
  for (const auto& [from, to] : bounds(domain).axes) length = std::hypot(length, to - from);
  return length;
}

std::vector<bool> contains(const Domain& domain, const Points& points, double margin) {
  std::vector<bool> inside(points.rows());
  for (Index i = 0; i < points.rows(); ++i) {
    const Point x = points.row(i);
    inside[i] = std::visit([&](const auto& shape) { return holds(shape, x, margin); }, domain);
  }
  return inside;
}

bool contains_typed_point(const Domain& domain, const Points& point) {
  constexpr double margin = 1e-9;  // Of the domain.
  return contains(domain, point, margin * diameter(domain))[0];
}

std::string point_text(const Points& points, Index row) {
  const auto x = [&](Index i) { return points(row, i) + 0.0; };  // Without the sign of a zero.
  if (points.cols() == 1) return fmt::format("x = {:g}", x(0));
  if (points.cols() == 2) return fmt::format("(x, y) = ({:g}, {:g})", x(0), x(1));
  return fmt::format("(x, y, z) = ({:g}, {:g}, {:g})", x(0), x(1), x(2));
}

}  // namespace ritzkit::dirichlet
