#include <ritzkit/common/variational/functional.hpp>
#include <ritzkit/deterministic/fem/module/tables/cell_tables.hpp>

#include <Eigen/LU>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet::fem {
namespace {

/// The images of some points of the reference cell, and ∂x/∂ξ at each. The Jacobian is the
/// identity along the axes that the domain lacks.
struct CellMap {
  Points points;
  std::vector<Eigen::Matrix3d> jacobians;
};

/// `geometry` has the functions that interpolate the cell's vertices.
CellMap cell_map(const Cells& cells, int cell, const std::vector<Points>& geometry) {
  const int d = cells.dimension();
  const Index count = geometry[0].rows();
  CellMap map{Points::Zero(count, d), {}};
  Eigen::Matrix3d start = Eigen::Matrix3d::Identity();
  for (int a = 0; a < d; ++a) start(a, a) = 0;
  map.jacobians.assign(count, start);
  for (Index v = 0; const int vertex : cells[cell]) {
    for (int i = 0; i < d; ++i) {
      const double x = cells.vertices(vertex, i);
      map.points.col(i) += x * geometry[0].col(v);
      for (Index q = 0; q < count; ++q) {
        for (int a = 0; a < d; ++a) map.jacobians[q](i, a) += x * geometry[1 + a](q, v);
      }
    }
    ++v;
  }
  if (!cells.warp) return map;
  const Points warped = cells.warp->forward(map.points);
  map.points = warped.leftCols(d);
  for (Index q = 0; q < count; ++q) {
    Eigen::Matrix3d warp = Eigen::Matrix3d::Identity();
    for (int i = 0; i < d; ++i) {
      for (int j = 0; j < d; ++j) warp(i, j) = warped(q, (1 + i) * d + j);
    }
    map.jacobians[q] = warp * map.jacobians[q];
  }
  return map;
}

/// ∇ₓ = J⁻ᵀ ∇_ξ
std::shared_ptr<const forward::Shapes> mapped_shapes(const std::vector<Points>& reference,
                                                     const CellMap& map) {
  const Index d = map.points.cols();
  forward::Shapes shapes(1 + d, Matrix::Zero(reference[0].rows(), reference[0].cols()));
  shapes[0] = reference[0];
  for (Index q = 0; q < map.points.rows(); ++q) {
    const Eigen::Matrix3d inverse = map.jacobians[q].inverse();
    for (Index i = 0; i < d; ++i) {
      for (Index a = 0; a < d; ++a)
        shapes[1 + i].row(q) += inverse(a, i) * reference[1 + a].row(q).matrix();
    }
  }
  return std::make_shared<const forward::Shapes>(std::move(shapes));
}

/// The same for cells that are translates of each other, but for round-off.
std::array<long, 9> congruence(const Eigen::Matrix3d& jacobian, int dimension, double size) {
  constexpr double round_off = 1e-14;  // Of the mesh.
  std::array<long, 9> key{};
  for (int i = 0; i < dimension; ++i) {
    for (int a = 0; a < dimension; ++a)
      key[3 * i + a] = std::lround(jacobian(i, a) / (round_off * size));
  }
  return key;
}

}  // namespace

CellTables::CellTables(std::shared_ptr<const NodalSpace> space)
    : space_(std::move(space)), locator_(*space_->cells), numbers_(space_->size()) {
  for (const Constraint& constraint : space_->constraints) {
    masters_[constraint.hanging].push_back(constraint);
    numbers_[constraint.hanging] = -1;
  }
  for (const int node : space_->fixed) numbers_[node] = -1;
  for (int& number : numbers_) {
    if (number == 0) number = free_++;
  }
  for (int next = free_; const int node : space_->fixed) numbers_[node] = next++;
}

forward::Cell CellTables::numbered(int cell, std::shared_ptr<const forward::Shapes> shapes) const {
  const std::size_t count = space_->element.size();
  const std::span nodes(space_->nodes.indices.data() + count * cell, count);
  forward::Cell found{{}, (*shapes)[0].rows(), std::move(shapes)};
  std::vector<Index> columns;
  std::vector<double> weights;
  for (Index i = 0; const int node : nodes) {
    const std::vector<Constraint> itself{{node, node, 1}};
    for (const Constraint& each : numbers_[node] < 0 ? masters_.at(node) : itself) {
      found.functions.push_back(numbers_[each.master]);
      columns.push_back(i);
      weights.push_back(each.weight);
    }
    ++i;
  }
  if (std::ranges::none_of(nodes, [&](int node) { return numbers_[node] < 0; })) return found;
  forward::Shapes spread;
  for (const Matrix& table : *found.shapes) {
    Matrix& wider = spread.emplace_back(table.rows(), std::ssize(columns));
    for (Index j = 0; j < wider.cols(); ++j) wider.col(j) = weights[j] * table.col(columns[j]);
  }
  found.shapes = std::make_shared<const forward::Shapes>(std::move(spread));
  return found;
}

forward::PointSet CellTables::on(const std::vector<Region>& regions) const {
  const Cells& cells = *space_->cells;
  const int d = cells.dimension();
  const bool on_sides = !regions.empty() && regions[0].rule.side >= 0;
  std::vector<Rule> rules;
  Index total = 0;
  for (const Region& region : regions) {
    rules.push_back(tensor_product(region.rule.factors));
    total += rules.back().size() * std::ssize(region.cells);
  }
  forward::PointSet set{position_variables(d, on_sides)};
  set.data.resize(total, std::ssize(set.names));
  set.weights.resize(total);
  const double size = Extent::of(cells.vertices).size().maxCoeff();

  Index row = 0;
  for (std::size_t r = 0; r < regions.size(); ++r) {
    const std::vector<Points> geometry = cells.shape.tabulate(rules[r].points);
    const std::vector<Points> reference = space_->element.tabulate(rules[r].points);
    std::map<std::array<long, 9>, std::shared_ptr<const forward::Shapes>> shared;
    for (const int cell : regions[r].cells) {
      const CellMap map = cell_map(cells, cell, geometry);
      if (!cells.affine || cells.warp) shared.clear();
      auto& shapes = shared[congruence(map.jacobians[0], d, size)];
      if (!shapes) shapes = mapped_shapes(reference, map);
      set.cells.push_back(numbered(cell, shapes));
      for (Index q = 0; q < rules[r].size(); ++q, ++row) {
        for (int a = 0; a < d; ++a) set.data(row, a) = map.points(q, a);
        set.weights[row] = rules[r].weights[q] * std::abs(map.jacobians[q].determinant());
        if (!on_sides) continue;
        // Nanson: n dA = |J| J⁻ᵀ ν dS
        const Eigen::Vector3d normal =
            map.jacobians[q].inverse().transpose() *
            Eigen::Vector3d(cells.shape.normal(regions[r].rule.side).data());
        set.weights[row] *= normal.norm();
        for (int a = 0; a < d; ++a) set.data(row, d + a) = normal[a] / normal.norm();
      }
    }
  }
  return set;
}

forward::PointSet CellTables::at(const Points& points) const {
  // The warp has kinks between cells, so a point is moved just inside the one that was found.
  constexpr double inset = 1e-11;
  const Cells& cells = *space_->cells;
  const Locator::Found found = locator_(cells.warp ? cells.warp->inverse(points) : points);
  forward::PointSet set{position_variables(cells.dimension())};
  std::vector<Index> kept;
  for (std::size_t first = 0, last = 0; first < found.points.size(); first = last) {
    while (last < found.points.size() && found.points[last] == found.points[first]) ++last;
    kept.push_back(found.points[first]);
    forward::Cell mean{.points = 1};
    forward::Shapes shapes(1 + cells.dimension(), Matrix(1, 0));
    for (std::size_t i = first; i < last; ++i) {
      const Points there = found.reference.row(static_cast<Index>(i));
      const CellMap map = cell_map(cells, found.cells[i],
                                   cells.shape.tabulate(there + inset * (within_any_cell - there)));
      const forward::Cell one =
          numbered(found.cells[i], mapped_shapes(space_->element.tabulate(there), map));
      mean.functions.insert(mean.functions.end(), one.functions.begin(), one.functions.end());
      for (std::size_t c = 0; c < shapes.size(); ++c) {
        shapes[c].conservativeResize(1, std::ssize(mean.functions));
        shapes[c].rightCols(std::ssize(one.functions)) =
            (*one.shapes)[c] / static_cast<double>(last - first);
      }
    }
    mean.shapes = std::make_shared<const forward::Shapes>(std::move(shapes));
    set.cells.push_back(std::move(mean));
  }
  set.data = points(kept, Eigen::all);
  set.weights = Array::Ones(set.data.rows());
  return set;
}

}  // namespace ritzkit::dirichlet::fem
