#include <ritzkit/common/basis/polynomials.hpp>
#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/deterministic/fem/mesh/element.hpp>

#include <algorithm>
#include <bit>
#include <numeric>

namespace ritzkit::dirichlet::fem {
namespace {

using Place = Element::Place;

/// Silvester's Lₘ(λ) is 1 at tick m and 0 at those before it. A shape function of the simplex is a
/// product of one of them in each barycentric coordinate.
Tabulation silvester(const Array& lambda, const Array& tick) {
  Tabulation table{Points(lambda.size(), tick.size()), Points(lambda.size(), tick.size())};
  for (Index m = 0; m < tick.size(); ++m) {
    const Tabulation so_far = lagrange(lambda, tick.head(m + 1));
    table.values.col(m) = so_far.values.col(m);
    table.derivatives.col(m) = so_far.derivatives.col(m);
  }
  return table;
}

Array ticks(const Element& element) {
  if (element.simplex) return Array::LinSpaced(element.degree + 1, 0, 1);
  return gauss_lobatto(element.degree + 1, 0, 1).points.col(0);
}

Points at_ticks(const Element& element, const Array& tick) {
  Points points(element.size(), element.dimension);
  for (int i = 0; const Place& place : element.lattice()) {
    for (int a = 0; a < element.dimension; ++a) points(i, a) = tick(place[a]);
    ++i;
  }
  return points;
}

int steps(const Place& place) { return place[0] + place[1] + place[2]; }

/// Freudenthal's subdivision: Kuhn's simplices within p ≥ y₀ ≥ y₁ ≥ y₂, where ξₐ = yₐ − yₐ₊₁.
/// However often it is repeated, it makes at most three shapes.
std::vector<int> simplex_pieces(const Element& element) {
  std::vector<int> pieces;
  for (const Place& origin : Element{element.dimension, false, element.degree - 1}.lattice()) {
    for (const auto& walk : kuhn_simplices(element.dimension)) {
      std::vector<int> piece;
      for (Place y : walk) {
        for (int a = 0; a < 3; ++a) y[a] += origin[a];
        if (y[0] < y[1] || y[1] < y[2]) break;
        piece.push_back(element.node_at({y[0] - y[1], y[1] - y[2], y[2]}));
      }
      if (piece.size() == walk.size()) pieces.insert(pieces.end(), piece.begin(), piece.end());
    }
  }
  return pieces;
}

}  // namespace

int Element::size() const {
  int count = 1;
  for (int a = 1; a <= dimension; ++a) {
    count = simplex ? count * (degree + a) / a : count * (degree + 1);
  }
  return count;
}

std::vector<Place> Element::lattice() const {
  std::vector<Place> places;
  for (int k = 0; k <= (dimension > 2 ? degree : 0); ++k) {
    for (int j = 0; j <= (dimension > 1 ? degree : 0); ++j) {
      for (int i = 0; i <= (simplex ? degree - j - k : degree); ++i) places.push_back({i, j, k});
    }
  }
  return places;
}

int Element::node_at(const Place& place) const {
  if (!simplex) return place[0] + (degree + 1) * (place[1] + (degree + 1) * place[2]);
  const std::vector<Place> places = lattice();
  return static_cast<int>(std::ranges::find(places, place) - places.begin());
}

Points Element::nodes() const { return at_ticks(*this, ticks(*this)); }

Points Element::even_nodes() const { return at_ticks(*this, Array::LinSpaced(degree + 1, 0, 1)); }

std::vector<int> Element::corners() const {
  std::vector<int> found;
  for (const auto& [i, j, k] : of_degree(1).lattice()) {
    found.push_back(node_at({i * degree, j * degree, k * degree}));
  }
  return found;
}

std::array<double, 3> Element::normal(int side) const {
  std::array<double, 3> outward{};
  if (!simplex) {
    outward[side / 2] = side % 2 == 0 ? -1 : 1;
  } else if (side > 0) {
    outward[side - 1] = -1;
  } else {
    std::fill_n(outward.begin(), dimension, 1);
  }
  return outward;
}

std::vector<int> Element::nodes_on(int side) const {
  const Array inside = depth(side, nodes());
  std::vector<int> found;
  for (int i = 0; i < inside.size(); ++i) {
    if (inside(i) < on_side) found.push_back(i);
  }
  return found;
}

std::vector<std::array<int, 2>> Element::edges() const {
  const std::vector<int> corner = corners();
  std::vector<std::array<int, 2>> pairs;
  for (unsigned j = 0; j < corner.size(); ++j) {
    for (unsigned i = 0; i < j; ++i) {
      if (simplex || std::has_single_bit(i ^ j)) pairs.push_back({corner[i], corner[j]});
    }
  }
  return pairs;
}

std::vector<int> Element::pieces(int their_degree) const {
  if (simplex) return simplex_pieces(*this);
  std::vector<int> found;
  for (const Place& origin : of_degree(degree / their_degree - 1).lattice()) {
    for (const Place& step : of_degree(their_degree).lattice()) {
      found.push_back(their_degree * node_at(origin) + node_at(step));
    }
  }
  return found;
}

Array Element::depth(int side, const Points& points) const {
  if (simplex) return side == 0 ? Array(1 - points.rowwise().sum()) : points.col(side - 1);
  return side % 2 == 1 ? Array(1 - points.col(side / 2)) : points.col(side / 2);
}

std::vector<Points> Element::tabulate(const Points& points) const {
  // A shape function is a product over the axes and, on a simplex, over 1 − Σ ξₐ as well.
  std::vector<Tabulation> factors;
  const Array tick = ticks(*this);
  for (int a = 0; a < dimension; ++a) {
    factors.push_back(simplex ? silvester(points.col(a), tick) : lagrange(points.col(a), tick));
  }
  if (simplex) factors.push_back(silvester(depth(0, points), tick));

  std::vector<Points> tables(1 + dimension, Points::Ones(points.rows(), size()));
  for (int i = 0; const Place& place : lattice()) {
    for (int t = 0; t <= dimension; ++t) {
      for (int a = 0; a < dimension; ++a) {
        tables[t].col(i) *= (t == a + 1 ? factors[a].derivatives : factors[a].values).col(place[a]);
      }
    }
    if (simplex) {
      const auto value = factors.back().values.col(degree - steps(place));
      const auto slope = factors.back().derivatives.col(degree - steps(place));
      for (int t = 1; t <= dimension; ++t) {
        tables[t].col(i) = tables[t].col(i) * value - tables[0].col(i) * slope;
      }
      tables[0].col(i) *= value;
    }
    ++i;
  }
  return tables;
}

std::vector<Matrix> child_interpolations(const Element& cube) {
  const Points corners = cube.of_degree(1).nodes();
  std::vector<Matrix> matrices;
  for (Index child = 0; child < corners.rows(); ++child) {
    matrices.emplace_back(cube.tabulate((cube.nodes().rowwise() + corners.row(child)) / 2)[0]);
  }
  return matrices;
}

std::vector<std::vector<Place>> kuhn_simplices(int dimension) {
  std::vector<int> axes(dimension);
  std::iota(axes.begin(), axes.end(), 0);
  std::vector<std::vector<Place>> walks;
  do {
    auto& walk = walks.emplace_back(1, Place{});
    for (const int a : axes) {
      walk.push_back(walk.back());
      ++walk.back()[a];
    }
  } while (std::ranges::next_permutation(axes).found);
  return walks;
}

}  // namespace ritzkit::dirichlet::fem
