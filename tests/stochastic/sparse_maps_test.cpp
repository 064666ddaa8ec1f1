// The families of large models.

#include <ritzkit/stochastic/families/posterior.hpp>
#include <ritzkit/stochastic/maps/draws.hpp>
#include <ritzkit/stochastic/maps/sparse_density.hpp>
#include <ritzkit/stochastic/maps/sparse_system.hpp>

#include "support.hpp"

namespace ritzkit::bayes {
namespace {

Array counting(Index from, Index to) {
  return Array::LinSpaced(to - from + 1, static_cast<double>(from), static_cast<double>(to));
}

/// A random walk of n + 1 unit steps from 0 to n + 1.
Problem bridge(Index n) {
  return {
      .parameters = {fmt::format("x[{}]", n)},
      .data = {{"i", counting(1, n - 1)}, {"j", counting(2, n)}},
      .model = fmt::format(
          "0 ~ normal(x[1], 1) \n 0 ~ normal(x[j] - x[i], 1) \n {} ~ normal(x[{}], 1)", n + 1, n)};
}

/// n Poisson counts, each with a log rate of its own from one normal.
Problem overdispersed(Index n) {
  const Array counts = (1.5 + 1.5 * counting(1, n).square().sin()).exp().floor();
  return {.parameters = {"mu", "tau > 0", fmt::format("a[{}]", n)},
          .data = {{"y", counts}},
          .model =
              "mu ~ normal(0, 3) \n tau ~ half_normal(2) \n a ~ normal(mu, tau) \n"
              "y ~ poisson_log(a)"};
}

// xₖ has the mean k and the variance k (n + 1 − k) / (n + 1). The precision is tridiagonal
// (−1, 2, −1), with the determinant n + 1, and Z is the density of N(0, n + 1) at n + 1.
TEST(SparseMaps, TheGaussiansOfALongChainHaveTheirClosedForms) {
  constexpr double n = 399;
  const Comparison result = solve(bridge(399), {Delta{}, Laplace{}, Gaussian{}, Diagonal{}});
  const double least = (n + 1 + std::log(n + 1) + ln_2pi) / 2;
  EXPECT_NEAR(mean(last(result, "delta"), "x[100]"), 100, 1e-8);
  for (const char* method : {"laplace", "gaussian"}) {
    const Row& row = last(result, method);
    EXPECT_NEAR(*row.functional, least, 1e-8) << method;
    EXPECT_NEAR(mean(row, "x[100]"), 100, 1e-8) << method;
    EXPECT_NEAR(sd(row, "x[100]"), std::sqrt(75), 1e-8) << method;
    EXPECT_TRUE(row.upper_bound) << method;
  }
  const Row& diagonal = last(result, "diagonal");
  EXPECT_NEAR(sd(diagonal, "x[100]"), std::sqrt(0.5), 1e-8);
  EXPECT_NEAR(diagonal.gap.value(), (n * std::log(2) - std::log(n + 1)) / 2, 1e-8);
}

// For E = eᵘ − k u the best Gaussian has the variance 1/k and the mean ln k − 1/(2k), where
// F = k − k ln k + ½ ln(k / 2π). Laplace's has the mean ln k, and k (e^(1/2k) − 1) − ½ more.
TEST(SparseMaps, TheErrorOfFCoversTheClosedForm) {
  constexpr double k = 5, n = 150;
  const Problem problem{.parameters = {"u[150]"}, .energy = "sum(exp(u) - 5 * u)"};
  const Comparison result = solve(problem, {Laplace{}, Gaussian{}, Transport{.degree = {2}}});
  const double best = n * (k - k * std::log(k) + (std::log(k) - ln_2pi) / 2);
  const Row &laplace = last(result, "laplace"), &gaussian = last(result, "gaussian");
  const auto error = [](const Row& row) { return row.details["functional_error"].number(); };
  EXPECT_LT(error(gaussian), 0.05);
  EXPECT_NEAR(*laplace.functional, best + n * (k * std::expm1(0.5 / k) - 0.5), 4 * error(laplace));
  EXPECT_NEAR(*gaussian.functional, best, 4 * error(gaussian));
  EXPECT_FALSE(gaussian.upper_bound);
  EXPECT_NEAR(mean(gaussian, "u[77]"), std::log(k) - 0.5 / k, 0.01);
  // The skew takes most of the Gaussian's gap of 1/(12k) for each parameter.
  const double gap = *last(result, "transport").functional + n * std::lgamma(k);
  EXPECT_GT(gap, 0);
  EXPECT_LT(gap, n / (12 * k) / 5);
}

// Its ln Z is a double integral over μ and ln τ of a product of single integrals.
TEST(SparseMaps, TheLadderOfAHierarchyFallsTowardsTheEvidence) {
  const Problem problem = overdispersed(20);
  const Array y = problem.data[0].column.values, a = Array::LinSpaced(241, -6, 6);
  double evidence = 0;
  for (double mu = -0.5; mu < 3.5; mu += 0.1) {
    for (double s = -2; s < 1.2; s += 0.1) {
      const double tau = std::exp(s);
      const Array prior = (-((a - mu) / tau).square() / 2 - s - ln_2pi / 2).exp() * 0.05;
      double mass = 0.01 * tau * std::exp(-mu * mu / 18 - tau * tau / 8 - ln_2pi) / 3;
      for (const double count : y)
        mass *= (prior * (count * a - a.exp() - std::lgamma(count + 1)).exp()).sum();
      evidence += mass;
    }
  }
  const Series ladder = solve(problem, {Transport{}})["transport"];
  ASSERT_EQ(ladder.rows.size(), 4U);
  expect_falls_to(ladder, -std::log(evidence) - 0.02, 0.12);
  EXPECT_LT(*ladder.rows[2].functional + std::log(evidence),
            (*ladder.rows[1].functional + std::log(evidence)) / 2);
  EXPECT_NEAR(ladder.rows[0].gap.value(), *ladder.rows[0].functional + std::log(evidence), 0.05);
}

// The precision I + 11ᵀ on d coordinates is dense. Regressing the rest on the first r leaves them
// the gap ½ (m ln 2 − ln(1 + m)) of a diagonal Gaussian in m = d − r.
TEST(SparseMaps, ADensePrecisionIsApproachedByGrowingRank) {
  const Problem problem{.parameters = {"x[40]"}, .energy = "(sum(x^2) + sum(x)^2) / 2"};
  const Series ladder = solve(problem, {Transport{.degree = {0, 1}}})["transport"];
  ASSERT_TRUE(ladder.succeeded()) << ladder.failure;
  ASSERT_EQ(ladder.rows.size(), 4U);
  for (int i = 0; const double m : {40, 36, 24, 0})
    EXPECT_NEAR(ladder.rows[i++].gap.value(), (m * std::log(2) - std::log1p(m)) / 2, 2e-3) << m;
}

// A count of 0 under so vague a prior leaves a cliff beside a plain. The best Gaussian is held back
// by the mean of eᵘ, which lies ten standard deviations out.
TEST(SparseMaps, AFitThatItsDrawsCannotJudgeHasNotConverged) {
  const Problem problem{
      .parameters = {"u[13]"}, .energy = "sum(exp(u) + (u / 100)^2 / 2)", .reference = false};
  const Row row = solve(problem, {Transport{.degree = {0}}})["transport"].rows.at(0);
  EXPECT_FALSE(row.converged);
  EXPECT_FALSE(row.functional);
}

class BentMap : public testing::Test {
 protected:
  std::shared_ptr<const Model> model = std::make_shared<Model>(pose(overdispersed(12)));
  Posterior posterior{model, {}};
  SparseMap map{std::make_shared<const Parents>(posterior.centre().normal), 2, 3};
  Vector coefficients = 0.1 * counting(1, map.size()).square().sin();
  Points z = opposite_draws(16, model->dimension, 1);
};

TEST_F(BentMap, TheResidualIsTheGradientOfF) {
  const SparseMapSystem system(posterior.energy(), map, z, posterior.centre().normal);
  const Vector residual = system.linearise(coefficients).residual;
  constexpr double h = 1e-5;
  for (Index i = 0; i < map.size(); ++i) {
    const Vector step = h * Vector::Unit(map.size(), i);
    const double slope =
        (system.functional(coefficients + step) - system.functional(coefficients - step)) / (2 * h);
    EXPECT_NEAR(residual(i), slope, 1e-6) << i;
  }
}

TEST_F(BentMap, TheDensityIsThatOfTheChangeOfVariables) {
  const SparseDensity density(model, map, coefficients);
  const auto [points, log_q] = density.image(z);
  EXPECT_LT((density.log_density(points) - log_q).abs().maxCoeff(), 1e-10);
  // The map is triangular, so its Jacobian is the product of ∂uₖ/∂zₖ.
  constexpr double h = 1e-7;
  Array log_jacobian = Array::Zero(z.rows());
  for (int k = 0; k < model->dimension; ++k) {
    Points moved = z;
    moved.col(k) += h;
    log_jacobian +=
        ((density.image(moved).points - points).col(map.parents().coordinate(k)) / h).log();
  }
  EXPECT_LT((standard_log_density(z) - log_jacobian - log_q).abs().maxCoeff(), 1e-5);
}

}  // namespace
}  // namespace ritzkit::bayes
