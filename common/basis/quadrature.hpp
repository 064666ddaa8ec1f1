#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>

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

/// 2n Gauss points after the substitution x = 35t⁴ − 84t⁵ + 70t⁶ − 20t⁷, whose first three
/// derivatives vanish at both ends: it turns x^(−1/2) dx into a smooth form.
[[nodiscard]] Rule graded_gauss(int n, double from, double to);

/// The n-point Gauss–Legendre rule on each interval between ascending `breaks`.
[[nodiscard]] Rule composite_gauss(int n, const std::vector<double>& breaks);

/// The product rule. The first factor's points vary fastest.
[[nodiscard]] Rule tensor_product(const std::vector<Rule>& factors);

/// On the unit simplex, from a rule on [0, 1] for each axis. Duffy's map folds the cube onto it:
/// each axis spans what the earlier ones leave.
[[nodiscard]] Rule collapsed(const std::vector<Rule>& lines);
[[nodiscard]] Rule collapsed(const Rule& line, int dimension);

/// One rule over the union of disjoint regions.
[[nodiscard]] Rule join(const std::vector<Rule>& rules);

/// n fixed, scrambled Sobol points in the unit cube.
[[nodiscard]] Points sobol_points(int dimension, Index n);

/// Rules for the standard normal density, each made once. The first is the product of n-point
/// Gauss–Hermite rules without its weightless corners. The second has n Sobol points in opposite
/// pairs, with exactly the right covariance, so it too is exact to degree 3.
[[nodiscard]] const Rule& hermite_rule(int dimension, int n);
[[nodiscard]] const Rule& sobol_rule(int dimension, int n);

}  // namespace ritzkit
