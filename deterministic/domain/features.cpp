#include <ritzkit/deterministic/domain/feature_tree.hpp>
#include <ritzkit/deterministic/domain/tiles.hpp>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <set>

namespace ritzkit::dirichlet {
namespace {

using Eigen::Array3d;

/// Cells and boxes are both halves of halves, so their sides often differ only by this much.
constexpr double rounding = 1e-9;

/// The share of a node's box that lies in another. Along an axis on which either is flat they need
/// only touch; along the others, touching is not enough.
double overlap(const Extent& node, const Extent& box) {
  const double slack = rounding * std::max(node.size().maxCoeff(), box.size().maxCoeff());
  double share = 1;
  for (Index a = 0; a < 3; ++a) {
    const double common = std::min(node.to[a], box.to[a]) - std::max(node.from[a], box.from[a]);
    const double shorter = std::min(node.size()[a], box.size()[a]);
    if (common < -slack) return 0;
    if (shorter <= rounding * slack) continue;
    if (common <= rounding * shorter) return 0;
    share *= common / node.size()[a];
  }
  return share;
}

void narrow_down(const FeatureTree& tree, int index, const Extent& box, Array3d& finest) {
  const FeatureTree::Node& node = tree.nodes[index];
  if ((node.finest >= finest).all() || overlap(node.box, box) == 0) return;
  if (node.children == 0) {
    finest = finest.min(node.finest);
    return;
  }
  narrow_down(tree, node.children, box, finest);
  narrow_down(tree, node.children + 1, box, finest);
}

double hidden_energy(const FeatureTree& tree, int index, const Extent& cell) {
  const FeatureTree::Node& node = tree.nodes[index];
  if (node.energy == 0 || (cell.size() <= (1 + rounding) * node.finest).all()) return 0;
  const double share = overlap(node.box, cell);
  if (share == 0 || node.children == 0) return share * node.energy;
  return hidden_energy(tree, node.children, cell) + hidden_energy(tree, node.children + 1, cell);
}

/// The values on all parts make one energy. Those of a part can be mere round-off, as sin πx is on
/// x = 1, and then have no features.
void weigh_values_together(std::vector<FeatureTree>& trees, double largest_value) {
  constexpr double round_off = 1e-12;
  double total = 0;
  for (const FeatureTree& tree : trees) {
    if (tree.role != Role::value) continue;
    total += tree.content;
    largest_value = std::max(largest_value, tree.size);
  }
  for (FeatureTree& tree : trees) {
    if (tree.role != Role::value) continue;
    if (tree.content <= std::pow(round_off * largest_value, 2)) {
      tree.nodes[0].children = 0;
      continue;
    }
    tree.unresolved *= tree.content / total;
    for (FeatureTree::Node& node : tree.nodes) node.energy *= tree.content / total;
  }
}

void join_across_jumps(FeatureTree& tree, int index) {
  FeatureTree::Node& node = tree.nodes[index];
  if (!node.rough_piece) node.children = 0;
  node.finest = node.widths;
  for (int half = 0; node.children > 0 && half < 2; ++half) {
    join_across_jumps(tree, node.children + half);
    node.finest = node.finest.min(tree.nodes[node.children + half].finest);
  }
}

void mark_found(FeatureTree& tree, int index, const Extent& cell, bool only_jumps) {
  // A cell much larger than this may have found one jump and missed a small one beside it.
  constexpr double leeway = 4;
  FeatureTree::Node& node = tree.nodes[index];
  if (node.energy == 0 || overlap(node.box, cell) == 0) return;
  if (node.children == 0) {
    if (only_jumps && (cell.size() <= leeway * node.widths).all()) node.energy = 0;
    return;
  }
  mark_found(tree, node.children, cell, !node.rough_piece);
  mark_found(tree, node.children + 1, cell, !node.rough_piece);
  node.energy = tree.nodes[node.children].energy + tree.nodes[node.children + 1].energy;
}

std::vector<ZonePiece> pieces_of(const Formula& f, const Domain& domain) {
  const Box box = bounds(domain);
  std::vector<ZonePiece> pieces;
  for (const ZonePiece& zone : by_zone(f))
    std::ranges::move(by_tile(zone, box), std::back_inserter(pieces));
  return pieces;
}

/// A box in the unit cube, and its image under a map.
class Image {
 public:
  Image(const Features::Map& map, const Extent& unit, int axes) {
    std::vector<Rule> factors;
    for (int a = 0; a < axes; ++a) {
      factors.push_back(
          {Array::LinSpaced(steps + 1, unit.from[a], unit.to[a]), Array::Ones(steps + 1)});
    }
    points_ = map(factors);
  }

  [[nodiscard]] Extent extent() const { return Extent::of(points_); }

  /// How far a line along an axis of the unit cube runs along each axis of the domain, at most.
  [[nodiscard]] Array3d run_along(int axis) const {
    const auto stride = static_cast<Index>(std::pow(steps + 1, axis));
    Array3d longest = Array3d::Zero();
    for (Index i = 0; i < points_.rows(); ++i) {
      if (i / stride % (steps + 1) == steps) continue;
      for (Index a = 0; a < points_.cols(); ++a) {
        longest[a] = std::max(longest[a], steps * std::abs(points_(i + stride, a) - points_(i, a)));
      }
    }
    return longest;
  }

 private:
  static constexpr int steps = 4;  ///< These reach the extremes of a circle, and of its halves.
  Points points_;
};

}  // namespace

Extent Extent::of(const Eigen::Ref<const Points>& points) {
  Extent box;
  for (Index a = 0; a < points.cols(); ++a) {
    box.from[a] = points.col(a).minCoeff();
    box.to[a] = points.col(a).maxCoeff();
  }
  return box;
}

Features::Features(const Domain& domain, const std::vector<DomainDatum>& data) {
  // Where a flux varies does not depend on the normal, so any that hides no term will do.
  const std::map<std::string, Formula> normal{{"nx", 0.48}, {"ny", 0.6}, {"nz", 0.64}};
  // Many parts may share a formula. Meshes and rules follow the jumps between groups or tiles.
  std::map<const void*, std::vector<std::pair<ZonePiece, Roughness>>> compiled;
  std::vector<FeatureTree> found;
  double largest_value = 0;
  for (const DomainDatum& datum : data) {
    const std::optional<double> constant = datum.formula.constant();
    if (constant && datum.role == Role::value)
      largest_value = std::max(largest_value, std::abs(*constant));
    if (constant || (datum.part >= 0 && dimension(domain) == 1)) continue;
    const auto [pieces, is_new] = compiled.try_emplace(datum.formula.id());
    for (const ZonePiece& piece :
         is_new ? pieces_of(datum.formula, domain) : std::vector<ZonePiece>()) {
      if (piece.formula.constant()) continue;
      pieces->second.emplace_back(
          piece, Roughness(substitute(piece.formula, normal), coordinates(domain)));
    }
    for (const auto& [piece, roughness] : pieces->second)
      found.push_back(find_features(domain, datum, piece, roughness));
  }
  weigh_values_together(found, largest_value);
  for (FeatureTree& tree : found) {
    if (tree.nodes[0].children > 0)
      trees_.push_back(std::make_shared<FeatureTree>(std::move(tree)));
  }
}

Features Features::between_jumps() const {
  Features left;
  for (const auto& tree : trees_) {
    if (tree->on_boundary) {
      left.trees_.push_back(tree);
    } else if (tree->nodes[0].rough_piece) {
      const auto joined = std::make_shared<FeatureTree>(*tree);
      join_across_jumps(*joined, 0);
      left.trees_.push_back(joined);
    }
  }
  return left;
}

Features Features::with_jumps_found(const std::vector<Extent>& cells) const {
  Features left = *this;
  for (auto& tree : left.trees_) {
    if (tree->on_boundary || cells.empty()) continue;
    const auto marked = std::make_shared<FeatureTree>(*tree);
    for (const Extent& cell : cells) mark_found(*marked, 0, cell, false);
    tree = marked;
  }
  return left;
}

Array3d Features::finest(const Extent& box) const {
  Array3d found = Array3d::Constant(HUGE_VAL);
  for (const auto& tree : trees_) narrow_down(*tree, 0, box, found);
  return found;
}

double Features::finest() const {
  double found = HUGE_VAL;
  for (const auto& tree : trees_) found = std::min(found, tree->nodes[0].finest.minCoeff());
  return found;
}

std::vector<double> Features::layers_across(int axis) const {
  std::set<double> sides;
  const Features smooth = between_jumps();
  for (const auto& tree : smooth.trees_) {
    const Array3d& finest = tree->nodes[0].finest;
    if (tree->on_boundary || finest.isFinite().count() > 1 || !std::isfinite(finest[axis]))
      continue;
    for (std::vector<int> pending{0}; !pending.empty();) {
      const int children = tree->nodes[pending.back()].children;
      pending.pop_back();
      if (children == 0) continue;
      sides.insert(tree->nodes[children].box.to[axis]);
      pending.insert(pending.end(), {children, children + 1});
    }
  }
  return {sides.begin(), sides.end()};
}

double Features::reach(int points) {
  constexpr double points_per_feature = 6;  // They integrate a wavelength to five digits.
  return points / points_per_feature;
}

Cuts Features::cuts(const Map& map, int axes, const PointCount& points, double most_pieces) const {
  Cuts result{std::vector<std::vector<double>>(axes)};
  if (trees_.empty()) return result;
  std::vector<std::set<double>> ticks(axes, {0, 1});
  Array pieces = Array::Ones(axes);
  // A source with this share of the energy has about its root as a share of the total.
  constexpr double negligible_energy = 1e-12;
  double missed = 0;

  // The largest boxes first, so that the pieces go as far as they can.
  std::deque<Extent> boxes{{Array3d::Zero(), Array3d::Ones()}};
  for (; !boxes.empty() && result.complete; boxes.pop_front()) {
    const Extent unit = boxes.front();
    const Image image(map, unit, axes);
    const Array3d widths = finest(image.extent());
    Array excess(axes);
    for (int a = 0; a < axes; ++a) {
      excess[a] = (image.run_along(a) / widths).maxCoeff() / reach(points(a, unit.size()[a]));
    }
    int axis = 0;
    if (!(excess.maxCoeff(&axis) > 1 + rounding)) continue;

    const double middle = (unit.from[axis] + unit.to[axis]) / 2;
    if (!ticks[axis].contains(middle)) {
      if (pieces.prod() * (1 + 1 / pieces[axis]) > most_pieces) {
        missed += hidden_in(image.extent());
        result.complete = missed <= negligible_energy;
        continue;
      }
      ++pieces[axis];
      ticks[axis].insert(middle);
    }
    boxes.push_back(unit);
    boxes.back().to[axis] = middle;
    boxes.push_back(unit);
    boxes.back().from[axis] = middle;
  }
  for (int a = 0; a < axes; ++a) {
    result.along[a].assign(std::next(ticks[a].begin()), std::prev(ticks[a].end()));
  }
  return result;
}

double Features::hidden_in(const Extent& cell, std::optional<Role> role) const {
  double sum = 0;
  for (const auto& tree : trees_) {
    if (role.value_or(tree->role) == tree->role) sum += hidden_energy(*tree, 0, cell);
  }
  return sum;
}

double Features::unresolved() const {
  double sum = 0;
  for (const auto& tree : trees_) sum += tree->unresolved;
  return sum;
}

}  // namespace ritzkit::dirichlet
