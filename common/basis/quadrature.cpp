#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/common/basis/remembered.hpp>

#include <Eigen/Eigenvalues>

#include <cmath>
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
Rule gauss_of(int n) {
  return gauss(beta(n));
}

Rule make_hermite(int dimension, int n) {
  const Rule full = tensor_product(std::vector(dimension, gauss_hermite(n)));
  constexpr double weightless =
      1e-24;  // Even a polynomial of high degree adds only round-off there.
  std::vector<int> kept;
  for (int i = 0; i < full.size(); ++i) {
    if (full.weights(i) > weightless) kept.push_back(i);
  }
  return {full.points(kept, Eigen::all), full.weights(kept)};
}

Rule stretched(const Rule& rule, double from, double to) {
  return {(from + to) / 2 + (to - from) / 2 * rule.points, (to - from) * rule.weights};
}

}  // namespace

Rule gauss_legendre(int n, double from, double to) {
  return stretched(remembered<gauss_of<legendre_beta>>(n), from, to);
}

Rule gauss_lobatto(int n, double from, double to) {
  Rule rule = stretched(remembered<gauss_of<lobatto_beta>>(n), from, to);
  rule.points(0) = from;
  rule.points(n - 1) = to;
  return rule;
}

Rule gauss_hermite(int n) { return remembered<gauss_of<hermite_beta>>(n); }

const Rule& hermite_rule(int dimension, int n) { return remembered<make_hermite>(dimension, n); }

Rule graded_gauss(int n, double from, double to) {
  Rule rule = gauss_legendre(2 * n, 0, 1);
  for (Index i = 0; i < rule.size(); ++i) {
    const double t = rule.points(i), s = std::min(t, 1 - t);
    const double rise = s * s * s * s * (35 + s * (-84 + s * (70 - 20 * s)));
    constexpr double least_offset = 2e-15;  // So that no point rounds onto an end of [0, 1].
    const double offset = std::max((to - from) * rise, least_offset);
    rule.points(i) = t < 0.5 ? from + offset : to - offset;
    rule.weights[i] *= 140 * std::pow(s * (1 - s), 3) * (to - from);
  }
  return rule;
}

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

Rule collapsed(const Rule& line, int dimension) { return collapsed(std::vector(dimension, line)); }

Rule collapsed(const std::vector<Rule>& lines) {
  Rule rule = tensor_product(lines);
  Array left = Array::Ones(rule.size());
  for (Index a = 0; a < std::ssize(lines); ++a) {
    rule.weights *= left;
    rule.points.col(a) *= left;
    left -= rule.points.col(a);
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
