#include <ritzkit/common/basis/polynomials.hpp>

#include <cmath>

namespace ritzkit {
namespace {

/// One step pₖ₊₁ = a x pₖ − b pₖ₋₁ of a family with p₀ = 1.
struct Recurrence {
  double a, b;
};

Recurrence ultraspherical_step(double k, double exponent) {
  const double divisor = k + 1 + 2 * exponent;
  return {(2 * k + 1 + 2 * exponent) / divisor, k / divisor};
}

Tabulation three_term(const Array& x, int degree, auto step) {
  Points p(x.size(), degree + 1), dp(x.size(), degree + 1);
  p.col(0) = 1;
  dp.col(0) = 0;
  for (int k = 0; k < degree; ++k) {
    const auto [a, b] = step(k);
    const int before = std::max(k - 1, 0);  // b is 0 at first.
    p.col(k + 1) = a * x * p.col(k) - b * p.col(before);
    dp.col(k + 1) = a * (p.col(k) + x * dp.col(k)) - b * dp.col(before);
  }
  return {std::move(p), std::move(dp)};
}

/// Calls `times(k, root, distance)` for each factor (x − root) / distance of Lagrange's k-th
/// polynomial.
void for_lagrange_factors(const Array& nodes, auto times) {
  for (Index k = 0; k < nodes.size(); ++k) {
    for (Index j = 0; j < nodes.size(); ++j) {
      if (j != k) times(k, nodes(j), nodes(k) - nodes(j));
    }
  }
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
  return three_term(x, degree, [](double k) { return ultraspherical_step(k, 0); });
}

std::vector<Formula> ultraspherical(const Formula& x, int count, int a) {
  std::vector<Formula> p{1, x};
  for (int k = 1; k + 1 < count; ++k) {
    const Recurrence step = ultraspherical_step(k, a);
    p.push_back(step.a * x * p[k] - step.b * p[k - 1]);
  }
  p.resize(count);
  return p;
}

Tabulation hermite(const Array& x, int degree) {
  return three_term(
      x, degree, [](double k) { return Recurrence{1 / std::sqrt(k + 1), std::sqrt(k / (k + 1))}; });
}

Tabulation lagrange(const Array& x, const Array& nodes) {
  Points p = Points::Ones(x.size(), nodes.size()), dp = Points::Zero(x.size(), nodes.size());
  for_lagrange_factors(nodes, [&](Index k, double root, double distance) {
    dp.col(k) = (dp.col(k) * (x - root) + p.col(k)) / distance;
    p.col(k) *= (x - root) / distance;
  });
  return {std::move(p), std::move(dp)};
}

std::vector<Formula> lagrange_formulas(const Formula& x, const Array& nodes) {
  std::vector<Formula> p(nodes.size(), Formula(1));
  for_lagrange_factors(
      nodes, [&](Index k, double root, double distance) { p[k] = p[k] * ((x - root) / distance); });
  return p;
}

std::vector<std::vector<int>> total_degree(int dimension, int degree) {
  if (dimension == 0) return {{}};
  std::vector<std::vector<int>> all;
  std::vector<int> exponents(dimension);
  for (int total = 0; total <= degree; ++total) share(exponents, 0, total, all);
  return all;
}

}  // namespace ritzkit
