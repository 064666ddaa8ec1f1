#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/fem/module/results/locator.hpp>

#include <Eigen/LU>

#include <bit>
#include <limits>

namespace ritzkit::dirichlet::fem {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// How far outside its cell a point may lie, as a fraction of the cell: rounded input, mostly.
constexpr double slack = 1e-3;

/// A point this near a side, likewise, is on it but for round-off.
constexpr double on_side = 1e-9;

/// Newton's method converges quadratically, so after a step of the first size the position is
/// exact. If its last step was longer than the second, the point is far outside, where the map may
/// fold.
constexpr double converged_step = 1e-9, lost_step = 1e-3;
constexpr int most_newton_steps = 12;

/// Newton's method on x(ξ) = target, for all pairs of a cell and a target together. The last
/// column says how far outside the cell the target is.
Points invert(const Cells& mesh, const std::vector<int>& cells, const Points& targets) {
  const int dimension = mesh.dimension();
  Points reference = Points::Constant(targets.rows(), dimension, within_any_cell);
  Array moved = Array::Zero(targets.rows());
  for (int iteration = 0; iteration < (mesh.affine ? 1 : most_newton_steps); ++iteration) {
    const std::vector<Points> tables = mesh.shape.tabulate(reference);
    std::vector<Points> jet(tables.size(), targets);
    for (std::size_t part = 0; part < jet.size(); ++part) {
      for (int i = 0; i < dimension; ++i) {
        jet[part].col(i) = combine(tables[part], cells, mesh.indices, mesh.vertices.col(i).data());
      }
    }
    const Points step = solve_rows({jet.begin() + 1, jet.end()}, targets - jet[0]);
    reference = (reference + step).max(-0.5).min(1.5);
    if (!mesh.affine) moved = step.abs().rowwise().sum();
    if ((moved < converged_step).all()) break;
  }
  Array outside = Array::Constant(targets.rows(), -infinity);
  for (int side = 0; side < mesh.shape.sides(); ++side)
    outside = outside.max(-mesh.shape.depth(side, reference));
  reference.conservativeResize(Eigen::NoChange, dimension + 1);
  reference.col(dimension) = (moved < lost_step).select(outside, infinity);
  return reference;
}

}  // namespace

Locator::Locator(const Cells& cells)
    : cells_(cells),
      leaves_(std::bit_ceil(static_cast<std::size_t>(cells.size()))),
      tree_(2 * leaves_, {{infinity, infinity, infinity}, {-infinity, -infinity, -infinity}}) {
  const double bulge = cells.shape.degree > 1 ? 0.25 : slack;
  constexpr Index cells_at_once = 8192;
  for_chunks(cells.size(), cells_at_once, [&](Index begin, Index end) {
    for (int c = static_cast<int>(begin); c < end; ++c) {
      const std::span<const int> vertices = cells[c];
      auto& [from, to] = tree_[leaves_ + c];
      for (int a = 0; a < cells.dimension(); ++a) {
        for (const int v : vertices) {
          from[a] = std::min(from[a], cells.vertices(v, a));
          to[a] = std::max(to[a], cells.vertices(v, a));
        }
        const double margin = bulge * (to[a] - from[a]);
        from[a] -= margin;
        to[a] += margin;
      }
    }
  });
  for (Index width = std::ssize(tree_) / 4; width > 0; width /= 2) {  // Of each tier of the tree.
    for_chunks(width, cells_at_once, [&](Index begin, Index end) {
      for (Index node = width + begin; node < width + end; ++node) {
        for (int a = 0; a < 3; ++a) {
          tree_[node].from[a] = std::min(tree_[2 * node].from[a], tree_[2 * node + 1].from[a]);
          tree_[node].to[a] = std::max(tree_[2 * node].to[a], tree_[2 * node + 1].to[a]);
        }
      }
    });
  }
}

void Locator::search(const Points& points, Index point, std::size_t node,
                     std::vector<int>& cells) const {
  for (int a = 0; a < points.cols(); ++a) {
    if (!(tree_[node].from[a] <= points(point, a) && points(point, a) <= tree_[node].to[a])) return;
  }
  if (node >= leaves_) return cells.push_back(static_cast<int>(node - leaves_));
  search(points, point, 2 * node, cells);
  search(points, point, 2 * node + 1, cells);
}

Locator::Found Locator::operator()(const Points& points) const {
  std::vector<int> candidates;
  std::vector<Index> asking;
  for (Index point = 0; point < points.rows(); ++point) {
    search(points, point, 1, candidates);
    asking.resize(candidates.size(), point);
  }
  Found found;
  if (candidates.empty()) return found;

  const Points inverted = invert(cells_, candidates, points(asking, Eigen::all));
  const Array outside = inverted.col(points.cols());
  Array least = Array::Constant(points.rows(), slack);
  for (Index i = 0; i < outside.size(); ++i)
    least(asking[i]) = std::min(least(asking[i]), outside(i));
  std::vector<Index> kept;
  for (Index i = 0; i < outside.size(); ++i) {
    if (outside(i) > std::max(least(asking[i]), 0.0) + on_side || outside(i) >= slack) continue;
    kept.push_back(i);
    found.points.push_back(asking[i]);
    found.cells.push_back(candidates[i]);
  }
  found.reference = inverted(kept, Eigen::seqN(0, points.cols()));
  return found;
}

Array combine(const Points& table, const std::vector<int>& cells, const std::vector<int>& indices,
              const double* values) {
  Array sums = Array::Zero(table.rows());
  for (Index v = 0; v < table.cols(); ++v) {
    for (Index i = 0; i < table.rows(); ++i)
      sums(i) += table(i, v) * values[indices[table.cols() * cells[i] + v]];
  }
  return sums;
}

Points solve_rows(std::vector<Points> matrix, Points b) {
  for (Index row = 0; row < b.rows(); ++row) {
    Eigen::Matrix3d m = Eigen::Matrix3d::Identity();
    Eigen::Vector3d right = Eigen::Vector3d::Zero();
    for (Index i = 0; i < b.cols(); ++i) {
      right(i) = b(row, i);
      for (Index a = 0; a < b.cols(); ++a) m(i, a) = matrix[a](row, i);
    }
    const Eigen::Vector3d z = m.inverse() * right;
    for (Index a = 0; a < b.cols(); ++a) b(row, a) = z(a);
  }
  return b;
}

}  // namespace ritzkit::dirichlet::fem
