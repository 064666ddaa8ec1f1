#include <ritzkit/deterministic/fem/mesh/connect.hpp>
#include <ritzkit/deterministic/fem/mesh/imported.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

namespace ritzkit::dirichlet::fem {
namespace {

/// Which of the element's nodes comes at each place in Gmsh's order.
std::vector<int> gmsh_order(const Element& shape) {
  // The positions x y z of the nodes of a second-order cell, in halves of an edge.
  const std::string_view triangle = "000 200 020 100 110 010";
  const std::string_view quadrilateral = "000 200 220 020 100 210 120 010 110";
  const std::string_view tetrahedron = "000 200 020 002 100 110 010 001 011 101";
  const std::string_view hexahedron =
      "000 200 220 020 002 202 222 022 100 010 001 210 201 120 221 021 102 012 212 122 "
      "110 101 011 211 121 112 111";
  const std::string_view simplex = shape.dimension == 2 ? triangle : tetrahedron;
  const std::string_view cube = shape.dimension == 2 ? quadrilateral : hexahedron;
  const std::string_view places = shape.simplex ? simplex : cube;
  std::vector<int> order;
  for (int i = 0; i < shape.size(); ++i) {
    const auto steps = [&](int a) { return (places[4 * i + a] - '0') * shape.degree / 2; };
    order.push_back(shape.node_at({steps(0), steps(1), steps(2)}));
  }
  return order;
}

/// Where a serendipity cell has the node that it leaves out: the blend of the nodes around it.
Eigen::RowVectorXd blend(const Element& shape, int node, const Points& vertices, const int* cell) {
  const std::vector<Element::Place> lattice = shape.lattice();
  Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(shape.dimension);
  for (int other = 0; other < shape.size(); ++other) {
    double weight = other == node ? 0 : -1;
    for (int a = 0; a < shape.dimension; ++a) {
      if (lattice[other][a] != lattice[node][a]) weight *= lattice[node][a] == 1 ? -0.5 : 0;
    }
    if (weight != 0) sum += weight * vertices.row(cell[other]).matrix();
  }
  return sum;
}

/// Keeps only the corners if every other vertex lies where straight sides would put it.
void straighten(Element& shape, const Points& vertices, std::vector<int>& indices) {
  constexpr double printed_digits = 1e-9;  // Of a cell: what a text file may lose of a coordinate.
  const std::vector<int> corners = shape.corners();
  const Points weights = shape.of_degree(1).tabulate(shape.nodes())[0];
  std::vector<int> kept;
  for (auto cell = indices.begin(); cell != indices.end(); cell += weights.rows()) {
    const double size = (vertices.row(cell[0]) - vertices.row(cell[corners[1]])).abs().sum();
    for (Index i = 0; i < weights.size(); ++i) {
      const Index node = i % weights.rows(), a = i / weights.rows();
      if (a >= shape.dimension) break;
      double offset = vertices(cell[node], a);
      for (Index v = 0; v < weights.cols(); ++v) {
        offset -= weights(node, v) * vertices(cell[corners[v]], a);
      }
      if (!(std::abs(offset) <= printed_digits * size)) return;
    }
    for (const int corner : corners) kept.push_back(cell[corner]);
  }
  shape.degree = 1;
  indices = std::move(kept);
}

void assign_parts(const Mesh& mesh, Cells& cells) {
  std::map<std::pair<int, int>, int> parts;  // By cell and side.
  for (const Face& face : cells.boundary) parts[{face.cell, face.side}] = face.part;
  for (int i = 0; const std::vector<Face>& sides : sides_at(cells, listed_faces(mesh))) {
    for (const Face& face : sides) parts[{face.cell, face.side}] = mesh.boundary[i].part;
    ++i;
  }
  cells.boundary.clear();
  for (const auto& [place, part] : parts)
    cells.boundary.push_back({place.first, place.second, part});
}

}  // namespace

Element shape_of(const Mesh& mesh, const Location& location) {
  if (mesh.cells.empty()) throw InputError(location, "the mesh has no cells.");
  const int dimension = static_cast<int>(mesh.nodes.cols());
  const int count = static_cast<int>(mesh.cells[0].size());
  if (dimension == 2 || dimension == 3) {
    for (const bool simplex : {true, false}) {
      for (const int degree : {1, 2}) {
        if (Element{dimension, simplex, degree}.size() == count)
          return {dimension, simplex, degree};
      }
    }
    if (count == (dimension == 2 ? 8 : 20)) return {dimension, false, 2};  // Serendipity.
  }
  throw InputError(location,
                   fmt::format("the mesh has cells of {} nodes in {} dimensions. Use triangles, "
                               "quadrilaterals, tetrahedra or hexahedra of first or second order.",
                               count, dimension));
}

Cells loose_cells(const Mesh& mesh, const Location& location) {
  Element shape = shape_of(mesh, location);
  check_cells(mesh, location);

  const std::vector<int> order = gmsh_order(shape);
  const std::size_t given = mesh.cells[0].size();

  Points vertices = mesh.nodes;
  int next = static_cast<int>(vertices.rows());
  vertices.conservativeResize(next + (order.size() - given) * mesh.cells.size(), Eigen::NoChange);
  std::vector<int> indices(order.size() * mesh.cells.size());
  for (int* cell = indices.data(); const auto& nodes : mesh.cells) {
    for (std::size_t i = 0; i < given; ++i) cell[order[i]] = nodes[i];
    for (std::size_t i = given; i < order.size(); ++i) {
      vertices.row(next) = blend(shape, order[i], vertices, cell);
      cell[order[i]] = next++;
    }
    cell += order.size();
  }
  if (shape.degree == 2) straighten(shape, vertices, indices);
  return {shape, std::move(vertices), std::move(indices)};
}

Cells bare_cells(const Mesh& mesh, const Location& location) {
  Cells loose = loose_cells(mesh, location);
  Cells cells = connect(loose.shape, std::move(loose.vertices), std::move(loose.indices), location);
  for (Face& face : cells.boundary) face.part = -1;
  return cells;
}

std::vector<VertexSets::Set> listed_faces(const Mesh& mesh) {
  std::vector<VertexSets::Set> faces(mesh.boundary.size(), {-1, -1, -1, -1});
  for (std::size_t i = 0; i < faces.size(); ++i) {
    std::ranges::copy(mesh.boundary[i].nodes, faces[i].begin());
  }
  return faces;
}

Points centre_of(const Mesh& mesh, const Mesh::Face& face) {
  return mesh.nodes(face.nodes, Eigen::all).colwise().mean();
}

Cells cells_of(const Mesh& mesh, const Location& location) {
  Cells cells = bare_cells(mesh, location);
  assign_parts(mesh, cells);
  drop_unused_vertices(cells);
  return cells;
}

Mesh mesh_of(const Cells& cells) {
  Mesh mesh{.nodes = cells.vertices};
  const std::vector<int> order = gmsh_order(cells.shape);
  mesh.cells.resize(cells.size(), order);
  for (int c = 0; auto& cell : mesh.cells) {
    for (int& node : cell) node = cells[c][node];
    ++c;
  }
  for (const Face& face : cells.boundary) {
    std::vector<int> corners = corners_of(cells, face);
    if (corners.size() == 4) std::swap(corners[2], corners[3]);
    mesh.boundary.push_back({std::move(corners), face.part});
  }
  return mesh;
}

}  // namespace ritzkit::dirichlet::fem
