#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/fem/mesh/cells.hpp>

#include <algorithm>
#include <limits>
#include <numeric>

namespace ritzkit::dirichlet::fem {

Matrix Cells::vertices_of(int cell) const {
  Matrix rows(shape.size(), dimension());
  for (Index v = 0; v < rows.rows(); ++v) rows.row(v) = vertices.row((*this)[cell][v]);
  return rows;
}

Points Cells::straight(std::span<const int> cells, const Points& reference) const {
  const Points weights = shape.tabulate(reference)[0];
  const Index count = reference.rows();
  Points images(std::ssize(cells) * count, dimension());
  for_chunks(std::ssize(cells), 8192, [&](Index begin, Index end) {
    for (Index c = begin; c < end; ++c) {
      const auto cell = (*this)[cells[c]];
      for (int a = 0; a < dimension(); ++a) {
        // Measured from the first vertex, so that a side x = const keeps its x to the last bit.
        const double origin = vertices(cell[0], a);
        double* image = &images(c * count, a);
        std::fill_n(image, count, 0.0);
        for (Index v = 1; v < weights.cols(); ++v) {
          const double offset = vertices(cell[v], a) - origin;
          for (Index i = 0; i < count; ++i) image[i] += offset * weights(i, v);
        }
        for (Index i = 0; i < count; ++i) image[i] += origin;
      }
    }
  });
  return images;
}

Points Cells::warped(const Points& straight) const {
  return warp ? Points(warp->forward(straight).leftCols(dimension())) : straight;
}

Points Cells::centres() const {
  return warped(straight(all(), shape.of_degree(1).nodes().colwise().mean()));
}

std::vector<Extent> Cells::extents(std::span<const int> cells) const {
  constexpr std::size_t at_once = 4096;
  const Points reference = shape.of_degree(curved() ? 2 : 1).nodes();
  std::vector<Extent> boxes(cells.size());
  for (std::size_t begin = 0; begin < cells.size(); begin += at_once) {
    const auto some = cells.subspan(begin, std::min(at_once, cells.size() - begin));
    const Points images = warped(straight(some, reference));
    for (Index i = 0; i < std::ssize(some); ++i) {
      boxes[begin + i] = Extent::of(images.middleRows(i * reference.rows(), reference.rows()));
    }
  }
  return boxes;
}

std::vector<int> Cells::all() const {
  std::vector<int> numbers(size());
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

EdgeLengths& EdgeLengths::operator+=(const EdgeLengths& more) {
  return *this = {std::max(longest, more.longest), std::max(stretch, more.stretch)};
}

EdgeLengths edge_lengths(const Cells& cells) {
  const Points points = cells.warped(cells.vertices);
  const auto edges = cells.shape.edges();
  return sum_chunks<EdgeLengths>(cells.size(), 8192, [&](Index begin, Index end) {
    EdgeLengths squares;
    for (int c = static_cast<int>(begin); c < end; ++c) {
      const auto cell = cells[c];
      double least = std::numeric_limits<double>::infinity(), most = 0;
      for (const auto& [from, to] : edges) {
        const double square = (points.row(cell[from]) - points.row(cell[to])).square().sum();
        least = std::min(least, square);
        most = std::max(most, square);
      }
      squares += {most, most / least};
    }
    return EdgeLengths{std::sqrt(squares.longest), std::sqrt(squares.stretch)};
  });
}

VertexSets::Set VertexSets::of(std::span<const int> vertices, std::span<const int> chosen) {
  Set set{-1, -1, -1, -1};
  for (std::size_t i = 0; i < chosen.size(); ++i) set[i] = vertices[chosen[i]];
  return set;
}

int VertexSets::number(Set set) {
  for (const auto& [i, j] : {std::pair{0, 1}, {2, 3}, {0, 2}, {1, 3}, {1, 2}}) {  // Sorts four.
    const int low = std::min(set[i], set[j]);
    set[j] = std::max(set[i], set[j]);
    set[i] = low;
  }
  int& first = first_[set[3]];
  for (int e = first; e >= 0; e = entries_[e].next) {
    const auto& others = entries_[e].others;
    if (others[2] == set[2] && others[1] == set[1] && others[0] == set[0]) return e;
  }
  entries_.push_back({{set[0], set[1], set[2]}, first});
  return first = size() - 1;
}

Numbering number_simplices(const Cells& cells, int degree) {
  // A node of degree p is the mean of p corners, some of them repeated, and is known by them.
  const std::vector<int> corners = cells.shape.corners();
  std::vector<std::vector<int>> means;
  for (const Element::Place& place : cells.shape.of_degree(degree).lattice()) {
    auto& mean = means.emplace_back();
    for (int a = 0; a < cells.dimension(); ++a) mean.insert(mean.end(), place[a], corners[a + 1]);
    mean.resize(degree, corners[0]);
  }
  VertexSets sets(cells.vertices.rows());
  std::vector<int> at_vertex(cells.vertices.rows(), -1);  // The node there, once it is known.
  Numbering numbering{std::vector<int>(means.size() * cells.size())};
  auto next = numbering.indices.begin();
  for (int c = 0, count = cells.size(); c < count; ++c) {
    const auto cell = cells[c];
    for (const auto& mean : means) {
      const bool is_corner = std::ranges::count(mean, mean[0]) == degree;
      int& known = at_vertex[cell[mean[0]]];
      if (is_corner && known < 0) known = sets.number(sets.of(cell, mean));
      *next++ = is_corner ? known : sets.number(sets.of(cell, mean));
    }
  }
  numbering.size = sets.size();
  return numbering;
}

Points node_positions(const Cells& cells, const Points& reference, const Numbering& numbering) {
  constexpr std::size_t at_once = 1 << 15;
  const std::vector<int> all = cells.all();
  Points positions = Points::Zero(numbering.size, cells.dimension());
  for (std::size_t begin = 0; begin < all.size(); begin += at_once) {
    const Points images = cells.straight(
        std::span(all).subspan(begin, std::min(at_once, all.size() - begin)), reference);
    const int* nodes = &numbering.indices[begin * reference.rows()];
    for (Index a = 0; a < images.cols(); ++a) {
      for (Index i = 0; i < images.rows(); ++i) positions(nodes[i], a) = images(i, a);
    }
  }
  return positions;
}

std::vector<int> pick(const std::vector<int>& indices, Index count,
                      const std::vector<int>& chosen) {
  std::vector<int> picked(indices.size() / count * chosen.size());
  int* next = picked.data();
  for (auto run = indices.begin(); run != indices.end(); run += count) {
    for (const int i : chosen) *next++ = run[i];
  }
  return picked;
}

Cells split(const Cells& cells, const Points& reference, const Numbering& numbering,
            const Element& shape, const std::vector<int>& pieces) {
  Cells children{.shape = shape,
                 .vertices = node_positions(cells, reference, numbering),
                 .indices = pick(numbering.indices, reference.rows(), pieces),
                 .warp = cells.warp,
                 .affine = cells.affine && !cells.shape.simplex,
                 .periodic_axes = cells.periodic_axes};
  if (shape.simplex) children.affine = !cells.curved();

  const int count = static_cast<int>(pieces.size()) / shape.size();
  std::vector<std::vector<Face>> within(cells.shape.sides());  // The children's faces in each side.
  for (int side = 0; side < shape.sides(); ++side) {
    const std::vector<int> nodes = shape.nodes_on(side);
    for (int outer = 0; outer < cells.shape.sides(); ++outer) {
      const Array depth = cells.shape.depth(outer, reference);
      for (int child = 0; child < count; ++child) {
        const auto on_it = [&](int i) {
          return depth(pieces[child * shape.size() + i]) < Element::on_side;
        };
        if (std::ranges::all_of(nodes, on_it)) within[outer].push_back({child, side});
      }
    }
  }
  for (const Face& face : cells.boundary) {
    for (const Face& piece : within[face.side]) {
      children.boundary.push_back({face.cell * count + piece.cell, piece.side, face.part});
    }
  }
  return children;
}

Cells halve_simplices(const Cells& cells) {
  const Element& shape = cells.shape;
  const Element doubled = shape.of_degree(2 * shape.degree);
  const std::vector<Element::Place> halves = shape.of_degree(2).lattice();
  const std::vector<int> corners = shape.of_degree(2).pieces();
  std::vector<int> pieces;
  for (std::size_t child = 0; child < corners.size(); child += shape.dimension + 1) {
    for (const Element::Place& steps : shape.lattice()) {
      const Element::Place& origin = halves[corners[child]];
      Element::Place place{};
      for (int a = 0; a < shape.dimension; ++a) {
        place[a] = shape.degree * origin[a];
        for (int b = 0; b < shape.dimension; ++b) {
          place[a] += steps[b] * (halves[corners[child + b + 1]][a] - origin[a]);
        }
      }
      pieces.push_back(doubled.node_at(place));
    }
  }
  return split(cells, doubled.nodes(), number_simplices(cells, doubled.degree), shape, pieces);
}

}  // namespace ritzkit::dirichlet::fem
