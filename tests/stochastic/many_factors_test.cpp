// The mean field in more than three parameters, against the textbooks' updates.

#include <ritzkit/stochastic/factors/factor.hpp>
#include <ritzkit/stochastic/factors/sparse_grid.hpp>

#include "support.hpp"

#include <boost/math/special_functions/digamma.hpp>

namespace ritzkit::bayes {
namespace {

void expect_sweeps_lower_f(const Row& row) {
  ASSERT_GT(row.history.size(), 2U);
  for (std::size_t i = 1; i < row.history.size(); ++i)
    EXPECT_LE(row.history[i], row.history[i - 1]) << "sweep " << i;
}

/// Numbers of size 1 with no pattern that a model here could fit.
Array irregular(Index n, double seed) {
  return (seed * Array::LinSpaced(n, 1, static_cast<double>(n)).square()).sin();
}

// For u = ln x and x ~ Gamma(2, 1), E u = ψ(2) and the entropy is ln Γ(2) + 2 − 2ψ(2).
TEST(ManyFactors, AFactorFindsASkewedDensityFarFromItsGrid) {
  const Fineness fineness{0.25, 0.01, 1e-6, 36};
  const Factor factor =
      Factor::normal(-300, 1e-3, fineness)
          .refitted([](const Array& u) -> Array { return u.exp() - 2 * u; }, fineness);
  const double psi = boost::math::digamma(2.0);
  EXPECT_NEAR(factor.mean(), psi, 1e-11);
  EXPECT_NEAR(factor.entropy(), 2 - 2 * psi, 1e-10);
  const Rule& gauss = factor.gauss(5);
  EXPECT_NEAR((gauss.weights * gauss.points.col(0).exp()).sum(), 2, 1e-4);
  // P(x < 1) = 1 − 2/e, and the density of u there is 1/e.
  EXPECT_NEAR(factor.quantiles(Array::Constant(1, 1 - 2 / std::numbers::e))(0), 0, 1e-4);
  EXPECT_NEAR(factor.log_density(Array::Zero(1))(0), -1, 1e-3);
}

// E (x + y + z)⁴ = 3 · 3² for independent standard normals, and level 2 is exact to degree 5.
TEST(ManyFactors, ASparseGridIsExactToItsDegree) {
  double sum = 0;
  for (const auto& [coefficient, nodes] : sparse_grid({9, 9, 9}, 2)) {
    double weight = coefficient, total = 0;
    for (const auto& [axis, level, index] : nodes) {
      const Rule rule = gauss_hermite(gauss_sizes[level]);
      weight *= rule.weights(index);
      total += rule.points(index, 0);
    }
    sum += weight * std::pow(total, 4);
  }
  EXPECT_NEAR(sum, 27, 1e-12);
}

// The precision of this chain is tridiagonal (−1, 2, −1), with the determinant n + 1. Each factor
// has the variance ½, and the gap is ½ (Σ ln Λⱼⱼ − ln det Λ).
TEST(ManyFactors, AGaussianKeepsItsMeansAndTakesTheConditionalVariances) {
  const Problem chain{
      .parameters = {"a", "b", "c", "d", "f"},
      .energy = "(a^2 + (b - a)^2 + (c - b)^2 + (d - c)^2 + (f - d)^2 + (6 - f)^2) / 2",
      .start = {{"a", 5}, {"c", -3}}};
  const Comparison result = solve(chain, {MeanField{}});
  const Row& row = last(result, "mean_field");
  expect_sweeps_lower_f(row);
  EXPECT_NEAR(mean(row, "c"), 3, 1e-5);
  EXPECT_NEAR(sd(row, "b"), std::sqrt(0.5), 1e-9);
  EXPECT_NEAR(row.gap.value(), (5 * std::log(2) - std::log(6)) / 2, 1e-9);
  EXPECT_TRUE(row.upper_bound);
}

// Two of Bishop's normal–gamma models (section 10.1.3), one for each group. With n values,
// q(μ) = N(m, 1 / ((λ₀ + n) E τ)) and q(τ) is a gamma of shape a₀ + (n + 1)/2, where
// E τ = (a₀ + n/2) / (b₀ + ½ Σ (y − m)² + ½ λ₀ m²) is the posterior's own.
TEST(ManyFactors, TheNormalGammaModelHasBishopsFactors) {
  const Array y = Array{{1.1, 2.3, 0.4, 1.9}};
  const Problem problem{.parameters = {"mu[2]", "tau[2] > 0"},
                        .data = {{"y", y}, {"x", Array(100 * y)}},
                        .model =
                            "tau ~ gamma(2, 3) \n mu ~ normal(0, 1 / sqrt(0.5 * tau)) \n"
                            "y ~ normal(mu[1], 1 / sqrt(tau[1])) \n"
                            "x ~ normal(mu[2], 1 / sqrt(tau[2]))"};
  const Comparison result = solve(problem, {MeanField{}});
  const Row& row = last(result, "mean_field");
  double functional = 0;
  for (const auto& [scale, mu, tau] :
       {std::tuple{1.0, "mu[1]", "tau[1]"}, {100.0, "mu[2]", "tau[2]"}}) {
    const double m = scale * y.sum() / 4.5;
    const double rate = 3 + ((scale * y - m).square().sum() + 0.5 * m * m) / 2,
                 precision = 4 / rate;
    EXPECT_NEAR(mean(row, mu) / m, 1, 1e-6);
    EXPECT_NEAR(sd(row, mu) * std::sqrt(4.5 * precision), 1, 1e-6);
    EXPECT_NEAR(mean(row, tau) / precision, 1, 1e-6);
    EXPECT_NEAR(sd(row, tau) / precision, 1 / std::sqrt(4.5), 1e-6);
    functional += 2 * ln_2pi - 2 * std::log(3) - std::log(0.5) / 2 - std::lgamma(4.5) +
                  4.5 * std::log(4.5 / precision) + (std::log(4.5 * precision) - 1) / 2;
  }
  EXPECT_NEAR(*row.functional, functional, 1e-9);
}

// With flat priors on the coefficients and on ln τ, the means are least squares, the variances
// are 1 / (E τ · Σ xⱼ²), and E τ = (n − p) / RSS. Typed with sum(), it is the same energy.
TEST(ManyFactors, ARegressionWithUnknownPrecisionHasItsClosedForm) {
  constexpr Index n = 40;
  Matrix x(n, 3);
  x << Vector::Ones(n), Vector::LinSpaced(n, 10, 20), irregular(n, 2).matrix();
  const Vector y = x * Vector::LinSpaced(3, 1, 3) + irregular(n, 3).matrix();
  const Vector best = least_squares(x, y);
  const double precision = (n - 3) / (y - x * best).squaredNorm();
  Problem problem{.parameters = {"a", "b", "c", "t"},
                  .data = {{"x", Array(x.col(1))}, {"w", Array(x.col(2))}, {"y", Array(y)}},
                  .energy = "exp(t) * sum((y - a - b*x - c*w)^2) / 2 - 20 * t",
                  .start = {{"a", 0}}};
  const Comparison result = solve(problem, {MeanField{}});
  const Row& row = last(result, "mean_field");
  expect_sweeps_lower_f(row);
  EXPECT_NEAR(mean(row, "b"), best(1), 1e-6);
  EXPECT_NEAR(sd(row, "b") * std::sqrt(precision) * x.col(1).norm(), 1, 1e-6);
  EXPECT_NEAR(mean(row, "t"), boost::math::digamma(20.0) - std::log(20 / precision), 1e-6);
}

// θⱼ ~ N(μ, 1/τ) and yⱼ ~ N(θⱼ, 1). The factors are normal and gamma, with these updates.
TEST(ManyFactors, AHierarchyReachesTheFixedPointOfItsConjugateUpdates) {
  constexpr Index n = 12;
  const Array y = 5 + 3 * irregular(n, 1);
  double tau = 1, mu = 0;
  for (int sweep = 0; sweep < 1000; ++sweep) {
    const Array theta = (y + tau * mu) / (1 + tau);
    mu = theta.mean();
    tau = (1 + n / 2.0) / (1 + ((theta - mu).square().sum() + n / (1 + tau) + 1 / tau) / 2);
  }
  const Problem problem{
      .parameters = {"mu", "tau > 0", "theta[12]"},
      .data = {{"y", y}},
      .model = "tau ~ gamma(1, 1) \n theta ~ normal(mu, 1 / sqrt(tau)) \n y ~ normal(theta, 1)",
      .reference = false};
  const Comparison result = solve(problem, {MeanField{}});
  const Row& row = last(result, "mean_field");
  expect_sweeps_lower_f(row);
  EXPECT_NEAR(mean(row, "tau"), tau, 1e-5);
  EXPECT_NEAR(mean(row, "theta[3]"), (y(2) + tau * mu) / (1 + tau), 1e-5);
  EXPECT_NEAR(sd(row, "mu"), 1 / std::sqrt(n * tau), 1e-5);
}

// Two independent copies of a model have twice the F of one, which the full grid gives.
TEST(ManyFactors, ATermThatDoesNotSeparateAgreesWithTheFullGrid) {
  const std::vector<Observed> data{{"y", {-2.4, -1.6, -2.1, -1.2, 0.3, 1.7, 2.2, 2.9, 1.4, 2.0}}};
  const auto mixture = [](const char* a, const char* b) {
    return fmt::format(
        "({0} + 2)^2 + ({1} - 2)^2 - sum(ln(exp(-(y - {0})^2/2) + exp(-(y - {1})^2/2)))", a, b);
  };
  const Comparison one = solve(
      {.parameters = {"a", "b"}, .data = data, .energy = Text(mixture("a", "b"))}, {MeanField{}});
  const Comparison two = solve({.parameters = {"a", "b", "c", "d"},
                                .data = data,
                                .energy = Text(mixture("a", "b") + " + " + mixture("c", "d"))},
                               {MeanField{}});
  EXPECT_NEAR(*last(two, "mean_field").functional, 2 * *last(one, "mean_field").functional, 1e-5);
  EXPECT_NEAR(sd(last(two, "mean_field"), "d"), sd(last(one, "mean_field"), "b"), 1e-4);
}

// In the last row both unknowns are a[2], so their difference has no variance.
TEST(ManyFactors, ARowMayHoldOneParameterTwice) {
  const Problem problem{.parameters = {"a[4]"},
                        .data = {{"i", {1, 3, 2}}, {"j", {2, 4, 2}}, {"y", {0, 0, 0}}},
                        .model = "a ~ normal(0, 1) \n y ~ normal(a[i] - a[j], 1)"};
  const Comparison result = solve(problem, {MeanField{}});
  EXPECT_NEAR(sd(last(result, "mean_field"), "a[2]"), std::sqrt(0.5), 1e-9);
  EXPECT_NEAR(last(result, "mean_field").gap.value(), std::log(4.0 / 3), 1e-9);
}

TEST(ManyFactors, SweepsThatAreCutShortHaveNotConverged) {
  const Problem problem{.parameters = {"a", "b", "c", "d"},
                        .energy = "100 * (a - b)^2 + b^2 + c^2 + d^2",
                        .start = {{"a", 5}, {"b", 5}}};
  EXPECT_FALSE(solve(problem, {MeanField{{.iterations = 3}}})["mean_field"].succeeded());
}

}  // namespace
}  // namespace ritzkit::bayes
