#include <ritzkit/common/basis/quadrature.hpp>

#include <Eigen/Eigenvalues>

#include <cmath>
#include <map>
#include <mutex>
#include <utility>

namespace ritzkit {
namespace {

/// The Gauss rule of a symmetric weight of mass 1, whose orthonormal polynomials satisfy
/// βₖ₊₁ pₖ₊₁ = x pₖ − βₖ pₖ₋₁. The points are the eigenvalues of the tridiagonal matrix of the β
/// (Golub and Welsch), polished by Newton's method, and the weights are 1 / Σ pₖ², which keeps
/// the smallest of them accurate.
Rule gauss(const Vector& beta) {
  const Index n = beta.size() + 1;
  Eigen::SelfAdjointEigenSolver<Matrix> jacobi;
  jacobi.computeFromTridiagonal(Vector::Zero(n), beta, Eigen::EigenvaluesOnly);

  Rule rule{Points(n, 1), Array(n)};
  for (Index i = 0; 2 * i < n; ++i) {
    long double x = 2 * i + 1 == n ? 0 : jacobi.eigenvalues()(i), squares = 0;
    for (int pass = 0; pass < 2; ++pass) {
      long double p = 1, dp = 0, p_before = 0, dp_before = 0;
      squares = 0;
      for (Index k = 0; k < n; ++k) {
        const double below = k > 0 ? beta(k - 1) : 0, above = k + 1 < n ? beta(k) : 1;
        squares += p * p;
        dp_before = std::exchange(dp, (p + x * dp - below * dp_before) / above);
        p_before = std::exchange(p, (x * p - below * p_before) / above);
      }
      x -= p / dp;
    }
    rule.points(n - 1 - i) = -static_cast<double>(x);
    rule.points(i) = static_cast<double>(x);
    rule.weights(i) = rule.weights(n - 1 - i) = static_cast<double>(1 / squares);
  }
  return rule;
}

Vector legendre_beta(int n) {
  return Vector::NullaryExpr(n - 1, [](Index i) {
    const auto k = static_cast<double>(i + 1);
    return k / std::sqrt(4 * k * k - 1);
  });
}

/// The last β is changed so that ±1 become eigenvalues.
Vector lobatto_beta(int n) {
  Vector beta = legendre_beta(n);
  beta(n - 2) = std::sqrt((n - 1.0) / (2 * n - 3));
  return beta;
}

Vector hermite_beta(int n) {
  return Vector::NullaryExpr(n - 1, [](Index i) { return std::sqrt(static_cast<double>(i + 1)); });
}

template <Vector (*beta)(int)>
const Rule& remembered(int n) {
  static std::mutex mutex;
  static std::map<int, Rule> rules;
  const std::scoped_lock lock(mutex);
  if (!rules.contains(n)) rules[n] = gauss(beta(n));
  return rules[n];
}

Rule stretched(const Rule& rule, double from, double to) {
  return {(from + to) / 2 + (to - from) / 2 * rule.points, (to - from) * rule.weights};
}

}  // namespace

Rule gauss_legendre(int n, double from, double to) {
  return stretched(remembered<legendre_beta>(n), from, to);
}

Rule gauss_lobatto(int n, double from, double to) {
  Rule rule = stretched(remembered<lobatto_beta>(n), from, to);
  rule.points(0) = from;
  rule.points(n - 1) = to;
  return rule;
}

Rule gauss_hermite(int n) { return remembered<hermite_beta>(n); }

Rule composite_gauss(int n, const std::vector<double>& breaks) {
  std::vector<Rule> pieces;
  for (std::size_t i = 1; i < breaks.size(); ++i) {
    pieces.push_back(gauss_legendre(n, breaks[i - 1], breaks[i]));
  }
  return join(pieces);
}

Rule tensor_product(const std::vector<Rule>& factors) {
  Rule rule{Points(1, 0), Array::Ones(1)};
  for (const Rule& factor : factors) {
    const Index n = rule.size(), known = rule.points.cols(), added = factor.points.cols();
    Rule wider{Points(n * factor.size(), known + added), Array(n * factor.size())};
    for (Index j = 0; j < factor.size(); ++j) {
      wider.points.block(j * n, 0, n, known) = rule.points;
      wider.points.block(j * n, known, n, added).rowwise() = factor.points.row(j);
      wider.weights.segment(j * n, n) = factor.weights(j) * rule.weights;
    }
    rule = std::move(wider);
  }
  return rule;
}

Rule join(const std::vector<Rule>& rules) {
  Index size = 0, dimension = 0;
  for (const Rule& rule : rules) {
    size += rule.size();
    dimension = std::max(dimension, rule.points.cols());
  }
  Rule all{Points(size, dimension), Array(size)};
  Index filled = 0;
  for (const Rule& rule : rules) {
    if (rule.size() == 0) continue;
    all.points.middleRows(filled, rule.size()) = rule.points;
    all.weights.segment(filled, rule.size()) = rule.weights;
    filled += rule.size();
  }
  return all;
}

}  // namespace ritzkit
