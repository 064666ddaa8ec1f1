#include <ritzkit/deterministic/domain/box_tree.hpp>
#include <ritzkit/deterministic/fem/mesh/imported.hpp>
#include <ritzkit/deterministic/fem/mesh/zones.hpp>

#include <Eigen/LU>

#include <algorithm>
#include <map>
#include <unordered_map>

namespace ritzkit::dirichlet::fem {
namespace {

using Eigen::Array3d;

class ZoneFinder {
 public:
  ZoneFinder(const Cells& cells, std::vector<int> zones)
      : shape_(cells.shape), powers_(shape_.lattice()), zones_(std::move(zones)) {
    // A quadratic strays from the range of its three nodes by an eighth of it at most, per axis.
    constexpr double bulge = 0.25, round_off = 1e-9;
    std::vector<Extent> boxes = cells.extents(cells.all());
    for (Extent& box : boxes) {
      const Array3d room = (cells.curved() ? bulge : round_off) * box.size();
      box = {box.from - room, box.to + room};
    }
    tree_ = BoxTree(boxes, zones_);

    Matrix vandermonde = Matrix::Ones(shape_.size(), shape_.size());
    const Points nodes = shape_.nodes();
    for (Index j = 0; j < vandermonde.cols(); ++j) {
      for (int a = 0; a < shape_.dimension; ++a)
        vandermonde.col(j).array() *= nodes.col(a).pow(powers_[j][a]);
    }
    const Matrix to_monomials =
        least_squares(vandermonde, Matrix::Identity(shape_.size(), shape_.size()));
    for (const int c : tree_.rivals()) {
      if (maps_.contains(c)) continue;
      const Matrix vertices = cells.vertices_of(c);
      CellMap& map = maps_[c] = {boxes[c], Extent::of(vertices.topRows(1).array()).from,
                                 Eigen::Matrix3Xd::Zero(3, shape_.size())};
      map.coefficients.topRows(shape_.dimension) =
          product(to_monomials, vertices.rowwise() - vertices.row(0)).transpose();
    }
  }

  [[nodiscard]] int find(std::span<const double> point) const {
    Array3d x = Array3d::Zero();
    std::ranges::copy(point, x.begin());
    const std::span<const int> near = tree_.near(x);
    int best = near[0];
    if (near.size() == 1) return zones_[best];
    double deepest = -HUGE_VAL;
    for (const int c : near) {
      const CellMap& map = maps_.at(c);
      if ((x < map.box.from).any() || (x > map.box.to).any()) continue;
      const double depth = depth_in(map, x);
      if (depth >= 0) return zones_[c];
      if (!(depth > deepest)) continue;
      deepest = depth;
      best = c;
    }
    return zones_[best];
  }

  [[nodiscard]] bool may_meet(int zone, const Extent& box) const {
    return tree_.any_near(box, [&](int cell) { return zones_[cell] == zone; });
  }

 private:
  /// x(ξ) = origin + Σ coefficients · monomials of ξ
  struct CellMap {
    Extent box;
    Array3d origin;
    Eigen::Matrix3Xd coefficients;
  };

  /// Newton's step on x(ξ) = x.
  [[nodiscard]] Array3d newton_step(const CellMap& map, const Array3d& x, const Array3d& xi) const {
    const std::array<Array3d, 3> power{Array3d::Ones(), xi, xi.square()};
    const std::array<Array3d, 3> slope{Array3d::Zero(), Array3d::Ones(), 2 * xi};
    Eigen::Vector3d miss = x - map.origin;
    Eigen::Matrix3d jacobian = Eigen::Matrix3d::Zero();
    if (shape_.dimension == 2) jacobian(2, 2) = 1;
    for (Index n = 0; const auto& [i, j, k] : powers_) {
      const Eigen::Vector3d coefficient = map.coefficients.col(n++);
      miss -= power[i][0] * power[j][1] * power[k][2] * coefficient;
      jacobian.col(0) += slope[i][0] * power[j][1] * power[k][2] * coefficient;
      jacobian.col(1) += power[i][0] * slope[j][1] * power[k][2] * coefficient;
      jacobian.col(2) += power[i][0] * power[j][1] * slope[k][2] * coefficient;
    }
    return jacobian.inverse() * miss;
  }

  /// How far inside the reference cell a point is: negative if it is outside.
  [[nodiscard]] double depth_in(const CellMap& map, const Array3d& x) const {
    constexpr double last_step = 1e-8;  // After it, the position is exact.
    constexpr int most_steps = 12;      // A point that takes more is far outside.
    const bool linear = shape_.simplex && shape_.degree == 1;
    Array3d xi(0.3, 0.3, shape_.dimension == 3 ? 0.3 : 0);
    for (int k = 0; k < most_steps; ++k) {
      const Array3d step = newton_step(map, x, xi);
      xi += step;
      if (!linear && step.abs().sum() > last_step) continue;
      double depth = shape_.simplex ? 1 - xi.sum() : 1 - xi.maxCoeff();
      for (int a = 0; a < shape_.dimension; ++a) depth = std::min(depth, xi[a]);
      return depth;
    }
    return -HUGE_VAL;
  }

  Element shape_;
  std::vector<Element::Place> powers_;  ///< Of ξ in each monomial.
  std::vector<int> zones_;
  BoxTree tree_;
  std::unordered_map<int, CellMap> maps_;  ///< Of the cells near another zone.
};

}  // namespace

Zones::Zones(const Mesh& mesh) {
  std::vector<std::vector<int>> groups_of_cell(mesh.cells.size());
  for (int g = 0; g < std::ssize(mesh.groups); ++g) {
    for (const int cell : mesh.groups[g].cells) groups_of_cell[cell].push_back(g);
  }
  std::map<std::vector<int>, int> numbers;
  for (const std::vector<int>& each : groups_of_cell) {
    const auto [found, is_new] = numbers.try_emplace(each, static_cast<int>(groups.size()));
    if (is_new) groups.push_back(each);
    of_cell.push_back(found->second);
  }
}

Formula zone_formula(const Mesh& mesh, const Zones& zones, const Location& location) {
  const auto finder =
      std::make_shared<const ZoneFinder>(loose_cells(mesh, location), zones.of_cell);
  std::vector<Formula> x;
  for (int a = 0; a < mesh.nodes.cols(); ++a)
    x.push_back(Formula::variable(std::string(1, "xyz"[a])));
  return Formula::external(
      ZoneOfPoint{static_cast<int>(zones.groups.size()), std::bind_front(&ZoneFinder::find, finder),
                  std::bind_front(&ZoneFinder::may_meet, finder)},
      x);
}

}  // namespace ritzkit::dirichlet::fem
