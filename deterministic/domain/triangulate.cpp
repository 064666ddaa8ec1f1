// CGAL's own multiprecision floats decide the near ties, so that nothing has to link GMP.
#define CGAL_DISABLE_GMP 1
#define CGAL_DO_NOT_USE_BOOST_MP 1

#include <ritzkit/deterministic/domain/domain.hpp>
#include <ritzkit/deterministic/domain/edges.hpp>

#include <CGAL/Constrained_Delaunay_triangulation_2.h>
#include <CGAL/Delaunay_mesh_criteria_2.h>
#include <CGAL/Delaunay_mesh_face_base_2.h>
#include <CGAL/Delaunay_mesh_vertex_base_2.h>
#include <CGAL/Delaunay_mesher_2.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace ritzkit::dirichlet {
namespace {

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;
using Delaunay = CGAL::Constrained_Delaunay_triangulation_2<
    Kernel, CGAL::Triangulation_data_structure_2<CGAL::Delaunay_mesh_vertex_base_2<Kernel>,
                                                 CGAL::Delaunay_mesh_face_base_2<Kernel>>>;
using Mesher = CGAL::Delaunay_mesher_2<Delaunay, CGAL::Delaunay_mesh_criteria_2<Delaunay>>;

/// The faces in the domain, as a mesh whose first nodes are the polygon's vertices.
Mesh to_mesh(const Delaunay& delaunay, const Polygon& polygon, const std::vector<Edge>& boundary) {
  std::map<Vertex, int> numbers;
  const auto number = [&](const Vertex& vertex) {
    return numbers.try_emplace(vertex, static_cast<int>(numbers.size())).first->second;
  };
  std::ranges::for_each(polygon.vertices, number);
  for (const auto& hole : polygon.holes) std::ranges::for_each(hole, number);

  Mesh mesh{.parts = parts(polygon)};
  for (int part = 1; part <= std::ssize(mesh.parts); ++part) mesh.part_numbers.push_back(part);
  for (const auto face : delaunay.finite_face_handles()) {
    if (!face->is_in_domain()) continue;
    std::vector<int>& cell = mesh.cells.emplace_back();
    std::vector<Complex> corners;
    for (int i = 0; i < 3; ++i) {
      const auto& point = face->vertex(i)->point();
      cell.push_back(number({point.x(), point.y()}));
      corners.emplace_back(point.x(), point.y());
    }
    for (int i = 0; i < 3; ++i) {
      if (!face->is_constrained(i)) continue;
      const int from = (i + 1) % 3, to = (i + 2) % 3;
      const auto away = [middle = (corners[from] + corners[to]) / 2.0](const Edge& edge) {
        return distance(middle, edge.from, edge.to);
      };
      mesh.boundary.push_back({{cell[from], cell[to]}, std::ranges::min(boundary, {}, away).part});
    }
  }
  mesh.nodes.resize(std::ssize(numbers), 2);
  for (const auto& [vertex, row] : numbers) mesh.nodes.row(row) << vertex[0], vertex[1];
  return mesh;
}

constexpr int most_nodes = 100'000;

/// Cells without small angles are no longer than the polygon is wide, so the boundary alone needs
/// about ∫ ds / width nodes, where it is thin.
double nodes_needed(const std::vector<Edge>& boundary) {
  constexpr double thin = 1e-3;  // Wider parts add too few nodes to matter.
  double count = 0;
  for (const Edge& edge : boundary) {
    const double length = std::abs(edge.to - edge.from);
    const Complex inward = (edge.to - edge.from) / length * Complex(0, 1);
    for (const double t : {0.25, 0.75}) {
      const double width = free_path(boundary, edge.point(t), inward, thin * length);
      if (width < thin * length) count += length / 2 / width;
    }
  }
  return count;
}

/// The mesher has no limit of its own, and on a sliver its arithmetic fails.
void refine(Mesher& mesher, const Delaunay& delaunay, const std::vector<Edge>& boundary,
            const Location& location) {
  constexpr double overestimate = 10;  // At a sharp corner the mesher lets small angles stand.
  if (nodes_needed(boundary) <= overestimate * most_nodes) {
    mesher.init();
    while (delaunay.number_of_vertices() <= most_nodes) {
      if (!mesher.step_by_step_refine_mesh()) return;
    }
  }
  throw InputError(location,
                   fmt::format("the domain is too thin: cells of good shape would need more than "
                               "{} vertices. Widen its narrowest part, or mesh it with long cells "
                               "in Gmsh and give domain.mesh.",
                               most_nodes));
}

Mesh triangulate(const Polygon& polygon, bool well, const Location& location) {
  const std::vector<Edge> boundary = edges(polygon);
  const auto point = [](Complex z) { return Delaunay::Point(z.real(), z.imag()); };
  Delaunay delaunay;
  for (const Edge& edge : boundary) delaunay.insert_constraint(point(edge.from), point(edge.to));

  // The mesher leaves out the outside, and whatever surrounds a seed: here, the holes.
  std::vector<Delaunay::Point> seeds;
  for (std::size_t i = polygon.vertices.size(); i < boundary.size(); ++i) {
    const Edge& edge = boundary[i];
    if (edge.next > static_cast<int>(i)) continue;
    const Complex outward = edge.velocity(0) * Complex(0, -1);
    seeds.push_back(
        point(edge.point(0.5) + outward * free_path(boundary, edge.point(0.5), outward, 1) / 2.0));
  }
  Mesher mesher(delaunay);
  mesher.set_seeds(seeds.begin(), seeds.end(), false, true);
  if (well) refine(mesher, delaunay, boundary, location);
  return to_mesh(delaunay, polygon, boundary);
}

}  // namespace

Mesh triangulate(const Polygon& polygon) { return triangulate(polygon, false, {}); }

Mesh triangulate_well(const Polygon& polygon, const Location& location) {
  return triangulate(polygon, true, location);
}

}  // namespace ritzkit::dirichlet
