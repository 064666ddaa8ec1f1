#pragma once

#include <ritzkit/deterministic/domain/features.hpp>

#include <span>
#include <vector>

namespace ritzkit::dirichlet {

/// Finds the few among many boxes that may hold a point, by halving space (a k-d tree).
///
/// Boxes with the same label count as alike: where only those are near, one stands for them all.
class BoxTree {
 public:
  BoxTree() = default;
  BoxTree(const std::vector<Extent>& boxes, const std::vector<int>& labels);

  [[nodiscard]] std::span<const int> near(const Eigen::Array3d& point) const;

  /// Whether `test` holds for one of the boxes that are near some point of a region.
  [[nodiscard]] bool any_near(const Extent& region, const std::function<bool(int)>& test,
                              int node = 0) const;

  /// The boxes that are near some point together with others, with repeats.
  [[nodiscard]] std::vector<int> rivals() const;

 private:
  struct Node {
    int children = 0;  ///< The lower of its two halves; 0 for a leaf.
    int axis = 0;
    double cut = 0;
    std::vector<int> boxes;  ///< Of a leaf.
  };

  void divide(int node, const std::vector<Extent>& boxes, const std::vector<int>& labels);

  std::vector<Node> nodes_{1};
};

}  // namespace ritzkit::dirichlet
