// The methods on models with a forward map, whose posteriors are known in closed form.
#include <ritzkit/stochastic/choice/choice.hpp>
#include <ritzkit/stochastic/unsolvable.hpp>

#include "stochastic/layered_rod.hpp"
#include "stochastic/support.hpp"

namespace ritzkit::bayes {
namespace {

using testing::Contains;
using testing::HasSubstr;

double normal_below(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

double log_normal_density(double x, double variance) {
  return -(x * x / variance + std::log(2 * pi * variance)) / 2;
}

/// The logarithm of each layer's resistivity eᵘ is read with noise 1/2, and u ~ normal(0, 1). So
/// the map is nonlinear, and yet u given y is normal(4y/5, 1/√5), and y is normal(0, √5/2).
struct LogReadings {
  LayeredRod rod;
  Array y;

  explicit LogReadings(int layers, double cost = 1000)
      : rod{elements("u", layers), "exp(t)", cost}, y(Array::LinSpaced(layers, 1, layers).sin()) {}

  [[nodiscard]] Problem problem(const std::string& more = "") const {
    const auto n = static_cast<double>(y.size());
    return {.parameters = {fmt::format("u[{}]", y.size())},
            .data = {{"at", Array((Array::LinSpaced(y.size(), 0, n - 1) + 0.5) / n)}, {"y", y}},
            .model = "u ~ normal(0, 1) \n y ~ normal(log(phi'(at)), 0.5) \n" + more,
            .forward = rod.problem()};
  }

  [[nodiscard]] double log_evidence() const {
    return y.unaryExpr([](double x) { return log_normal_density(x, 1.25); }).sum();
  }

  void expect_posterior(const Row& row, double tolerance, const std::string& method) const {
    for (Index j = 0; j < y.size(); ++j) {
      const std::string name = rod.parameters[j];
      EXPECT_NEAR(mean(row, name.c_str()), 0.8 * y(j), tolerance) << method;
      EXPECT_NEAR(sd(row, name.c_str()), 1 / std::sqrt(5), tolerance) << method;
    }
  }
};

TEST(ForwardMethods, EachFindsAGaussianPosteriorThroughANonlinearMap) {
  const LogReadings readings(2);
  const Comparison result = solve(
      readings.problem("whole = drop"),
      {Delta{}, Laplace{}, Gaussian{}, Diagonal{}, MeanField{}, Transport{.degree = {2}},
       Ritz{.degree = {2}}, Fem{.degree = {2}, .cells = {4}, .label = "fem"}, Mcmc{}, Exact{}});
  EXPECT_NEAR(mean(last(result, "delta"), "u[1]"), 0.8 * readings.y(0), 1e-8);
  const double whole = (0.8 * readings.y + 0.1).exp().mean();  // The means of lognormals.
  for (const char* method :
       {"laplace", "gaussian", "diagonal", "mean_field", "transport", "ritz", "exact"}) {
    readings.expect_posterior(last(result, method), 1e-4, method);
    EXPECT_NEAR(*last(result, method).functional, -readings.log_evidence(), 1e-4) << method;
    EXPECT_NEAR(mean(last(result, method), "whole"), whole, 1e-3) << method;
  }
  readings.expect_posterior(last(result, "fem"), 1e-3, "fem");  // Its mesh ends in the tails.
  readings.expect_posterior(last(result, "mcmc"), 0.025, "mcmc");
}

TEST(ForwardMethods, SoDoThoseForMoreParametersWhenSolvesAreDear) {
  const LogReadings readings(6, 2e6);
  const Comparison result =
      solve(readings.problem(), {Laplace{}, Gaussian{}, MeanField{}, Mcmc{.draws = 4000}});
  for (const char* method : {"laplace", "gaussian", "mean_field"}) {
    readings.expect_posterior(last(result, method), 2e-3, method);
    EXPECT_NEAR(*last(result, method).functional, -readings.log_evidence(), 2e-3) << method;
  }
  readings.expect_posterior(last(result, "mcmc"), 0.04, "mcmc");
  EXPECT_TRUE(result.trustworthy());
}

TEST(ForwardMethods, LaplaceInManyParametersTakesFewSolves) {
  const LogReadings readings(120, 1e9);
  const Comparison result = solve(readings.problem(), {Laplace{}});
  const Row& row = last(result, "laplace");
  readings.expect_posterior(row, 1e-6, "laplace");
  EXPECT_NEAR(row.details["log_evidence"].number(), readings.log_evidence(), 1e-6);
  EXPECT_LT(*readings.rod.solves, 2000);
}

/// u ~ normal(0, 1) and T ~ normal(W u, s) give the precision I + WᵀW/s², and T is normal with the
/// covariance s² I + W Wᵀ.
TEST(ForwardMethods, ALinearMapGivesTheExactGaussianFromOneSolve) {
  constexpr double noise = 1e-3;
  const Array at = Array::LinSpaced(12, 0.05, 1), readings = at.square();
  for (const int layers : {2, 4, 20, 110}) {
    const LayeredRod rod{elements("u", layers), "t", 1e6};
    const Comparison result = solve({.parameters = {fmt::format("u[{}]", layers)},
                                     .data = {{"at", at}, {"T", readings}},
                                     .model = "u ~ normal(0, 1) \n T ~ normal(phi(at), 0.001)",
                                     .forward = rod.problem()});
    const Matrix w = rod.weights(at), identity = Matrix::Identity(layers, layers);
    const Matrix covariance = solve_cholesky(*cholesky(identity + gram(w / noise)), identity);
    const Vector centre = product(covariance, inner(w / noise, readings.matrix() / noise));
    const Matrix root = *cholesky(noise * noise * Matrix::Identity(12, 12) + gram(w.transpose()));
    const double log_evidence = -solve_lower(root, readings.matrix()).squaredNorm() / 2 -
                                root.diagonal().array().log().sum() - 6 * std::log(2 * pi);

    EXPECT_TRUE(result.trustworthy()) << layers;
    EXPECT_NEAR(result.summary["log_evidence"].number(), log_evidence, 1e-6) << layers;
    for (int j = 0; j < layers; ++j) {
      EXPECT_NEAR(result.summary["mean"][rod.parameters[j]].number(), centre(j), 1e-7) << layers;
      EXPECT_NEAR(result.summary["sd"][rod.parameters[j]].number(), std::sqrt(covariance(j, j)),
                  1e-7)
          << layers;
    }
    EXPECT_LE(result.series[0].rows.back().iterations, 2) << layers;
  }
}

TEST(ForwardMethods, PredictionsSolveAtTheNewPoints) {
  const LogReadings readings(2);
  Problem problem = readings.problem("temperature = phi(at)");
  problem.predict = {{"at", {0.1, 0.8}}};
  const Value predicted = solve(problem, {Gaussian{}}).summary["predicted"];
  const Array resistivity = (0.8 * readings.y + 0.1).exp();
  for (int i = 0; i < 2; ++i) {
    EXPECT_NEAR(predicted["y"]["mean"][i].number(), 0.8 * readings.y(i), 1e-6);
    EXPECT_NEAR(predicted["y"]["sd"][i].number(), std::sqrt(0.2 + 0.25), 1e-6);
  }
  EXPECT_NEAR(predicted["temperature"]["mean"][1].number(),
              0.5 * resistivity(0) + 0.3 * resistivity(1), 1e-6);

  problem.predict = {{"at", 1.5}};
  EXPECT_THAT([&] { std::ignore = solve(problem); },
              testing::ThrowsMessage<InputError>(HasSubstr("outside the rod")));
}

/// The resistivity is θ itself, but only where that is positive.
const Formula if_positive = "exp(log(t))";

Problem cut_prior(const std::string& prior, const Formula& resistivity) {
  return {.parameters = {"r"},
          .model = prior + "\n 2 ~ normal(drop, 0.1)",
          .forward = LayeredRod{{"r"}, resistivity}.problem()};
}

TEST(UnsolvablePrior, ItsShareIsTheMassBeyondTheWall) {
  const auto cut = unsolvable_share(pose(cut_prior("r ~ normal(1, 1)", if_positive)));
  ASSERT_TRUE(cut);
  EXPECT_NEAR(cut->share, normal_below(-1), 2 * cut->error);
  EXPECT_LT(cut->error, 0.005);
  EXPECT_FALSE(unsolvable_share(pose(cut_prior("r ~ normal(4, 1)", if_positive))));
}

TEST(UnsolvablePrior, TheEvidenceIsDividedByWhatIsLeft) {
  const Choice choice = compare_models({{"cut", cut_prior("r ~ normal(-1, 2)", if_positive)},
                                        {"whole", cut_prior("r ~ normal(-1, 2)", "t")}});
  const double log_evidence = log_normal_density(3, 4.01);  // The wall is 20 sd away.
  EXPECT_NEAR(choice.fits[0].summary["log_evidence"].number(), log_evidence, 1e-6);
  EXPECT_THAT(choice.fits[0].notes, Contains(HasSubstr("no solution on 69")));
  const Measured cut = choice.standings[0].log_evidence.value();
  EXPECT_NEAR(cut.value, log_evidence - std::log(normal_below(-0.5)), 2 * cut.error);
  EXPECT_LT(cut.error, 0.02);
  EXPECT_NEAR(choice.standings[1].log_evidence->value, log_evidence, 1e-9);
}

/// A draw of the prior has a solution once in 2ⁿ times.
TEST(UnsolvablePrior, AStartIsFoundForAWholeField) {
  for (const int layers : {16, 104}) {
    const auto n = static_cast<double>(layers);
    const Comparison result =
        solve({.parameters = {fmt::format("r[{}]", layers)},
               .data = {{"at", Array((Array::LinSpaced(layers, 0, n - 1) + 0.5) / n)}},
               .model = "r ~ normal(0, 1) \n 2 ~ normal(phi'(at), 0.1)",
               .forward = LayeredRod{elements("r", layers), if_positive, 1e6}.problem()},
              {Laplace{}});
    EXPECT_NEAR(mean(last(result, "laplace"), "r[7]"), 200.0 / 101, 1e-8);
    EXPECT_THAT(result.notes, Contains(HasSubstr("nearly all of the prior")));
  }
}

/// The data see r², and only the first prior leaves the sign of r open.
TEST(ForwardMethods, ASecondPeakIsFoundWhenSolvesAreDear) {
  const Comparison result =
      solve({.parameters = {"r[5]"},
             .data = {{"at", {0.1, 0.3, 0.5, 0.7, 0.9}}, {"centre", {0, 3, 3, 3, 3}}},
             .model = "r ~ normal(centre, 1) \n 9 ~ normal(phi'(at), 0.3)",
             .forward = LayeredRod{elements("r", 5), "t^2", 2e6}.problem()});
  EXPECT_TRUE(result.trustworthy());
  EXPECT_NEAR(result.summary["mean"]["r[1]"].number(), 0, 0.15);
  EXPECT_NEAR(result.summary["sd"]["r[1]"].number(), 3, 0.05);
}

/// y given τ is normal with the variance τ² + 1/4, which leaves an integral over τ alone.
TEST(ForwardMethods, AFieldWithAnUnknownScaleIsRecentred) {
  const LogReadings readings(5);
  Problem problem = readings.problem();
  problem.parameters.emplace_back("tau > 0");
  problem.model = "tau ~ half_normal(1) \n u ~ normal(0, tau) \n y ~ normal(log(phi'(at)), 0.5)";
  const Comparison result = solve(problem, {Mcmc{.draws = 8000}});
  const Array tau = Array::LinSpaced(600, 0.005, 5.995), variance = tau.square() + 0.25;
  const Array mass =
      (-tau.square() / 2 - readings.y.square().sum() / (2 * variance)).exp() / variance.pow(2.5);
  EXPECT_THAT(result.notes, Contains(HasSubstr("no funnel")));
  EXPECT_NEAR(mean(last(result, "mcmc"), "tau"), (mass * tau).sum() / mass.sum(), 0.03);
}

TEST(ForwardMethods, ChainsReportTheirProgressAndStopOnRequest) {
  std::stop_source source;
  const LogReadings readings(2);
  std::atomic<long> solves_at_request = 0;
  const auto on_progress = [&](const std::string& text) {
    if (text.ends_with("of 100000 draws") && source.request_stop())
      solves_at_request = readings.rod.solves->load();
  };
  EXPECT_THROW(std::ignore = solve(readings.problem(), {Mcmc{.draws = 100000}},
                                   {.stop = source.get_token(), .on_progress = on_progress}),
               Cancelled);
  EXPECT_LT(*readings.rod.solves - solves_at_request, 100);
}

}  // namespace
}  // namespace ritzkit::bayes
