#include <ritzkit/deterministic/domain/bent.hpp>
#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/domain/edges.hpp>
#include <ritzkit/deterministic/fem/mesh/coarse.hpp>
#include <ritzkit/deterministic/fem/mesh/connect.hpp>
#include <ritzkit/deterministic/fem/mesh/imported.hpp>
#include <ritzkit/deterministic/problem/periodic.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>

#include <algorithm>
#include <limits>

namespace ritzkit::dirichlet::fem {
namespace {

using Lines = std::vector<std::vector<double>>;  ///< Ascending coordinates, for each axis.

/// Places nearer than this share of their interval are one, but for the round-off of finding them.
constexpr double same_place = 1e-10;

/// Cuts each interval between the lines into `count(length)` equal ones.
Lines subdivide(const Lines& lines, const std::function<long(double)>& count) {
  Lines finer;
  for (const std::vector<double>& axis : lines) {
    auto& ticks = finer.emplace_back(1, axis[0]);
    for (std::size_t i = 1; i < axis.size(); ++i) {
      const long n = std::max(1L, count(axis[i] - axis[i - 1]));
      for (long j = 1; j <= n; ++j) ticks.push_back(std::lerp(axis[i - 1], axis[i], 1.0 * j / n));
    }
  }
  return finer;
}

/// Cuts long rectangles into near squares, as far as a mesh that is still coarse allows.
Lines squared(const Lines& lines, double side) {
  constexpr double most_growth = 64, most_cuts = 1000, widening = 1.1;
  for (;; side *= widening) {
    const auto count = [&](double length) {
      return std::lround(std::min(length / side, most_cuts));
    };
    Lines finer = subdivide(lines, count);
    double growth = 1;
    for (std::size_t a = 0; a < lines.size(); ++a) {
      growth *= (finer[a].size() - 1.0) / (lines[a].size() - 1.0);
    }
    if (growth <= most_growth) return finer;
  }
}

/// Where the data jump across a whole line or plane of this axis, or a load acts; each once. An
/// adaptive mesh also follows thin smooth layers so, since halving cannot make long cells.
std::vector<double> jumps_along(const PosedProblem& problem, const Fem& method, std::size_t axis,
                                double from, double to) {
  std::vector<double> jumps =
      zeros(interfaces(problem), from, to, coordinates(problem.domain)[axis]);
  std::vector<PointValue> points = as_functional(problem).points;
  if (problem.eigenproblem)
    std::ranges::copy(mass_functional(problem).points, std::back_inserter(points));
  for (const PointValue& point : points) {
    if (point.at.size() == 1) jumps.push_back(point.at[0]);
  }
  if (method.adapt && dimension(problem.domain) > 1) {
    std::ranges::copy(problem.features.layers_across(static_cast<int>(axis)),
                      std::back_inserter(jumps));
  }
  const double close = same_place * (to - from);
  std::erase_if(jumps, [&](double x) { return x < from + close || x > to - close; });
  std::ranges::sort(jumps);
  jumps.erase(
      std::unique(jumps.begin(), jumps.end(), [&](double a, double b) { return b - a < close; }),
      jumps.end());
  return jumps;
}

/// Adds lines where the data jump, unless the first mesh has them all anyway: a kink inside a cell
/// would hold every degree to order ½.
bool follow_jumps(Lines& lines, const PosedProblem& problem, const Fem& method) {
  const int halvings = method.refine.empty() ? 0 : std::ranges::min(method.refine);
  // A uniform mesh multiplies the lines at each halving. An adaptive one can afford many more.
  const int most_halvings = method.refine.empty() ? 0 : std::ranges::max(method.refine);
  const int in_plane = most_halvings <= 4 ? 128 : 32;
  const std::size_t most = method.adapt ? std::array{100'000, 2000, 100}[lines.size() - 1]
                                        : std::array{1000, in_plane, 32}[lines.size() - 1];
  Lines joined = lines;
  bool missed = false;
  for (std::size_t a = 0; a < lines.size(); ++a) {
    const std::vector<double> jumps = jumps_along(problem, method, a, lines[a][0], lines[a].back());
    if (jumps.size() > most) continue;
    for (const double jump : jumps) {
      const auto above = std::ranges::upper_bound(lines[a], jump);
      const double fraction = (jump - above[-1]) / (*above - above[-1]);
      if (std::abs(std::remainder(fraction, std::ldexp(1.0, -halvings))) > same_place)
        missed = true;
      if (std::min(fraction, 1 - fraction) > same_place) joined[a].push_back(jump);
    }
    std::ranges::sort(joined[a]);
  }
  if (missed) lines = joined;
  return missed;
}

CoarseMesh mesh_box(const Box& box, const PosedProblem& problem, const Fem& method, int per_side) {
  Lines lines;
  double shortest = std::numeric_limits<double>::infinity();
  for (const auto& [from, to] : box.axes) {
    lines.push_back({from, to});
    shortest = std::min(shortest, to - from);
  }
  CoarseMesh mesh;
  if (!method.nodes.empty()) {
    lines[0].insert(lines[0].begin() + 1, method.nodes.begin() + 1, method.nodes.end() - 1);
  } else if (per_side > 0) {
    lines = subdivide(lines, [&](double) { return per_side; });
  } else {
    lines = squared(lines, shortest);
    mesh.follows_jumps = follow_jumps(lines, problem, method);
  }
  mesh.cells = rectangles(lines);
  for (Face& face : mesh.cells.boundary) face.part = face.side;
  return mesh;
}

/// Gives each face the part of the edge that it lies on.
void assign_parts(Cells& cells, const std::vector<Edge>& edges) {
  for (Face& face : cells.boundary) {
    Complex middle = 0;
    for (const int v : corners_of(cells, face))
      middle += Complex(cells.vertices(v, 0), cells.vertices(v, 1)) / 2.0;
    const auto away = [&](const Edge& edge) { return distance(middle, edge.from, edge.to); };
    face.part = std::ranges::min(edges, {}, away).part;
  }
}

/// The lines of a polygon whose edges all run along the axes, unless they make slivers.
std::optional<Lines> rectilinear(const std::vector<Edge>& edges) {
  Lines lines(2);
  for (const Edge& edge : edges) {
    if (edge.from.real() != edge.to.real() && edge.from.imag() != edge.to.imag())
      return std::nullopt;
    lines[0].push_back(edge.from.real());
    lines[1].push_back(edge.from.imag());
  }
  double shortest = std::numeric_limits<double>::infinity(), longest = 0;
  for (std::vector<double>& axis : lines) {
    std::ranges::sort(axis);
    axis.erase(std::unique(axis.begin(), axis.end()), axis.end());
    for (std::size_t i = 1; i < axis.size(); ++i) {
      shortest = std::min(shortest, axis[i] - axis[i - 1]);
      longest = std::max(longest, axis[i] - axis[i - 1]);
    }
  }
  constexpr double most_aspect = 1000;
  constexpr std::size_t most_crossings = 10'000;  // Past this, triangles make the coarser mesh.
  if (longest > most_aspect * shortest || lines[0].size() * lines[1].size() > most_crossings)
    return std::nullopt;
  return squared(lines, shortest);
}

/// Whether the polygon is a quadrilateral with every angle between 30° and 150°.
bool is_one_cell(const std::vector<Edge>& edges) {
  return edges.size() == 4 && std::ranges::all_of(edges, [&](const Edge& edge) {
           const Complex in = edge.to - edge.from, out = edges[edge.next].to - edge.to;
           return cross(in, out) >= 0.5 * std::abs(in * out);
         });
}

/// Three quadrilaterals of each triangle, which meet at its centroid.
Cells quadrilaterals_of(const Cells& triangles) {
  const Numbering quadratic = number_simplices(triangles, 2);
  Numbering numbering{.size = quadratic.size};
  for (auto cell = quadratic.indices.begin(); cell != quadratic.indices.end(); cell += 6) {
    numbering.indices.insert(numbering.indices.end(), cell, cell + 6);
    numbering.indices.push_back(numbering.size++);
  }
  Points reference(7, 2);
  reference << triangles.shape.of_degree(2).nodes(), 1.0 / 3, 1.0 / 3;
  return split(triangles, reference, numbering, Element{2}, {0, 1, 3, 6, 2, 4, 1, 6, 5, 3, 4, 6});
}

Cells simplices_of(const Cells& cubes) {
  std::vector<int> pieces;
  for (const auto& walk : kuhn_simplices(cubes.dimension())) {
    for (const Element::Place& corner : walk) pieces.push_back(cubes.shape.node_at(corner));
  }
  const Numbering corners{cubes.indices, static_cast<int>(cubes.vertices.rows())};
  return split(cubes, cubes.shape.nodes(), corners, {cubes.dimension(), true}, pieces);
}

CoarseMesh mesh_polygon(const Polygon& polygon, const PosedProblem& problem, const Fem& method) {
  const std::vector<Edge> edges = dirichlet::edges(polygon);
  const bool triangles = method.shape == CellShape::triangle;
  CoarseMesh mesh;
  if (std::optional<Lines> lines = rectilinear(edges)) {
    mesh.follows_jumps = follow_jumps(*lines, problem, method);
    mesh.cells = rectangles(*lines, [&](const Vertex& point) {
      const auto crosses_ray = [&](const Edge& edge) {
        return edge.from.real() > point[0] &&
               (edge.from.imag() > point[1]) != (edge.to.imag() > point[1]);
      };
      return std::ranges::count_if(edges, crosses_ray) % 2 == 1;
    });
    drop_unused_vertices(mesh.cells);
  } else if (!triangles && is_one_cell(edges)) {
    Points vertices(4, 2);
    for (int v = 0; v < 4; ++v) vertices.row(v) << polygon.vertices[v][0], polygon.vertices[v][1];
    mesh.cells = connect(Element{2}, vertices, {0, 1, 3, 2});
  } else {
    const Cells cells = cells_of(triangulate_well(polygon, problem.location), problem.location);
    return {triangles ? cells : quadrilaterals_of(cells)};
  }
  assign_parts(mesh.cells, edges);
  return mesh;
}

Cells mesh_perforated(const PosedProblem& problem, const Fem& method) {
  const auto bent = std::make_shared<const BentMesh>(
      problem.domain,
      BentMesh::Options{.matched_axes = periodic_axes(problem), .location = problem.location});
  Cells cells = cells_of(bent->straight(), problem.location);
  if (method.shape != CellShape::triangle) cells = quadrilaterals_of(cells);
  cells.warp = {std::bind_front(&BentMesh::forward, bent),
                std::bind_front(&BentMesh::inverse, bent)};
  cells.affine = false;
  return cells;
}

/// A natural face inside the domain is integrated over once, and so from one of its two cells.
void list_inner_faces_once(Cells& cells, const PosedProblem& problem) {
  VertexSets seen(cells.vertices.rows());
  std::erase_if(cells.boundary, [&](const Face& face) {
    if (!problem.conditions[face.part].natural) return false;
    VertexSets::Set corners{-1, -1, -1, -1};
    std::ranges::copy(corners_of(cells, face), corners.begin());
    const int before = seen.size();
    return seen.number(corners) < before;
  });
}

/// Every piece of a mesh needs something that pins φ down, or F has no unique minimum. For a
/// general functional only the solve can tell. Modes need nothing, and a mean of zero does for one
/// piece.
void require_anchors(const Cells& cells, const PosedProblem& problem) {
  const std::vector<int> component = components(cells);
  const bool one_piece = std::ranges::count(component, component[0]) == std::ssize(component);
  const bool needs_none = problem.functional || problem.eigenproblem || !problem.reaction.is(0) ||
                          (problem.floating && one_piece);
  std::vector<bool> anchored(component.size(), needs_none);
  for (const Face& face : cells.boundary) {
    if (face.part < 0 || face.part >= std::ssize(problem.conditions)) {
      throw InputError(problem.location, "a face on the boundary of the mesh is in no part.");
    }
    const Condition& condition = problem.conditions[face.part];
    if (!condition.natural || !condition.transfer.is(0)) anchored[component[face.cell]] = true;
  }
  if (std::ranges::all_of(component, [&](int c) { return anchored[c]; })) return;
  throw InputError(problem.location,
                   "the mesh falls into separate pieces, and one has only fluxes on its boundary, "
                   "so F has no unique minimum. If the pieces should touch, merge their common "
                   "nodes (Coherence or BooleanFragments in Gmsh).");
}

}  // namespace

CoarseMesh coarse_mesh(const PosedProblem& problem, const Fem& method, int per_side) {
  CoarseMesh mesh;
  if (const auto* box = std::get_if<Box>(&problem.domain)) {
    mesh = mesh_box(*box, problem, method, per_side);
  } else if (const auto* polygon = std::get_if<Polygon>(&problem.domain)) {
    mesh = mesh_polygon(*polygon, problem, method);
  } else if (const auto* ellipse = std::get_if<Ellipse>(&problem.domain)) {
    mesh.cells = round_mesh(*ellipse);
  } else if (const auto* annulus = std::get_if<Annulus>(&problem.domain)) {
    mesh.cells = round_mesh(*annulus);
  } else if (std::holds_alternative<Perforated>(problem.domain)) {
    mesh.cells = mesh_perforated(problem, method);
  } else {
    mesh.cells = cells_of(std::get<Mesh>(problem.domain), problem.location);
    require_anchors(mesh.cells, problem);
    list_inner_faces_once(mesh.cells, problem);
  }
  if (method.shape == CellShape::triangle && !mesh.cells.shape.simplex) {
    mesh.cells = simplices_of(mesh.cells);
  }
  mesh.cells.periodic_axes = periodic_axes(problem);
  return mesh;
}

}  // namespace ritzkit::dirichlet::fem
