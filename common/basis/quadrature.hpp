#pragma once

#include <ritzkit/common/linear_algebra.hpp>

#include <vector>

namespace ritzkit {

/// ∫ f ≈ Σ weights(i) f(points.row(i)).
struct Rule {
  Points points;  ///< n × dimension; ascending in one dimension.
  Array weights;

  [[nodiscard]] Index size() const { return weights.size(); }
};

/// On [from, to]; exact to degree 2n − 1.
[[nodiscard]] Rule gauss_legendre(int n, double from = -1, double to = 1);

/// On [from, to], both ends among the n ≥ 2 points; exact to degree 2n − 3.
[[nodiscard]] Rule gauss_lobatto(int n, double from = -1, double to = 1);

/// For the standard normal density, so the weights add up to 1; exact to degree 2n − 1.
[[nodiscard]] Rule gauss_hermite(int n);

/// The n-point Gauss–Legendre rule on each interval between ascending `breaks`.
[[nodiscard]] Rule composite_gauss(int n, const std::vector<double>& breaks);

/// The product rule. The first factor's points vary fastest.
[[nodiscard]] Rule tensor_product(const std::vector<Rule>& factors);

/// One rule over the union of disjoint regions.
[[nodiscard]] Rule join(const std::vector<Rule>& rules);

}  // namespace ritzkit
