#include <ritzkit/stochastic/density/statistics.hpp>
#include <ritzkit/stochastic/families/assess.hpp>
#include <ritzkit/stochastic/reference/chains.hpp>

#include "stochastic/support.hpp"

#include <random>

namespace ritzkit::bayes {
namespace {

using testing::Contains;
using testing::HasSubstr;

// The paper's Eqs. 40 and 42, with μ̄ = 1, variances 2.5 and 1.5, and φ = 3.
TEST(Families, AllAreExactForTheLinearGaussianModel) {
  const Comparison result =
      solve({.parameters = {"theta"},
             .model = "theta ~ normal(1, sqrt(2.5)) \n 3 ~ normal(theta, sqrt(1.5))"},
            {Laplace{}, Gaussian{}, Diagonal{}, MeanField{}, Ritz{}, Transport{}});
  for (const Series& series : result.series) {
    const Row& row = last(result, series.label.c_str());
    EXPECT_NEAR(mean(row, "theta"), 2.25, 1e-9) << series.label;
    EXPECT_NEAR(sd(row, "theta"), std::sqrt(0.9375), 1e-9) << series.label;
    EXPECT_NEAR(*row.functional, std::log(8 * pi) / 2 + 0.5, 1e-10) << series.label;
    EXPECT_NEAR(row.details["quantiles"]["theta"][2].number(), 2.25 + 1.6448536 * std::sqrt(0.9375),
                1e-4)
        << series.label;
    EXPECT_NEAR((*row.trial)(Array{{2.25}})(0), 1 / std::sqrt(2 * pi * 0.9375), 1e-6)
        << series.label;
  }
}

TEST(Families, FNeverRisesWithTheBasisNorPassesMinusLnZ) {
  const Comparison one =
      solve(seen_squared(), {Ritz{.degree = {2, 3, 4, 8, 16, 24}}, Fem{}, Transport{}});
  EXPECT_NEAR(*last(one, "exact").functional, seen_squared_minimum, 1e-12);
  expect_falls_to(one["ritz"], seen_squared_minimum, 1e-10);
  expect_falls_to(one["fem"], seen_squared_minimum, 1e-6);
  expect_falls_to(one["transport"], seen_squared_minimum, 1e-2);

  const Comparison two = solve(bioassay(), {Ritz{.degree = {2, 4, 8, 12}}, Fem{}, Transport{}});
  const double minimum = bioassay_minimum();
  expect_falls_to(two["ritz"], minimum, 1e-4);
  expect_falls_to(two["fem"], minimum, 1e-4);
  expect_falls_to(two["transport"], minimum, 0.02);
}

TEST(Families, TheLowestRungsOfRitzAndTransportAreTheGaussian) {
  const Comparison result =
      solve(bioassay(), {Gaussian{}, Ritz{.degree = {2}}, Transport{.degree = {1}}});
  EXPECT_NEAR(*last(result, "ritz").functional, *last(result, "gaussian").functional, 1e-7);
  EXPECT_NEAR(*last(result, "transport").functional, *last(result, "gaussian").functional, 1e-8);
}

TEST(Families, TheGapIsTheDivergenceFromThePosterior) {
  const Comparison result = solve(
      seen_squared(), {Gaussian{}, Transport{.degree = {3}}, Fem{.degree = {1}, .cells = {32}}});
  const Array breaks = Array::LinSpaced(601, -3, 3.3);
  const Rule rule = composite_gauss(4, {breaks.begin(), breaks.end()});
  for (const char* method : {"gaussian", "transport", "fem"}) {
    const Row& row = last(result, method);
    EXPECT_NEAR(divergence(std::cref(*row.trial), std::cref(*last(result, "exact").trial), rule),
                *row.gap, 1e-2 * *row.gap)
        << method;
  }
}

TEST(Divergence, OfDiscreteDistributionsIsZeroOnlyBetweenEqualOnes) {
  EXPECT_EQ(divergence(Array{{1, 3}}, Array{{0.25, 0.75}}), 0);
  EXPECT_NEAR(divergence(Array{{1, 0}}, Array{{0.5, 0.5}}), std::log(2), 1e-15);
  EXPECT_EQ(divergence(Array{{0.5, 0.5}}, Array{{1, 0}}), infinity);
  EXPECT_THROW(static_cast<void>(divergence(Array{{1, -1}}, Array{{1, 1}})), InputError);
}

TEST(Fem, TheGapFallsWithOrderTwoPPlusTwo) {
  const Comparison result = solve(seen_squared(), {Fem{.degree = {1, 2}, .cells = {64, 128}}});
  for (const int p : {1, 2}) {
    const std::vector<Row>& rows = result[fmt::format("fem Q{}", p)].rows;
    EXPECT_NEAR(std::log2(*rows.at(0).gap / *rows.at(1).gap), 2 * p + 2, 0.2);
  }
}

TEST(Ritz, AUsersFunctionsThatSpanThePosteriorAreExact) {
  const Comparison result = solve({.parameters = {"r > 0"}, .model = "r ~ gamma(5, 2)"},
                                  {Ritz{.functions = {"r", "log(r)"}}});
  const Row& row = last(result, "ritz");
  EXPECT_NEAR(row.details["coefficients"][0].number(), -2, 1e-6);
  EXPECT_NEAR(row.details["coefficients"][1].number(), 4, 1e-6);
}

// For x⁴/4 + x²/2 the best variance solves 3ζ² + ζ = 1.
TEST(Gaussian, GivesTheFeynmanBogoliubovBound) {
  const Comparison result = solve({.parameters = {"x"}, .energy = "x^4/4 + x^2/2"}, {Gaussian{}});
  EXPECT_NEAR(std::pow(sd(last(result, "gaussian"), "x"), 2), (std::sqrt(13) - 1) / 6, 1e-11);
  EXPECT_GT(*last(result, "gaussian").functional, *last(result, "exact").functional);
}

// For |x|, F = σ √(2/π) − ln σ + constant.
TEST(Gaussian, NeedsNoCurvature) {
  const Comparison result =
      solve({.parameters = {"x"}, .model = "x ~ laplace(2, 1)"}, {Delta{}, Gaussian{}});
  EXPECT_NEAR(sd(last(result, "gaussian"), "x"), std::sqrt(pi / 2), 5e-3);
  EXPECT_NEAR(mean(last(result, "delta"), "x"), 2, 1e-7);
  EXPECT_NEAR(*last(result, "exact").functional, 0, 1e-7);
}

TEST(Gaussian, RecoversAHundredCorrelatedParametersAndTheDiagonalTheirConditionalSpreads) {
  // The precision is I + 1 1ᵀ, so the covariance is I − 1 1ᵀ / 101.
  const Comparison result =
      solve({.parameters = {"z[100]"}, .model = "z ~ normal(0, 1) \n 101 ~ normal(sum(z), 1)"},
            {Gaussian{}, Diagonal{}});
  const auto [centre, covariance] = moments(last(result, "gaussian"));
  EXPECT_LT((centre.array() - 1).abs().maxCoeff(), 1e-6);
  EXPECT_NEAR(covariance(3, 77), -1.0 / 101, 1e-6);
  EXPECT_NEAR(sd(last(result, "diagonal"), "z[5]"), std::sqrt(0.5), 1e-3);
}

TEST(Gaussian, AFixedStepMovesTheMeanAndVarianceAsInThePaper) {
  const Comparison result =
      solve({.parameters = {"x"}, .energy = "x^2", .start = {{"x", 1, 2}}},
            {Gaussian{{.solver = Solver::descent, .step = 0.1, .keep_iterates = true}}});
  const Value& first = last(result, "gaussian").details["iterates"]["rows"][1];
  EXPECT_NEAR(first[0].number(), 1 - 0.1 * 2, 1e-12);            // ∂F/∂μ = 2μ
  EXPECT_NEAR(first[1].number(), 4 - 0.1 * (1 - 0.125), 1e-12);  // ∂F/∂ζ = 1 − 1/(2ζ)
}

TEST(Gaussian, TakesALogDensityAsAFunction) {
  const auto log_density = [](const Vector& x) {
    return -(x(0) * x(0) + x(0) * x(1) + x(1) * x(1)) + 3 * x(0);
  };
  const auto [centre, covariance] = moments(
      last(solve({.parameters = {"x[2]"}, .log_density = log_density}, {Gaussian{}}), "gaussian"));
  EXPECT_NEAR(centre(0), 2, 1e-6);
  EXPECT_NEAR(covariance(0, 1), -1.0 / 3, 1e-6);
}

TEST(Delta, MaximumLikelihoodIsLeastSquares) {
  const Comparison result = solve({.parameters = {"mu", "sigma > 0"},
                                   .data = {{"u", {1, 2, 3, 4}}},
                                   .model = "u ~ normal(mu, sigma)"},
                                  {Delta{}});
  EXPECT_NEAR(mean(last(result, "delta"), "mu"), 2.5, 1e-12);
  EXPECT_NEAR(mean(last(result, "delta"), "sigma"), std::sqrt(1.25), 1e-10);
}

TEST(Laplace, InItsOwnCoordinatesIsTheTextbooks) {
  const Comparison result = solve({.parameters = {"0 < p < 1"}, .model = "3 ~ binomial(10, p)"},
                                  {Laplace{.own_coordinates = true}});
  EXPECT_NEAR(mean(last(result, "laplace"), "p"), 0.3, 1e-10);
  EXPECT_NEAR(sd(last(result, "laplace"), "p"), std::sqrt(0.3 * 0.7 / 10), 1e-10);
  EXPECT_FALSE(last(result, "laplace").functional);
}

// With N = 5, mean 1 and S = 1: q(μ) has variance S/(N(N − 1)), and 1/σ² has mean (N − 1)/S.
TEST(MeanField, FindsTheNormalGammaAnswer) {
  const Comparison result = solve({.parameters = {"mu", "sigma > 0"},
                                   .data = {{"y", {0.3, 0.9, 1.0, 1.1, 1.7}}},
                                   .model = "y ~ normal(mu, sigma) \n precision = 1 / sigma^2",
                                   .energy = "log(sigma)",
                                   .start = {{"mu", 0.4, 0.2}, {"sigma", 0.8, 0.1}}},
                                  {MeanField{}});
  const Row& row = last(result, "mean_field");
  EXPECT_NEAR(sd(row, "mu"), std::sqrt(0.05), 1e-6);
  EXPECT_NEAR(mean(row, "precision"), 4, 1e-5);
  EXPECT_TRUE(std::ranges::is_sorted(row.history.begin(), row.history.begin() + 8, std::greater()));
}

// The sensation 2 + a is best where it equals the expected θ², whatever q is.
TEST(Actions, EachMethodChoosesItsOwn) {
  const Comparison result = solve({.parameters = {"theta"},
                                   .model = "theta ~ normal(3, 1) \n 2 + a ~ normal(theta^2, 1)",
                                   .actions = {"a"}},
                                  {Delta{}, Gaussian{}, Ritz{.degree = {8}}});
  EXPECT_NEAR(last(result, "delta").details["actions"]["a"].number(), 7, 1e-9);
  for (const char* method : {"gaussian", "ritz", "exact"}) {
    const Row& row = last(result, method);
    EXPECT_NEAR(2 + row.details["actions"]["a"].number(),
                std::pow(mean(row, "theta"), 2) + std::pow(sd(row, "theta"), 2), 1e-5)
        << method;
  }
}

TEST(Search, FindsTheDeeperWellUnlessAStartIsGiven) {
  Problem wells{.parameters = {"x"}, .energy = "6 * (x^2 - 1)^2 + x"};
  const Comparison free = solve(wells, {Gaussian{}});
  EXPECT_LT(mean(last(free, "gaussian"), "x"), 0);
  EXPECT_THAT(free.notes, Contains(HasSubstr("other minima")));
  wells.start = {{"x", 1}};
  const Comparison started = solve(wells, {Gaussian{}});
  EXPECT_GT(mean(last(started, "gaussian"), "x"), 0);
  EXPECT_NEAR(*last(started, "exact").functional, *last(free, "exact").functional, 1e-11);
}

TEST(Scaling, RescalingAParameterRescalesItsResultsAndLeavesTheGap) {
  const auto fit = [](double unit) {
    const std::string model = fmt::format(
        "t ~ normal(3 * {0}, {0}) \n s ~ gamma(4, 2 / {0}) \n 2 ~ normal((t / {0})^2, s / {0})",
        unit);
    return solve({.parameters = {"t", "s > 0"}, .model = model}, {Gaussian{}});
  };
  const Comparison plain = fit(1);
  for (const double unit : {1e-6, 1e6}) {
    const Comparison scaled = fit(unit);
    for (const char* method : {"gaussian", "exact"}) {
      EXPECT_NEAR(mean(last(scaled, method), "t") / unit, mean(last(plain, method), "t"), 1e-6)
          << unit;
      EXPECT_NEAR(*last(scaled, method).functional, *last(plain, method).functional, 1e-7) << unit;
    }
  }
}

// The posterior is a product, so F* = 0 is in the family. The kinks keep any grid from finding it.
// All of F is then the grid's error, whichever its sign.
TEST(MeanField, IsNoBoundWhereTheErrorOfItsGridIsAllOfF) {
  const Row row =
      last(solve({.parameters = {"a", "b"}, .model = "a ~ laplace(0, 1) \n b ~ laplace(0, 1)"},
                 {MeanField{}}),
           "mean_field");
  EXPECT_NEAR(*row.functional, 0, 1e-3);
  EXPECT_FALSE(row.upper_bound);
  EXPECT_FALSE(row.round_off);
}

TEST(Propriety, PriorsThatAreGivenEachOtherInACircleAreRefused) {
  const Problem circle{.parameters = {"a", "b"}, .model = "a ~ normal(b, 1) \n b ~ normal(a, 1)"};
  EXPECT_THAT([&] { return solve(circle); },
              testing::ThrowsMessage<InputError>(HasSubstr("improper")));
}

// For p ∝ s e^(−1000 s), the best Gaussian in ln s has variance ½, and the mean 0.002 that p has.
TEST(Lambda, IsDifferentiatedWithoutSteppingOverABound) {
  const Row row =
      last(solve({.parameters = {"s > 0"},
                  .log_density = [](const Vector& s) { return std::log(s(0)) - 1000 * s(0); }},
                 {Gaussian{}}),
           "gaussian");
  EXPECT_NEAR(moments(row).mean(0), 0.002, 1e-10);
  EXPECT_NEAR(moments(row).covariance(0, 0), 4e-6 * std::expm1(0.5), 1e-11);
}

}  // namespace
}  // namespace ritzkit::bayes
