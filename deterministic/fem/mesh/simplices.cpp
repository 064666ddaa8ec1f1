#include <ritzkit/deterministic/fem/mesh/connect.hpp>
#include <ritzkit/deterministic/fem/mesh/simplices.hpp>
#include <ritzkit/deterministic/fem/mesh/twins.hpp>

#include <Eigen/LU>

#include <algorithm>
#include <numeric>

namespace ritzkit::dirichlet::fem {
namespace {

/// The nodes of second order on the curved cells that `straight` ones lie in.
Cells with_curves(const Cells& straight, const std::vector<Simplices::Simplex>& cells,
                  const Cells& coarse) {
  const int d = straight.dimension();
  Cells curved = of_second_order(straight);
  const Points before = curved.vertices;
  for (int c = 0; c < curved.size(); ++c) {
    const Matrix nodes = coarse.vertices_of(cells[c].coarse);
    const Matrix corners = nodes(coarse.shape.corners(), Eigen::all);
    const Matrix sides = corners.bottomRows(d).rowwise() - corners.row(0);
    const Matrix offsets = before(curved[c], Eigen::all).matrix().rowwise() - corners.row(0);
    const Points within = least_squares(sides.transpose(), offsets.transpose()).transpose();
    curved.vertices(curved[c], Eigen::all) =
        product(coarse.shape.tabulate(within)[0].matrix(), nodes);
  }
  return curved;
}

}  // namespace

Cells of_second_order(const Cells& straight) {
  const Element shape = straight.shape.of_degree(2);
  std::vector<int> whole(shape.size());
  std::iota(whole.begin(), whole.end(), 0);
  Cells cells = split(straight, shape.nodes(), number_simplices(straight, 2), shape, whole);
  cells.affine = false;
  return cells;
}

Simplices::Edge Simplices::edge(int a, int b) {
  return static_cast<Edge>(std::min(a, b)) << 32 | static_cast<Edge>(std::max(a, b));
}

std::array<int, 2> Simplices::ends(Edge edge) {
  return {static_cast<int>(edge >> 32), static_cast<int>(edge & 0xffffffff)};
}

Simplices::Simplices(const Cells& coarse) : dimension(coarse.dimension()), cells(coarse.size()) {
  Cells straight = corners_only(coarse);
  straight.boundary = coarse.boundary;
  vertices.assign(straight.vertices.rows(), Eigen::Vector3d::Zero());
  for (Index v = 0; v < straight.vertices.rows(); ++v)
    std::ranges::copy(straight.vertices.row(v), vertices[v].begin());
  for (int c = 0; c < std::ssize(cells); ++c) {
    std::ranges::copy(straight[c], cells[c].corners.begin());
    cells[c].coarse = c;
  }
  for (const Face& face : coarse.boundary) cells[face.cell].parts[face.side] = face.part;

  for (const int axis : coarse.periodic_axes) {
    const auto on = [&](int part) {
      return nodes_on_part(straight, part, straight.shape, straight.indices);
    };
    const std::vector<int> upper = on(2 * axis + 1);
    const std::vector<int> lower = pair_nodes(straight.vertices, on(2 * axis), upper, axis);
    for (std::size_t i = 0; i < upper.size(); ++i) {
      twins_[axis].insert({{upper[i], lower[i]}, {lower[i], upper[i]}});
      // Twins agree to the last bit, so that their edges come in the same order of length.
      const double side = vertices[upper[i]][axis];
      vertices[upper[i]] = vertices[lower[i]];
      vertices[upper[i]][axis] = side;
    }
  }
}

std::vector<Simplices::Edge> Simplices::add_vertex(Edge edge, const Eigen::Vector3d& point,
                                                   std::unordered_map<Edge, int>& new_vertices) {
  const int first = static_cast<int>(vertices.size());
  if (!new_vertices.try_emplace(edge, first).second) return {};
  vertices.push_back(point);
  std::vector<Edge> copies{edge};
  const auto [from, to] = ends(edge);
  std::vector<int> crossed;
  for (auto& [axis, twin] : twins_) {
    if (!twin.contains(from) || !twin.contains(to) || vertices[from][axis] != vertices[to][axis])
      continue;
    crossed.push_back(axis);
    for (int k = 0, count = static_cast<int>(copies.size()); k < count; ++k) {
      const auto [a, b] = ends(copies[k]);
      copies.push_back(Simplices::edge(twin.at(a), twin.at(b)));
      new_vertices[copies.back()] = static_cast<int>(vertices.size());
      vertices.emplace_back(Eigen::Vector3d(vertices[first + k]))[axis] =
          vertices[twin.at(a)][axis];
    }
  }
  // Each axis has doubled the list, so twins across the i-th differ in bit i of their places.
  for (int i = 0; i < std::ssize(crossed); ++i) {
    for (int k = 0; k < std::ssize(copies); ++k)
      twins_[crossed[i]][first + k] = first + (k ^ 1 << i);
  }
  return copies;
}

std::vector<Simplices::Edge> Simplices::edges_of(const Simplex& cell) const {
  std::vector<Edge> all;
  all.reserve(6);
  for (int i = 0; i <= dimension; ++i) {
    for (int j = 0; j < i; ++j) all.push_back(edge(cell.corners[i], cell.corners[j]));
  }
  return all;
}

double Simplices::volume(const Simplex& cell) const {
  Eigen::Matrix3d sides = Eigen::Matrix3d::Identity();
  for (int a = 0; a < dimension; ++a)
    sides.col(a) = vertices[cell.corners[a + 1]] - vertices[cell.corners[0]];
  return sides.determinant();
}

Points Simplices::positions() const {
  Points points(vertices.size(), dimension);
  for (Index v = 0; v < points.rows(); ++v)
    std::copy_n(vertices[v].begin(), dimension, points.row(v).begin());
  return points;
}

/// A strict order that all cells agree on, so that they cut a common face alike. Twin faces are
/// common too, so there the places of edges decide a tie, and not their numbers.
bool Simplices::shorter(Edge a, Edge b) const {
  const auto key = [&](Edge each) {
    const auto [from, to] = ends(each);
    Eigen::Vector3d place = Eigen::Vector3d::Zero();
    if (!twins_.empty()) place = vertices[from] + vertices[to];
    return std::tuple((vertices[from] - vertices[to]).squaredNorm(), place[0], place[1], place[2],
                      each);
  };
  return key(a) < key(b);
}

void Simplices::add_pieces(const Simplex& cell, const std::unordered_map<Edge, int>& new_vertices,
                           std::vector<Simplex>& pieces) const {
  std::optional<Edge> first;
  for (const Edge each : edges_of(cell)) {
    if (new_vertices.contains(each) && (!first || shorter(*first, each))) first = each;
  }
  if (!first) return pieces.push_back(cell);
  const auto place = [&](int vertex) {
    return std::ranges::find(cell.corners, vertex) - cell.corners.begin();
  };
  const auto [a, b] = ends(*first);
  for (const auto& [kept, lost] : {std::pair(a, b), std::pair(b, a)}) {
    Simplex half = cell;
    half.corners[place(lost)] = new_vertices.at(*first);
    half.parts[place(kept)] = -1;  // The side between the halves.
    add_pieces(half, new_vertices, pieces);
  }
}

void Simplices::split(const std::unordered_map<Edge, int>& new_vertices) {
  std::vector<Simplex> pieces;
  for (const Simplex& cell : cells) add_pieces(cell, new_vertices, pieces);
  cells = std::move(pieces);
}

void Simplices::bisect(const std::vector<int>& marked) {
  std::unordered_map<Edge, int> middles;
  std::vector<bool> at_halved_edge(vertices.size());
  const auto halve = [&](Edge each) {
    const auto [a, b] = ends(each);
    for (const Edge halved : add_vertex(each, (vertices[a] + vertices[b]) / 2, middles)) {
      for (const int end : ends(halved)) at_halved_edge[end] = true;
    }
  };
  const auto halve_longest = [&](std::span<const Edge> edges) {
    if (std::ranges::none_of(edges, [&](Edge each) { return middles.contains(each); })) return;
    halve(std::ranges::max(edges, [&](Edge a, Edge b) { return shorter(a, b); }));
  };
  for (const int c : marked) std::ranges::for_each(edges_of(cells[c]), halve);

  for (std::size_t before = 0; before < middles.size();) {
    before = middles.size();
    for (const Simplex& cell : cells) {
      const auto corners = std::span(cell.corners).first(dimension + 1);
      if (std::ranges::count_if(corners, [&](int v) { return at_halved_edge[v]; }) < 2) continue;
      for (int first = 0; first < (dimension == 2 ? 1 : 4); ++first) {
        const int a = cell.corners[first], b = cell.corners[(first + 1) % 4],
                  c = cell.corners[(first + 2) % 4];
        halve_longest(std::array{edge(a, b), edge(b, c), edge(c, a)});
      }
      halve_longest(edges_of(cell));
    }
  }
  split(middles);
}

Cells Simplices::to_cells(const Cells& coarse) const {
  Cells straight{.shape = coarse.shape.of_degree(1),
                 .vertices = positions(),
                 .warp = coarse.warp,
                 .affine = !coarse.warp,
                 .periodic_axes = coarse.periodic_axes};
  for (int c = 0; c < std::ssize(cells); ++c) {
    for (int i = 0; i <= dimension; ++i) {
      straight.indices.push_back(cells[c].corners[i]);
      if (cells[c].parts[i] >= 0) straight.boundary.push_back({c, i, cells[c].parts[i]});
    }
  }
  return coarse.shape.degree == 1 ? straight : with_curves(straight, cells, coarse);
}

}  // namespace ritzkit::dirichlet::fem
