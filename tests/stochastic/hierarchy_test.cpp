#include <ritzkit/stochastic/reference/chains.hpp>
#include <ritzkit/stochastic/sampler/independence.hpp>
#include <ritzkit/stochastic/sparse/recentre.hpp>

#include "stochastic/support.hpp"

namespace ritzkit::bayes {
namespace {

using testing::Contains;
using testing::HasSubstr;

/// Groups that differ little, each measured once with a known error, so that τ may well be 0.
struct Groups {
  Array y, error;

  explicit Groups(int count) {
    const Array j = Array::LinSpaced(count, 1, count);
    error = 1.5 + (3 * j).cos();
    y = 1 + 1.5 * error * (j * j).sin();
  }

  [[nodiscard]] Problem problem() const {
    return {.parameters = {"mu", "tau > 0", fmt::format("theta[{}]", y.size())},
            .data = {{"y", y}, {"error", error}},
            .model =
                "mu ~ normal(0, 5) \n tau ~ half_normal(2) \n theta ~ normal(mu, tau) \n"
                "y ~ normal(theta, error)"};
  }

  struct Truth {
    double log_evidence, tau, tau_sd, first;
  };

  /// θ and μ integrate out in closed form. What is left is even in τ, so the midpoint rule is
  /// exact to round-off but for the mean of τ, where it is good to h².
  [[nodiscard]] Truth truth() const {
    constexpr double h = 0.005;
    double mass = 0, tau_sum = 0, tau_squares = 0, first = 0;
    for (double tau = h / 2; tau < 14; tau += h) {
      const Array variance = error.square() + tau * tau;
      const double precision = 1.0 / 25 + variance.inverse().sum(), pull = (y / variance).sum();
      const double weight =
          h *
          std::exp(-tau * tau / 8 - (y.square() / variance + (2 * pi * variance).log()).sum() / 2 +
                   pull * pull / precision / 2) /
          std::sqrt(25 * precision * 2 * pi);
      mass += weight;
      tau_sum += weight * tau;
      tau_squares += weight * tau * tau;
      first += weight * std::lerp(pull / precision, y(0), tau * tau / variance(0));
    }
    const double tau = tau_sum / mass;
    return {std::log(mass), tau, std::sqrt(tau_squares / mass - tau * tau), first / mass};
  }
};

void expect_right(const Groups& groups, const Comparison& result) {
  const Groups::Truth truth = groups.truth();
  const Value& summary = result.summary;
  EXPECT_TRUE(result.trustworthy());
  EXPECT_THAT(result.notes, Contains(HasSubstr("centred coordinates, which have no funnel")));
  EXPECT_NEAR(summary["mean"]["tau"].number(), truth.tau, 0.05 * truth.tau_sd);
  EXPECT_NEAR(summary["sd"]["tau"].number(), truth.tau_sd, 0.05 * truth.tau_sd);
  EXPECT_NEAR(summary["mean"]["theta[1]"].number(), truth.first,
              0.05 * summary["sd"]["theta[1]"].number());
  const double error = summary["log_evidence_error"].number();
  EXPECT_LT(error, 0.05);
  EXPECT_NEAR(summary["log_evidence"].number(), truth.log_evidence, 2 * error + 1e-6);
}

TEST(Hierarchy, AFunnelAmongFewGroupsIsSolvedAsWritten) {
  const Groups groups(6);
  const Comparison result = solve(groups.problem());
  expect_right(groups, result);
  const Row& gaussian = last(result, "gaussian");
  EXPECT_NEAR(*gaussian.gap, *gaussian.functional + groups.truth().log_evidence, 0.01);
  EXPECT_NEAR(result.summary["covariance"]["matrix"][1][1].number(),
              std::pow(result.summary["sd"]["tau"].number(), 2), 1e-12);
}

TEST(Hierarchy, AFunnelAmongManyGroupsIsSolvedAsWritten) {
  const Groups groups(110);
  expect_right(groups, solve(groups.problem(), {Mcmc{}}));
}

// With a normal likelihood, z is standard normal whatever μ and τ are.
TEST(Hierarchy, StandardisedEffectsAreIndependentOfTheirScale) {
  const Model written = pose(Groups(6).problem());
  const Model model = recentre(written, Energy(written), Vector::Zero(8)).model.value();
  const Energy energy(model);
  for (const double log_tau : {-30.0, 0.0, 3.0}) {
    Points u = Points::Constant(1, 8, 0.7);
    u(0, 1) = log_tau;
    EXPECT_LT((energy.gradient(u).gradient.rightCols(6) - 0.7).abs().maxCoeff(), 1e-10) << log_tau;
  }
}

// The rates integrate out to beta-binomials, which leaves a smooth integral over ln κ.
TEST(Hierarchy, RatesWithABetaPriorHaveNoFunnelEither) {
  const Array y{{1, 2, 4, 3, 7}};
  const auto ln_beta = [](double a, double b) {
    return std::lgamma(a) + std::lgamma(b) - std::lgamma(a + b);
  };
  constexpr double h = 0.1;
  double mass = 0, first = 0;
  for (double u = -10; u < 16; u += h) {
    const double a = 0.2 * std::exp(u), b = 0.8 * std::exp(u);
    double log_weight = -std::pow((u - 3) / 1.5, 2) / 2 - std::log(1.5) - ln_2pi / 2;
    for (const double k : y)
      log_weight +=
          ln_beta(a + k, b + 20 - k) - ln_beta(a, b) - ln_beta(k + 1, 21 - k) - std::log(21);
    mass += h * std::exp(log_weight);
    first += h * std::exp(log_weight) * (a + y(0)) / (a + b + 20);
  }
  const Comparison result =
      solve({.parameters = {"kappa > 0", "0 < p[5] < 1"},
             .data = {{"y", y}},
             .model = "kappa ~ lognormal(3, 1.5) \n p ~ beta(0.2 * kappa, 0.8 * kappa) \n"
                      "y ~ binomial(20, p)"},
            {Mcmc{.draws = 4000}});
  const Row& row = last(result, "mcmc");
  EXPECT_NEAR(mean(row, "p[1]"), first / mass, 0.1 * sd(row, "p[1]"));
  EXPECT_NEAR(result.summary["log_evidence"].number(), std::log(mass), 0.05);
}

TEST(LargeModel, ALevelDirectionIsRefused) {
  const Groups groups(110);
  const Problem problem{.parameters = {"common", "theta[110]"},
                        .data = {{"y", groups.y}},
                        .model = "y ~ normal(common + theta, 1)"};
  EXPECT_THAT([&] { return solve(problem, {Mcmc{.draws = 200}}); },
              testing::ThrowsMessage<InputError>(HasSubstr("improper")));
}

// With no count in its group, the density of a log rate stays level towards −∞.
TEST(LargeModel, AnEffectThatNothingHoldsIsRefused) {
  Array counts = Array::Constant(110, 20);
  counts(50) = 0;
  const Problem problem{
      .parameters = {"a[110]"}, .data = {{"y", counts}}, .model = "y ~ poisson_log(a)"};
  EXPECT_THAT([&] { return solve(problem); },
              testing::ThrowsMessage<InputError>(HasSubstr("along a[51]")));
}

// A half-Cauchy prior and one observation leave each scale the tail λ⁻³: a mean, and no variance.
TEST(LargeModel, TheScalesOfAHorseshoeHaveNoVariance) {
  const Comparison result =
      solve({.parameters = {"lambda[55] > 0", "b[55]"},
             .data = {{"y", Groups(55).y}},
             .model = "lambda ~ half_cauchy(1) \n b ~ normal(0, lambda) \n y ~ normal(b, 1)"},
            {Mcmc{.draws = 200}});
  EXPECT_THAT(result.notes, Contains(HasSubstr("deviation of lambda[1] does not exist")));
  EXPECT_FALSE(result.summary["sd"]["lambda[55]"].defined());
}

// A ring of radius 3 and width 0.1 has Z = 2π · 3 · 0.1 √(2π) and E[x²] = (3² + 3 · 0.1²) / 2.
TEST(IndependenceSampler, SpreadsFromOnePeakAroundAThinRing) {
  const LogDensity ring = [](const Points& u) -> Array {
    return -((u.square().rowwise().sum().sqrt() - 3) / 0.1).square() / 2;
  };
  const Normal start{Vector{{3.0, 0.0}}, 0.3 * Matrix::Identity(2, 2)};
  IndependenceSampler sampler(ring, {Peak{start}}, true, 1);
  sampler.warm_up(0, 0);
  const Points draws = Chains(sampler, 8000).draws();
  EXPECT_NEAR(draws.col(0).mean(), 0, 0.15);  // Four standard errors of 3,000 effective draws.
  EXPECT_NEAR(draws.col(0).square().mean(), 4.515, 0.25);
  const Evidence evidence = sampler.evidence().value();
  EXPECT_NEAR(evidence.log, std::log(0.6 * pi * std::sqrt(2 * pi)), 2 * evidence.error);
}

// The sign of the loading and of all scores can be changed together.
TEST(LargeModel, MirroredPeaksAreNotPassedOffAsOne) {
  const Groups groups(110);
  const Comparison result = solve({.parameters = {"loading", "score[110]"},
                                   .data = {{"y", groups.y}},
                                   .model = "loading ~ normal(0, 5) \n score ~ normal(0, 1) \n"
                                            "y ~ normal(loading * score, 0.5)"},
                                  {Mcmc{.draws = 200}});
  EXPECT_FALSE(result.trustworthy());
  EXPECT_THAT(result.notes, Contains(HasSubstr("several peaks")));
  EXPECT_FALSE(result.summary["log_evidence_error"].defined());
}

}  // namespace
}  // namespace ritzkit::bayes
