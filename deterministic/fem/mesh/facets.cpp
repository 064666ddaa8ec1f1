#include <ritzkit/deterministic/fem/mesh/facets.hpp>
#include <ritzkit/deterministic/fem/mesh/simplices.hpp>

#include <Eigen/LU>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace ritzkit::dirichlet::fem {
namespace {

/// A node that would move less than this fraction of its edge is on a flat jump already.
constexpr double no_bend = 1e-9;

/// The Jacobian of a bent cell keeps this share of the straight one's, at each of its nodes.
constexpr double least_jacobian = 0.25;

/// The side of a cell that lies opposite a corner.
struct Facet {
  int cell, apex;
};

std::vector<Facet> facets_on(const std::vector<bool>& on_level, const Cells& straight) {
  std::vector<Facet> facets;
  for (int c = 0; c < straight.size(); ++c) {
    const auto is_on = [&](int vertex) { return on_level[vertex]; };
    const auto count = std::ranges::count_if(straight[c], is_on);
    for (int apex = 0; count >= straight.dimension() && apex <= straight.dimension(); ++apex) {
      if (count > straight.dimension() || !is_on(straight[c][apex])) facets.push_back({c, apex});
    }
  }
  return facets;
}

/// Newton's method along the gradient, which is taken by differences since it includes the warp.
Points onto_zeros(const Program& level, const Cells& cells, Points points, const Array& lengths) {
  constexpr double step_share = 1e-3;  // Of a facet: the slope then has six digits, which is ample.
  const Array step = step_share * lengths;
  const auto at = [&](const Points& where) -> Array { return level(cells.warped(where)); };
  for (int iteration = 0; iteration < 3; ++iteration) {
    Points slope(points.rows(), points.cols());
    for (Index a = 0; a < points.cols(); ++a) {
      Points ahead = points, behind = points;
      ahead.col(a) += step;
      behind.col(a) -= step;
      slope.col(a) = (at(ahead) - at(behind)) / (2 * step);
    }
    const Array factor = at(points) / slope.square().rowwise().sum();
    points -= slope.colwise() * factor;
  }
  return points;
}

/// Moves the middle nodes of the facets onto the zeros, but for those that are `held`.
void bend(const Program& level, const std::vector<Facet>& facets, const std::vector<bool>& held,
          Cells& cells) {
  const std::vector<int> corners = cells.shape.corners();
  std::map<int, double> lengths;  // Of the facet, for each of its middle nodes.
  for (const auto& [cell, apex] : facets) {
    const auto nodes = cells[cell];
    const int from = nodes[corners[(apex + 1) % corners.size()]],
              to = nodes[corners[(apex + 2) % corners.size()]];
    for (const int i : cells.shape.nodes_on(apex)) {
      if (held[nodes[i]] || std::ranges::count(corners, i) > 0) continue;
      lengths[nodes[i]] = (cells.vertices.row(to) - cells.vertices.row(from)).matrix().norm();
    }
  }
  std::vector<int> nodes;
  Array sizes(lengths.size());
  for (const auto& [node, length] : lengths) {
    sizes[std::ssize(nodes)] = length;
    nodes.push_back(node);
  }
  const Points bent = onto_zeros(level, cells, cells.vertices(nodes, Eigen::all), sizes);
  for (Index i = 0; i < bent.rows(); ++i) {
    const double distance = (bent.row(i) - cells.vertices.row(nodes[i])).matrix().norm();
    if (distance > no_bend * sizes[i] && distance < sizes[i])
      cells.vertices.row(nodes[i]) = bent.row(i);
  }
}

/// Straightens every cell that bending has nearly folded. Returns whether any is left bent.
bool unfold(const Points& unbent, Cells& cells) {
  const int d = cells.dimension();
  const std::vector<Points> tables = cells.shape.tabulate(cells.shape.nodes());
  const auto jacobian = [&](const Points& vertices, int cell, Index at) {
    Eigen::Matrix3d slopes = Eigen::Matrix3d::Identity();
    for (int a = 0; a < d; ++a) {
      for (int i = 0; i < d; ++i) {
        slopes(i, a) = 0;
        for (Index n = 0; const int node : cells[cell])
          slopes(i, a) +=
              tables[1 + a](at, n++) * (vertices(node, i) - vertices(cells[cell][0], i));
      }
    }
    return slopes.determinant();
  };
  const auto moved = [&](int node) { return (cells.vertices.row(node) != unbent.row(node)).any(); };
  std::vector<int> bent = cells.all();
  for (bool again = true; std::exchange(again, false);) {
    std::erase_if(bent, [&](int cell) { return std::ranges::none_of(cells[cell], moved); });
    for (const int cell : bent) {
      const double straight = jacobian(unbent, cell, 0);
      Index at = 0;
      while (at < cells.shape.size() &&
             jacobian(cells.vertices, cell, at) / straight >= least_jacobian)
        ++at;
      if (at == cells.shape.size()) continue;
      for (const int node : cells[cell]) cells.vertices.row(node) = unbent.row(node);
      again = true;
    }
  }
  return !bent.empty();
}

/// The level between the nodes of a facet, against that at the opposite corner, is the mean
/// distance of the zeros from the facet against the height of the cell.
void add_misfit(const Program& level, const std::vector<Facet>& facets, const Cells& cells,
                Vector& misfit) {
  const int d = cells.dimension();
  const Points corners = cells.shape.of_degree(1).nodes();
  for (int apex = 0; apex <= d; ++apex) {
    std::vector<int> some;
    for (const Facet& facet : facets) {
      if (facet.apex == apex) some.push_back(facet.cell);
    }
    // The apex, then halfway from the centre of the facet to each of its corners.
    Points reference = (corners.rowwise() + (1 - corners.row(apex)) / d) / 2;
    reference.row(apex) = corners.row(apex);
    const Array values = level(cells.warped(cells.straight(some, reference)));
    for (Index first = 0; const int cell : some) {
      const double height = values[first + apex],
                   distances = values.segment(first, d + 1).sum() - height;
      misfit[cell] +=
          std::fmin(std::abs(distances / height), 1);  // A simplex has 1/d of its prism's volume.
      first += d + 1;
    }
  }
}

}  // namespace

Vector bend_facets(const std::vector<FittedLevel>& levels, Cells& cells) {
  Cells curved = of_second_order(cells);
  const Points unbent = curved.vertices;
  std::vector<bool> held(unbent.rows());
  for (const Face& face : curved.boundary) {
    for (const int i : curved.shape.nodes_on(face.side)) held[curved[face.cell][i]] = true;
  }
  std::vector<std::vector<Facet>> facets;
  for (const auto& [level, on_it] : levels)
    bend(level, facets.emplace_back(facets_on(on_it, cells)), held, curved);
  if (unfold(unbent, curved)) cells = std::move(curved);

  Vector misfit = Vector::Zero(cells.size());
  for (std::size_t i = 0; i < levels.size(); ++i)
    add_misfit(levels[i].level, facets[i], cells, misfit);
  return misfit;
}

}  // namespace ritzkit::dirichlet::fem
