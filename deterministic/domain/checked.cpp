#include <ritzkit/deterministic/domain/bent.hpp>
#include <ritzkit/deterministic/domain/domain.hpp>
#include <ritzkit/deterministic/domain/edges.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

constexpr std::size_t most_vertices = 2000;

constexpr std::size_t most_holes = 400;  ///< Beside an outline with curves or round holes.

/// A gap below this share of a hole's radius takes thousands of cells, and is likely meant to be 0.
constexpr double least_gap = 1e-4;

/// A smaller hole than this share of the diameter keeps too few digits of its shape.
constexpr double least_radius = 1e-7;

/// Vertices nearer than this share of the diameter are one, as typed to ten digits.
constexpr double same_vertex = 1e-10;

/// A side this short against its distance from the origin keeps nine digits of a position in it.
constexpr double least_relative_length = 1e-7;

/// Between these, the high powers of a length that F and its errors hold stay within a double.
constexpr double least_length = 1e-20, most_length = 1e20;

void check(const Box& box, const Location& location) {
  if (box.axes.empty() || box.axes.size() > 3) {
    throw InputError(location, fmt::format("the box has {} axes. Give one [from, to] for each of "
                                           "one to three axes, as in [[0, 1], [0, 2]].",
                                           box.axes.size()));
  }
  for (std::size_t i = 0; i < box.axes.size(); ++i) {
    const auto [from, to] = box.axes[i];
    if (from < to) continue;
    throw InputError(location, fmt::format("the box runs from {:g} to {:g} along {}, so it is "
                                           "empty. Write each axis as [from, to], the smaller "
                                           "number first.",
                                           from, to, "xyz"[i]));
  }
}

void check(const Ellipse& ellipse, const Location& location) {
  const auto& axes = ellipse.semi_axes;
  if (axes.size() < 2 || axes.size() > 3 ||
      !std::ranges::all_of(axes, [](double a) { return a > 0; })) {
    throw InputError(location,
                     "an ellipse needs two or three positive semi-axes. The unit disk is [1, 1], "
                     "and the unit ball [1, 1, 1].");
  }
}

void check(const Annulus& ring, const Location& location) {
  if (ring.inner > 0 && ring.inner < ring.outer) return;
  throw InputError(location, fmt::format("the annulus has radii {:g} and {:g}. They must be "
                                         "positive, the inner one first. A disk is an ellipse.",
                                         ring.inner, ring.outer));
}

void check(const Mesh& mesh, const Location& location) {
  check_cells(mesh, location);
  for (const Mesh::Face& face : mesh.boundary) {
    if (face.part >= 0 && face.part < std::ssize(mesh.parts)) continue;
    throw InputError(location, "a boundary face of the mesh is in a part that has no name.");
  }
}

/// Drops a last vertex that repeats the first, and refuses any other edge of no length.
void open_loop(std::vector<Vertex>& loop, double tolerance, const Location& location) {
  const auto same = [&](const Vertex& a, const Vertex& b) {
    return std::hypot(a[0] - b[0], a[1] - b[1]) <= tolerance;
  };
  if (loop.size() > 1 && same(loop.front(), loop.back())) loop.pop_back();
  if (loop.size() < 3) {
    throw InputError(location, fmt::format("a polygon needs at least three vertices, and this "
                                           "one has {}.",
                                           loop.size()));
  }
  for (std::size_t i = 0; i < loop.size(); ++i) {
    if (!same(loop[i], loop[(i + 1) % loop.size()])) continue;
    throw InputError(location, fmt::format("the polygon has the vertex ({:g}, {:g}) twice in a "
                                           "row. Remove one of them.",
                                           loop[i][0], loop[i][1]));
  }
}

/// Whether two edges share a point, other than the vertex at which `a` hands over to `b`.
bool meet(const Edge& a, const Edge& b, bool a_then_b, bool b_then_a, double tolerance) {
  const auto on = [&](Complex z, const Edge& e) { return distance(z, e.from, e.to) <= tolerance; };
  if (!a_then_b && (on(a.to, b) || on(b.from, a))) return true;
  if (!b_then_a && (on(b.to, a) || on(a.from, b))) return true;
  const auto straddles = [&](const Edge& e, const Edge& line) {
    const Complex span = line.to - line.from;
    const auto [low, high] =
        std::minmax({cross(span, e.from - line.from), cross(span, e.to - line.from)});
    return std::min(-low, high) > tolerance * std::sqrt(std::norm(span));
  };
  return straddles(a, b) && straddles(b, a);
}

/// Of the straight edges.
void check_simple(const Domain& domain, double tolerance, const Location& location) {
  const std::vector<Edge> all = edges(domain);
  for (int i = 0; i < std::ssize(all); ++i) {
    for (int j = 0; j < i; ++j) {
      if (all[i].curve || all[j].curve) continue;
      if (!meet(all[i], all[j], all[i].next == j, all[j].next == i, tolerance)) continue;
      const std::vector<std::string> names = parts(domain);
      const auto [first, second] = std::minmax(all[i].part, all[j].part);
      throw InputError(location,
                       fmt::format("the boundary crosses or touches itself, where {} "
                                   "meets {}. List the vertices in their order round the boundary, "
                                   "and keep each hole clear of the other edges.",
                                   names[first], names[second]));
    }
  }
}

void check_holes(const Polygon& polygon, const Location& location) {
  for (std::size_t i = 0; i < polygon.holes.size(); ++i) {
    Polygon others = polygon;
    others.holes.erase(others.holes.begin() + static_cast<std::ptrdiff_t>(i));
    const Vertex& vertex = polygon.holes[i][0];
    if (contains(others, as_points({{vertex[0], vertex[1]}}))[0]) continue;
    throw InputError(location, fmt::format("hole{} lies outside the polygon, or within another "
                                           "hole. Move it inside.",
                                           i + 1));
  }
}

void check(Polygon& polygon, const Location& location) {
  const double tolerance = polygon.vertices.empty() ? 0 : same_vertex * diameter(polygon);
  open_loop(polygon.vertices, tolerance, location);
  std::size_t count = polygon.vertices.size();
  for (auto& hole : polygon.holes) {
    open_loop(hole, tolerance, location);
    count += hole.size();
  }
  if (count > most_vertices) {
    throw InputError(location, fmt::format("the polygon has {} vertices, and the limit is {}. "
                                           "Mesh it with Gmsh and give domain.mesh.",
                                           count, most_vertices));
  }
  check_simple(polygon, tolerance, location);
  check_holes(polygon, location);
}

void check(const Circle& circle, std::size_t number, double size, const Location& location) {
  const auto& [center, radius] = circle;
  const double least = least_radius * std::max(size, std::hypot(center[0], center[1]));
  if (radius > least) return;
  throw InputError(location, fmt::format("hole{} has the radius {:g}. It must be positive, and "
                                         "above {:.1g} for double precision to keep it round.",
                                         number, radius, least));
}

/// Throws InputError unless a round hole keeps clear of all other edges, and a polygonal one of an
/// ellipse.
void check_clearances(const Domain& domain, const Location& location) {
  const std::vector<Edge> all = edges(domain);
  const auto refuse = [&](const Edge& first, const Edge& second, double gap) {
    const std::vector<std::string> names = parts(domain);
    const auto [other, hole] = std::minmax(first.part, second.part);
    throw InputError(
        location,
        fmt::format("{} {} {}. Keep a gap of at least {:g} of its size between "
                    "them. For a notch, or holes that merge, give domain.mesh.",
                    names[hole], gap < -same_vertex * diameter(domain) ? "overlaps" : "touches",
                    names[other], least_gap));
  };
  for (const Edge& rim : std::span(all).subspan(edges(outline_of(domain)).size())) {
    if (!rim.curve) {
      if (!all[0].curve) continue;
      double gap = distance(rim.from, all[0]);
      if (!contains(outline_of(domain), as_points({rim.from}))[0]) gap = -gap;
      if (gap < least_gap * std::abs(rim.to - rim.from)) refuse(rim, all[0], gap);
      continue;
    }
    for (const Edge& other : all) {
      const double gap = distance(rim.curve->center, other) - rim.curve->a;
      if (&other != &rim && gap < least_gap * rim.curve->a) refuse(rim, other, gap);
    }
  }
}

/// No edges cross, so one point of each hole tells where all of it is.
void check_placed(const Perforated& shape, const Location& location) {
  const std::size_t first_hole = parts(outline_of(shape)).size();
  const std::vector<Edge> all = edges(shape);
  for (std::size_t i = 0; i < shape.holes.size(); ++i) {
    Perforated others = shape;
    others.holes.erase(others.holes.begin() + static_cast<std::ptrdiff_t>(i));
    const Edge& rim = *std::ranges::find(all, static_cast<int>(first_hole + i), &Edge::part);
    if (contains(others, as_points({rim.from}))[0]) continue;
    throw InputError(location, fmt::format("hole{} lies outside the domain, or within another "
                                           "hole. Move it inside.",
                                           i + 1));
  }
}

void check(Perforated& shape, const Location& location) {
  std::visit([&](auto& outline) { check(outline, location); }, shape.outline);
  if (dimension(outline_of(shape)) != 2) {
    throw InputError(location, "only a plane domain can have holes. In space, give domain.mesh.");
  }
  const double size = diameter(shape);
  std::size_t count = 0;
  for (std::size_t i = 0; i < shape.holes.size(); ++i) {
    if (auto* loop = std::get_if<std::vector<Vertex>>(&shape.holes[i])) {
      open_loop(*loop, same_vertex * size, location);
      count += loop->size();
    } else {
      check(std::get<Circle>(shape.holes[i]), i + 1, size, location);
    }
  }
  if (shape.holes.size() > most_holes || count > most_vertices) {
    throw InputError(location, fmt::format("there are {} holes with {} vertices, and the limits "
                                           "are {} and {}. Mesh it with Gmsh and give domain.mesh.",
                                           shape.holes.size(), count, most_holes, most_vertices));
  }
  check_simple(shape, same_vertex * size, location);
  check_clearances(shape, location);
  check_placed(shape, location);
}

/// The outline if there are no holes, a polygon if no edge is curved, and otherwise a shape whose
/// outline has no holes of its own.
Domain simplest(Perforated shape) {
  if (shape.holes.empty()) return outline_of(shape);
  auto* polygon = std::get_if<Polygon>(&shape.outline);
  if (!polygon) return shape;
  shape.holes.insert(shape.holes.begin(), polygon->holes.begin(), polygon->holes.end());
  polygon->holes.clear();
  const auto is_round = [](const Hole& hole) { return std::holds_alternative<Circle>(hole); };
  if (std::ranges::any_of(shape.holes, is_round)) return shape;
  for (const Hole& hole : shape.holes)
    polygon->holes.push_back(std::get<std::vector<Vertex>>(hole));
  return *polygon;
}

}  // namespace

void check_cells(const Mesh& mesh, const Location& location) {
  if (mesh.cells.empty()) throw InputError(location, "the mesh has no cells.");
  const auto missing = [&](int node) { return node < 0 || node >= mesh.nodes.rows(); };
  for (const auto& cell : mesh.cells) {
    if (cell.size() != mesh.cells[0].size()) {
      throw InputError(location, "the mesh has cells of several kinds. Mesh it with one kind.");
    }
    if (std::ranges::any_of(cell, missing)) {
      throw InputError(location, "a cell of the mesh names a node that the mesh does not have.");
    }
  }
  for (const Mesh::Face& face : mesh.boundary) {
    if (face.nodes.empty() || face.nodes.size() > 4 || std::ranges::any_of(face.nodes, missing)) {
      throw InputError(location, "a boundary face of the mesh does not name its corners.");
    }
  }
  for (const Mesh::Group& group : mesh.groups) {
    const auto exists = [&](int cell) { return cell >= 0 && cell < std::ssize(mesh.cells); };
    if (std::ranges::all_of(group.cells, exists)) continue;
    throw InputError(location, "a group of the mesh names a cell that the mesh does not have.");
  }
  if (std::ranges::any_of(mesh.periodic, missing)) {
    throw InputError(location, "a periodic node of the mesh is not among its nodes.");
  }
  if (!mesh.nodes.allFinite()) {
    throw InputError(location, "a node of the mesh has a coordinate that is not a number.");
  }
}

Domain checked(Domain domain, const Location& location) {
  if (const auto* shape = std::get_if<Perforated>(&domain)) domain = simplest(*shape);
  std::visit([&](auto& shape) { check(shape, location); }, domain);
  for (const auto& [from, to] : bounds(domain).axes) {
    const double length = to - from;
    const double least = std::max(least_length, least_relative_length * std::abs(from));
    if (length > least && length < most_length) continue;
    throw InputError(location, fmt::format("the domain runs from {} to {}, which double precision "
                                           "cannot resolve. Choose units and an origin near it.",
                                           from, to));
  }
  // Only meshing it shows whether it is too thin.
  if (std::holds_alternative<Perforated>(domain)) (void)BentMesh(domain, {.location = location});
  return domain;
}

}  // namespace ritzkit::dirichlet
