#include <ritzkit/deterministic/fem/mesh/connect.hpp>
#include <ritzkit/deterministic/fem/mesh/twins.hpp>

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>

namespace ritzkit::dirichlet::fem {
namespace {

/// Twins get their coordinates from different cells, and so with different roundings.
constexpr double twin_round_off = 32 * std::numeric_limits<double>::epsilon();

/// Numbers the distinct values, where those that differ by round-off count as one.
std::vector<int> distinct_values(const Array& values) {
  std::vector<int> order(values.size()), numbers(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int i) { return values[i]; });
  const double tolerance = twin_round_off * values.abs().maxCoeff();
  for (std::size_t k = 1; k < order.size(); ++k) {
    numbers[order[k]] = numbers[order[k - 1]];
    if (values[order[k]] - values[order[k - 1]] > tolerance) ++numbers[order[k]];
  }
  return numbers;
}

}  // namespace

std::vector<int> find_twins(const Points& points, const Points& others, int axis) {
  Points both(points.rows() + others.rows(), points.cols());
  both << points, others;
  std::vector<std::array<int, 3>> places(both.rows());
  for (int a = 0; a < both.cols(); ++a) {
    if (a == axis) continue;
    for (std::size_t i = 0; const int number : distinct_values(both.col(a)))
      places[i++][a] = number;
  }
  std::map<std::array<int, 3>, int> other_at;
  for (int i = 0; i < others.rows(); ++i) other_at[places[points.rows() + i]] = i;
  std::vector<int> twins(points.rows(), -1);
  for (Index i = 0; i < points.rows(); ++i) {
    if (const auto found = other_at.find(places[i]); found != other_at.end())
      twins[i] = found->second;
  }
  return twins;
}

std::vector<int> nodes_on_part(const Cells& cells, int part, const Element& element,
                               const std::vector<int>& indices) {
  std::vector<std::vector<int>> on_side(element.sides());
  for (int side = 0; side < element.sides(); ++side) on_side[side] = element.nodes_on(side);
  const std::size_t count = element.size();
  std::vector<int> nodes;
  for (const Face& face : cells.boundary) {
    if (face.part != part) continue;
    for (const int i : on_side[face.side]) nodes.push_back(indices[count * face.cell + i]);
  }
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

std::vector<int> pair_nodes(const Points& positions, const std::vector<int>& lower,
                            const std::vector<int>& upper, int axis) {
  std::vector<int> twins =
      find_twins(positions(upper, Eigen::all), positions(lower, Eigen::all), axis);
  if (lower.size() != upper.size() || std::ranges::min(twins) < 0) {
    throw SolveError(
        "the cells at the periodic sides are too small for their nodes to be paired in double "
        "precision. Choose an origin near the domain, or ask for less accuracy.");
  }
  for (int& twin : twins) twin = lower[twin];
  return twins;
}

/// A face has been halved just if there is a vertex at its centre.
std::vector<int> larger_than_twins(const Cells& cells) {
  std::vector<int> larger;
  if (cells.dimension() == 1) return larger;
  for (const int axis : cells.periodic_axes) {
    for (const int side : {0, 1}) {
      std::vector<Face> faces;
      std::ranges::copy_if(cells.boundary, std::back_inserter(faces),
                           [&](const Face& face) { return face.part == 2 * axis + side; });
      Points centres(faces.size(), cells.dimension());
      for (Index i = 0; i < centres.rows(); ++i)
        centres.row(i) = cells.vertices(corners_of(cells, faces[i]), Eigen::all).colwise().mean();
      const std::vector<int> opposite =
          nodes_on_part(cells, 2 * axis + 1 - side, cells.shape, cells.indices);
      const std::vector<int> twins =
          find_twins(centres, cells.vertices(opposite, Eigen::all), axis);
      for (std::size_t i = 0; i < faces.size(); ++i) {
        if (twins[i] >= 0) larger.push_back(faces[i].cell);
      }
    }
  }
  return larger;
}

}  // namespace ritzkit::dirichlet::fem
