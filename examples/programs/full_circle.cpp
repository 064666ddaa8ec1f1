// The two sides are one. Take the Ritz trial functions φ = Σ AᵢΦᵢ for −φ″ = eˣ on (0, 1), and give
// their coefficients the density
//
//     p(A) ∝ exp(−F(A) / 2T),   F = ∫ φ′² − 2 eˣ φ.
//
// The Gaussian of least free energy then has the Ritz solution as its mean, and T times the inverse
// stiffness matrix as its covariance. The Dirichlet principle is its limit at zero temperature.

#include <ritzkit/deterministic/dirichlet.hpp>
#include <ritzkit/stochastic/bayes.hpp>

#include <cstdio>

int main() {
  using namespace ritzkit;
  constexpr double temperature = 0.01;
  constexpr int n = 3;

  // 1. The Ritz method: K A = b.
  const Comparison ritz = dirichlet::solve(
      {.domain = dirichlet::Box{{{0, 1}}}, .source = "exp(x)"},
      {dirichlet::Ritz{.functions = {"x * (1 - x)", "x^2 * (1 - x)", "x^3 * (1 - x)"}}});
  const Value& found = ritz["ritz"].rows.back().details;
  const Vector coefficients = found["coefficients"].vector();
  const Matrix stiffness = found["system"]["matrix"].matrix();

  // 2. Variational Bayes, which is told the functional alone, at the points of a Gauss rule.
  const Rule rule = gauss_legendre(24, 0, 1);
  const Comparison thermal =
      bayes::solve({.parameters = {"A[3]"},
                    .data = {{"x", Array(rule.points)}, {"w", rule.weights}, {"T", temperature}},
                    .model = R"(phi   = x * (1 - x) * (A[1] + A[2] * x + A[3] * x^2)
                   slope = A[1] * (1 - 2*x) + A[2] * (2*x - 3*x^2) + A[3] * (3*x^2 - 4*x^3))",
                    .energy = "sum(w * (slope^2 - 2 * exp(x) * phi)) / (2 * T)"},
                   {bayes::Gaussian{}});
  const auto [mean, covariance] = bayes::moments(thermal["gaussian"].rows[0]);

  // 3. Compare.
  const Matrix expected =
      temperature * solve_cholesky(*cholesky(stiffness), Matrix::Identity(n, n));
  std::printf("%14s %14s %14s %14s\n", "Ritz A", "mean", "T / K", "variance");
  for (int i = 0; i < n; ++i) {
    std::printf("%14.10f %14.10f %14.10f %14.10f\n", coefficients(i), mean(i), expected(i, i),
                covariance(i, i));
  }
  return mean.isApprox(coefficients, 1e-9) && covariance.isApprox(expected, 1e-9) ? 0 : 1;
}
