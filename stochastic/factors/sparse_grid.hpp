#pragma once

#include <vector>

namespace ritzkit::bayes {

/// A point of Smolyak's rule for a product of densities. Its weight is the coefficient times the
/// weights of its nodes, and along all other axes it lies at the mean.
struct GridPoint {
  struct Node {
    int axis, level, index;  ///< In the Gauss rule of that level.
  };
  double coefficient = 1;
  std::vector<Node> nodes;
};

/// With Uₗ the Gauss rule of level l along an axis, the rule
///
///     Σ ⊗ₐ (U_lₐ − U_lₐ₋₁),   over Σ lₐ ≤ level and lₐ ≤ caps[a].
///
/// It is exact for polynomials of total degree 2 · level + 1, with about (2 axes)^level / level!
/// points. A cap loses nothing along an axis in which the degree is at most 2 · cap + 1.
[[nodiscard]] std::vector<GridPoint> sparse_grid(const std::vector<int>& caps, int level);

}  // namespace ritzkit::bayes
