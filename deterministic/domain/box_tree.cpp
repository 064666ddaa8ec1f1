#include <ritzkit/deterministic/domain/box_tree.hpp>

#include <algorithm>
#include <numeric>

namespace ritzkit::dirichlet {
namespace {

/// So few boxes are tried more quickly than they are told apart.
constexpr std::size_t few_boxes = 4;

/// A box that a cut runs through goes into both halves. If a half keeps more than this share, the
/// boxes crowd about one point, and cutting gains little.
constexpr double most_kept = 0.85;

}  // namespace

BoxTree::BoxTree(const std::vector<Extent>& boxes, const std::vector<int>& labels) {
  nodes_[0].boxes.resize(boxes.size());
  std::iota(nodes_[0].boxes.begin(), nodes_[0].boxes.end(), 0);
  divide(0, boxes, labels);
}

void BoxTree::divide(int node, const std::vector<Extent>& boxes, const std::vector<int>& labels) {
  std::vector<int> own = std::move(nodes_[node].boxes);
  const auto like_first = [&](int box) { return labels[box] == labels[own[0]]; };
  if (!own.empty() && std::ranges::all_of(own, like_first)) own.resize(1);

  // Along each axis the cut is at the median of the centres. The best one leaves the fewest.
  Node best;
  std::array<std::vector<int>, 2> best_halves;
  auto fewest = static_cast<std::size_t>(most_kept * static_cast<double>(own.size()));
  for (int axis = 0; axis < 3 && own.size() > few_boxes; ++axis) {
    const auto centre = [&](int box) { return (boxes[box].from[axis] + boxes[box].to[axis]) / 2; };
    const auto median = own.begin() + std::ssize(own) / 2;
    std::ranges::nth_element(own, median, {}, centre);
    const double cut = centre(*median);
    std::array<std::vector<int>, 2> halves;
    for (const int box : own) {
      if (boxes[box].from[axis] <= cut) halves[0].push_back(box);
      if (boxes[box].to[axis] >= cut) halves[1].push_back(box);
    }
    const std::size_t kept = std::max(halves[0].size(), halves[1].size());
    if (kept > fewest) continue;
    fewest = kept;
    best = {static_cast<int>(nodes_.size()), axis, cut};
    best_halves = std::move(halves);
  }
  if (best.children == 0) {
    nodes_[node].boxes = std::move(own);
    return;
  }
  nodes_[node] = best;
  for (std::vector<int>& half : best_halves) nodes_.push_back({.boxes = std::move(half)});
  divide(best.children, boxes, labels);
  divide(best.children + 1, boxes, labels);
}

std::span<const int> BoxTree::near(const Eigen::Array3d& point) const {
  const Node* node = nodes_.data();
  while (node->children > 0) {
    node = &nodes_[point[node->axis] <= node->cut ? node->children : node->children + 1];
  }
  return node->boxes;
}

bool BoxTree::any_near(const Extent& region, const std::function<bool(int)>& test, int node) const {
  const auto& [children, axis, cut, boxes] = nodes_[node];
  if (children == 0) return std::ranges::any_of(boxes, test);
  return (region.from[axis] <= cut && any_near(region, test, children)) ||
         (region.to[axis] >= cut && any_near(region, test, children + 1));
}

std::vector<int> BoxTree::rivals() const {
  std::vector<int> all;
  for (const Node& node : nodes_) {
    if (node.boxes.size() > 1) all.insert(all.end(), node.boxes.begin(), node.boxes.end());
  }
  return all;
}

}  // namespace ritzkit::dirichlet
