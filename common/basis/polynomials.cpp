#include <ritzkit/common/basis/polynomials.hpp>

#include <cmath>

namespace ritzkit {
namespace {

/// The family p₀ = 1, pₖ₊₁ = a(k) x pₖ − b(k) pₖ₋₁.
Tabulation three_term(const Array& x, int degree, auto a, auto b) {
  Points p(x.size(), degree + 1), dp(x.size(), degree + 1);
  p.col(0) = 1;
  dp.col(0) = 0;
  for (int k = 0; k < degree; ++k) {
    const int before = std::max(k - 1, 0);  // b(0) = 0.
    p.col(k + 1) = a(k) * x * p.col(k) - b(k) * p.col(before);
    dp.col(k + 1) = a(k) * (p.col(k) + x * dp.col(k)) - b(k) * dp.col(before);
  }
  return {std::move(p), std::move(dp)};
}

/// Appends every way to share `left` among the exponents from `axis` on.
void share(std::vector<int>& exponents, std::size_t axis, int left,
           std::vector<std::vector<int>>& all) {
  if (axis + 1 == exponents.size()) {
    exponents[axis] = left;
    all.push_back(exponents);
    return;
  }
  for (int taken = left; taken >= 0; --taken) {
    exponents[axis] = taken;
    share(exponents, axis + 1, left - taken, all);
  }
}

}  // namespace

Tabulation legendre(const Array& x, int degree) {
  return three_term(
      x, degree, [](double k) { return (2 * k + 1) / (k + 1); },
      [](double k) { return k / (k + 1); });
}

Tabulation hermite(const Array& x, int degree) {
  return three_term(
      x, degree, [](double k) { return 1 / std::sqrt(k + 1); },
      [](double k) { return std::sqrt(k / (k + 1)); });
}

Tabulation lagrange(const Array& x, const Array& nodes) {
  Points p = Points::Ones(x.size(), nodes.size()), dp = Points::Zero(x.size(), nodes.size());
  for (Index k = 0; k < nodes.size(); ++k) {
    for (Index j = 0; j < nodes.size(); ++j) {
      if (j == k) continue;
      const double distance = nodes(k) - nodes(j);
      dp.col(k) = (dp.col(k) * (x - nodes(j)) + p.col(k)) / distance;
      p.col(k) *= (x - nodes(j)) / distance;
    }
  }
  return {std::move(p), std::move(dp)};
}

std::vector<std::vector<int>> total_degree(int dimension, int degree) {
  if (dimension == 0) return {{}};
  std::vector<std::vector<int>> all;
  std::vector<int> exponents(dimension);
  for (int total = 0; total <= degree; ++total) share(exponents, 0, total, all);
  return all;
}

}  // namespace ritzkit
