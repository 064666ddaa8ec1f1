#include <ritzkit/deterministic/fem/mesh/connect.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>

namespace ritzkit::dirichlet::fem {
namespace {

/// A cell whose edges, at unit length, span less than this volume is flat but for round-off.
constexpr double least_squareness = 1e-12;

/// A Jacobian that varies by less than this share of itself is constant but for round-off.
constexpr double jacobian_round_off = 1e-13;

std::string near(const Cells& cells, int cell) {
  Array centre = Array::Zero(cells.dimension());
  for (const int v : cells[cell]) centre += cells.vertices.row(v).transpose() / cells.shape.size();
  std::string text;
  for (const double x : centre) text += fmt::format("{}{:g}", text.empty() ? "" : ", ", x);
  return "near (" + text + ")";
}

/// The Jacobian of a cell at one of the points that `tables` tabulate, filled up to 3 × 3.
Eigen::Matrix3d jacobian(const Cells& cells, std::span<const int> cell,
                         const std::vector<Points>& tables, Index point) {
  Eigen::Matrix3d j = Eigen::Matrix3d::Identity();
  for (int a = 0; a < cells.dimension(); ++a) {
    for (int b = 0; b < cells.dimension(); ++b) {
      j(a, b) = 0;
      for (Index v = 1; v < std::ssize(cell); ++v) {
        j(a, b) +=
            (cells.vertices(cell[v], a) - cells.vertices(cell[0], a)) * tables[1 + b](point, v);
      }
    }
  }
  return j;
}

/// The volume that the columns span once they have unit length.
double squareness(const Eigen::Matrix3d& j) {
  const double volume = j(0, 0) * (j(1, 1) * j(2, 2) - j(1, 2) * j(2, 1)) -
                        j(0, 1) * (j(1, 0) * j(2, 2) - j(1, 2) * j(2, 0)) +
                        j(0, 2) * (j(1, 0) * j(2, 1) - j(1, 1) * j(2, 0));
  return volume / j.colwise().norm().prod();
}

/// Mirrors the cells of negative volume, and finds out whether all cells are affine.
void orient(Cells& cells, const Location& location) {
  const Element& shape = cells.shape;
  // Just inside the nodes, for a quadrilateral may have a straight angle.
  constexpr double inset = 0.02;
  const Points samples =
      (1 - inset) * shape.nodes() + inset / (shape.simplex ? shape.dimension + 1 : 2);
  const std::vector<Points> tables = shape.tabulate(samples);
  const Index count = shape.simplex && shape.degree == 1 ? 1 : samples.rows();
  const std::vector<Element::Place> lattice = shape.lattice();
  cells.affine = shape.degree == 1;
  for (int c = 0, size = cells.size(); c < size; ++c) {
    const Eigen::Matrix3d first = jacobian(cells, cells[c], tables, 0);
    const double sign = squareness(first) < 0 ? -1 : 1;
    for (Index i = 0; i < count; ++i) {
      const Eigen::Matrix3d j = i == 0 ? first : jacobian(cells, cells[c], tables, i);
      if (!(sign * squareness(j) > least_squareness)) {
        throw InputError(location, fmt::format("the mesh has a flat or folded cell {}. Mesh the "
                                               "domain again, more finely there.",
                                               near(cells, c)));
      }
      const auto change = (j - first).colwise().norm().array().eval();
      if ((change > jacobian_round_off * j.colwise().norm().array()).any()) cells.affine = false;
    }
    if (sign > 0) continue;
    int* cell = &cells.indices[lattice.size() * c];
    for (const auto& [i, j, k] : lattice) {
      if (i < j) std::swap(cell[shape.node_at({i, j, k})], cell[shape.node_at({j, i, k})]);
    }
  }
}

/// Morton's order: by the interleaved bits of the coordinates.
void sort_along_curve(Cells& cells) {
  const Points least = cells.vertices.colwise().minCoeff();
  const Points extent = cells.vertices.colwise().maxCoeff() - least;
  const int dimension = cells.dimension();
  if (dimension == 1) return;
  std::vector<std::pair<std::uint64_t, int>> keys(cells.size());
  for (int c = 0; c < std::ssize(keys); ++c) {
    const auto cell = cells[c];
    keys[c].second = c;
    for (int a = 0; a < dimension; ++a) {
      double sum = 0;
      for (const int v : cell) sum += cells.vertices(v, a) - least(a);
      const auto steps = static_cast<std::uint64_t>(0x1p21 * sum / extent(a) / cell.size());
      for (int bit = 0; bit < 21; ++bit)
        keys[c].first |= (steps >> bit & 1) << (bit * dimension + a);
    }
  }
  std::ranges::sort(keys);
  std::vector<int> sorted;
  sorted.reserve(cells.indices.size());
  for (const auto& [key, c] : keys) std::ranges::copy(cells[c], std::back_inserter(sorted));
  cells.indices = std::move(sorted);
}

std::vector<int> corners_on(const Element& shape, int side) {
  std::vector<int> nodes = shape.of_degree(1).nodes_on(side);
  const std::vector<int> corners = shape.corners();
  for (int& node : nodes) node = corners[node];
  return nodes;
}

std::vector<std::vector<int>> corners_by_side(const Element& shape) {
  std::vector<std::vector<int>> sides(shape.sides());
  for (int side = 0; side < shape.sides(); ++side) sides[side] = corners_on(shape, side);
  return sides;
}

/// The faces that belong to one cell alone.
void find_boundary(Cells& cells, const Location& location) {
  const std::vector<std::vector<int>> sides = corners_by_side(cells.shape);
  VertexSets sets(cells.vertices.rows());
  std::vector<Face> faces;
  constexpr int shared = -1;
  for (int c = 0, size = cells.size(); c < size; ++c) {
    for (int side = 0; side < std::ssize(sides); ++side) {
      const int face = sets.number(sets.of(cells[c], sides[side]));
      if (face == std::ssize(faces)) {
        faces.push_back({c, side});
      } else if (std::exchange(faces[face].part, shared) == shared) {
        throw InputError(location, fmt::format("cells of the mesh overlap {}: three of them share "
                                               "a face. Mesh each region once.",
                                               near(cells, c)));
      }
    }
  }
  std::ranges::copy_if(faces, std::back_inserter(cells.boundary),
                       [](const Face& face) { return face.part != shared; });
}

}  // namespace

Cells connect(const Element& shape, Points vertices, std::vector<int> indices,
              const Location& location) {
  Cells cells{.shape = shape, .vertices = std::move(vertices), .indices = std::move(indices)};
  orient(cells, location);
  sort_along_curve(cells);
  find_boundary(cells, location);
  return cells;
}

Cells rectangles(const std::vector<std::vector<double>>& lines,
                 const std::function<bool(const std::array<double, 2>&)>& inside) {
  const Element shape{static_cast<int>(lines.size())};
  Element::Place counts{1, 1, 1};
  for (int a = 0; a < shape.dimension; ++a) counts[a] = static_cast<int>(lines[a].size());
  Points vertices(counts[0] * counts[1] * counts[2], shape.dimension);
  const std::vector<Element::Place> corners = shape.lattice();
  std::vector<int> indices;
  for (int v = 0; v < vertices.rows(); ++v) {
    const Element::Place at{v % counts[0], v / counts[0] % counts[1], v / counts[0] / counts[1]};
    bool starts_cell = true;
    for (int a = 0; a < shape.dimension; ++a) {
      vertices(v, a) = lines[a][at[a]];
      if (at[a] + 1 == counts[a]) starts_cell = false;
    }
    const auto middle = [&](int a) { return (lines[a][at[a]] + lines[a][at[a] + 1]) / 2; };
    if (!starts_cell || (inside && !inside({middle(0), middle(1)}))) continue;
    for (const auto& [i, j, k] : corners)
      indices.push_back(v + i + counts[0] * (j + counts[1] * k));
  }
  Cells cells = connect(shape, std::move(vertices), std::move(indices));
  cells.affine = true;
  return cells;
}

std::vector<int> corners_of(const Cells& cells, const Face& face) {
  std::vector<int> corners = corners_on(cells.shape, face.side);
  for (int& corner : corners) corner = cells[face.cell][corner];
  return corners;
}

std::vector<std::vector<Face>> sides_at(const Cells& cells,
                                        const std::vector<VertexSets::Set>& faces) {
  VertexSets sets(cells.vertices.rows());
  std::vector<bool> on_a_face(cells.vertices.rows());
  for (const VertexSets::Set& face : faces) {
    std::ignore = sets.number(face);
    for (const int vertex : face) {
      if (vertex >= 0) on_a_face[vertex] = true;
    }
  }
  std::vector<std::vector<Face>> distinct(sets.size());
  const std::vector<std::vector<int>> sides = corners_by_side(cells.shape);
  for (int c = 0, size = cells.size(); c < size; ++c) {
    for (int side = 0; side < std::ssize(sides); ++side) {
      if (!on_a_face[cells[c][sides[side][0]]]) continue;
      const int face = sets.number(sets.of(cells[c], sides[side]));
      if (face < std::ssize(distinct)) distinct[face].push_back({c, side});
    }
  }
  std::vector<std::vector<Face>> found;
  found.reserve(faces.size());
  for (const VertexSets::Set& face : faces) found.push_back(distinct[sets.number(face)]);
  return found;
}

void drop_unused_vertices(Cells& cells) {
  std::vector<int> renamed(cells.vertices.rows(), -1), kept;
  for (int& vertex : cells.indices) {
    if (renamed[vertex] < 0) {
      renamed[vertex] = static_cast<int>(kept.size());
      kept.push_back(vertex);
    }
    vertex = renamed[vertex];
  }
  Points vertices(kept.size(), cells.dimension());
  for (Index v = 0; v < vertices.rows(); ++v) vertices.row(v) = cells.vertices.row(kept[v]);
  cells.vertices = std::move(vertices);
}

Cells corners_only(const Cells& cells) {
  Cells straight{cells.shape.of_degree(1), cells.vertices,
                 pick(cells.indices, cells.shape.size(), cells.shape.corners())};
  drop_unused_vertices(straight);
  return straight;
}

void turn_cubes(Cells& cells, std::span<const unsigned> corners) {
  const Element& shape = cells.shape;
  const std::vector<Element::Place> lattice = shape.lattice();
  const Cells before = cells;
  for (int c = 0, count = cells.size(); c < count; ++c) {
    const auto old_node = [&](int corner) {
      const int vertex =
          static_cast<int>(corners[(std::size_t{1} << shape.dimension) * c + corner]);
      return static_cast<int>(std::ranges::find(before[c], vertex) - before[c].begin());
    };
    // A node's number is linear in its place, so the origin and the axes say where all were.
    const int origin = old_node(0);
    Element::Place step{};
    for (int a = 0; a < shape.dimension; ++a) step[a] = (old_node(1 << a) - origin) / shape.degree;
    for (std::size_t n = lattice.size() * c; const auto& [i, j, k] : lattice) {
      cells.indices[n++] = before[c][origin + i * step[0] + j * step[1] + k * step[2]];
    }
  }
  for (Face& face : cells.boundary) {
    const std::vector<int> wanted = corners_of(before, face);
    face.side = 0;
    while (!std::ranges::is_permutation(corners_of(cells, face), wanted)) ++face.side;
  }
}

std::vector<int> components(const Cells& cells, Joint joint) {
  std::vector<std::vector<int>> joints;
  if (joint == Joint::face) {
    joints = corners_by_side(cells.shape);
  } else {
    for (const int corner : cells.shape.corners()) joints.push_back({corner});
  }
  VertexSets sets(cells.vertices.rows());
  std::vector<int> leader = cells.all(), first_user;
  const auto find = [&](int c) {
    while (leader[c] != c) c = leader[c] = leader[leader[c]];
    return c;
  };
  for (int c = 0; c < std::ssize(leader); ++c) {
    for (const std::vector<int>& corners : joints) {
      const int shared = sets.number(sets.of(cells[c], corners));
      if (shared == std::ssize(first_user)) first_user.push_back(c);
      const int a = find(first_user[shared]), b = find(c);
      leader[std::max(a, b)] = std::min(a, b);
    }
  }
  for (int& cell : leader) cell = leader[cell];
  return leader;
}

}  // namespace ritzkit::dirichlet::fem
