#include <ritzkit/common/core/files.hpp>
#include <ritzkit/common/report/report.hpp>
#include <ritzkit/common/study/run.hpp>
#include <ritzkit/stochastic/choice/choice.hpp>
#include <ritzkit/stochastic/study/read.hpp>
#include <ritzkit/stochastic/study/side.hpp>

#include "stochastic/support.hpp"

namespace ritzkit::bayes {
namespace prediction_test {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr double normal_95 = 1.6448536269514727;

Value predicted(const Problem& problem, const char* name = "y") {
  return solve(problem, {Exact{}}).summary["predicted"][name];
}

std::string refusal(const std::function<void()>& run) {
  try {
    run();
  } catch (const InputError& error) {
    return error.message();
  }
  return "accepted";
}

Results results_of(const std::string& text) {
  const Study study(std::make_shared<Source>(Source{"study.toml", text}), {kind()});
  return Run(study.outline(), study.sides()).solve();
}

// With flat priors a new y is normal, with variance σ² (1 + 1/n + (x − x̄)² / Σ (xᵢ − x̄)²). The
// mean of the predictor stays that of the data. Far out the noise is all but lost in the fit.
TEST(Prediction, ALineWithKnownNoiseHasItsTextbookInterval) {
  const Problem problem{.parameters = {"a", "b"},
                        .data = {{"x", {1, 2, 3, 4}}, {"y", {1, 3, 2, 6}}},
                        .model = "fit = a + b * (x - mean(x)) \n y ~ normal(fit, 0.5)",
                        .predict = {{"x", {2.5, 7, 500}}}};
  const Value all = solve(problem, {Exact{}}).summary["predicted"];
  for (std::size_t row = 0; const double x : {2.5, 7.0, 500.0}) {
    const double centre = 3 + 1.4 * (x - 2.5), of_fit = 0.25 * (0.25 + (x - 2.5) * (x - 2.5) / 5);
    const double spread = std::sqrt(0.25 + of_fit);
    EXPECT_NEAR(all["y"]["mean"][row].number(), centre, 1e-6 * spread);
    EXPECT_NEAR(all["y"]["sd"][row].number(), spread, 1e-6 * spread);
    EXPECT_NEAR(all["y"]["quantiles"][row][2].number(), centre + normal_95 * spread, 3e-3 * spread);
    EXPECT_NEAR(all["fit"]["sd"][row++].number(), std::sqrt(of_fit), 1e-6 * spread);
  }
}

// One head in one toss makes p beta(2, 1).
TEST(Prediction, NewTrialsAreBetaBinomial) {
  const Value y = predicted({.parameters = {"0 < p < 1"},
                             .data = {{"y", 1}, {"n", 1}},
                             .model = "y ~ binomial(n, p)",
                             .predict = {{"n", 50}}});
  // P(k) = 2 (k + 1) / (51 · 52), so P(Y ≤ k) = (k + 1)(k + 2) / 2652.
  EXPECT_NEAR(y["mean"][0].number(), 100.0 / 3, 1e-5);
  EXPECT_NEAR(y["sd"][0].number(), std::sqrt(50.0 * 2 * 53 / 36), 1e-5);
  EXPECT_EQ(y["quantiles"][0].vector(), (Vector{{11, 35, 49}}));
}

// Given τ = 2 and σ = 1, each y is normal(μ, √5), so μ has variance 5/2 from two groups.
TEST(Prediction, ANewGroupAddsTheSpreadBetweenGroups) {
  Problem problem{.parameters = {"mu", "a[g]"},
                  .data = {Observed::groups("g", {"A", "B"}), {"y", {0, 10}}},
                  .model = "a ~ normal(mu, 2) \n y ~ normal(a[g], 1)",
                  .predict = {Observed::groups("g", {"B", "new"})}};
  const Value y = predicted(problem);
  EXPECT_NEAR(y["mean"][0].number(), 9, 1e-5);
  EXPECT_NEAR(y["sd"][0].number(), std::sqrt(1 + 0.8 + 0.04 * 2.5), 1e-5);
  EXPECT_NEAR(y["mean"][1].number(), 5, 0.02);
  EXPECT_NEAR(y["sd"][1].number(), std::sqrt(7.5), 0.02);
}

// One reading of 6 has the variance 4 + 1 + 1, of which its region's effect explains 4.
TEST(Prediction, ANewGroupMayLieInAKnownOrANewGroupAbove) {
  const Value y =
      predicted({.parameters = {"r[region]", "a[2]"},
                 .data = {{"region", {1, 1}}, {"town", 1}, {"y", 6}},
                 .model = "r ~ normal(0, 2) \n a ~ normal(r[region], 1) \n y ~ normal(a[town], 1)",
                 .predict = {{"town", 3}, {"region", {1, 2}}}});
  EXPECT_NEAR(y["mean"][0].number(), 4, 0.02);
  EXPECT_NEAR(y["sd"][0].number(), std::sqrt(4.0 / 3 + 2), 0.02);
  EXPECT_NEAR(y["mean"][1].number(), 0, 0.02);
  EXPECT_NEAR(y["sd"][1].number(), std::sqrt(6), 0.02);
}

TEST(Prediction, ANewEffectOfAnyDistributionIsDrawnFromIt) {
  const Value y = predicted({.parameters = {"rate[2] > 0"},
                             .data = {{"y", {3, 5}}},
                             .model = "rate ~ exponential(0.25) \n y ~ poisson(rate)",
                             .predict_anyway = true});
  // It is geometric: P(Y ≤ k) = 1 − 0.8ᵏ⁺¹.
  EXPECT_NEAR(y["mean"][0].number(), 4, 0.02);
  EXPECT_NEAR(y["sd"][0].number(), std::sqrt(20), 0.03);
  EXPECT_EQ(y["quantiles"][0].vector(), (Vector{{0, 3, 13}}));
}

/// An outcome that a parameter all but leaves alone.
Value new_value_of(const std::string& distribution) {
  return predicted({.parameters = {"t"},
                    .data = {{"y", 1}},
                    .model = "t ~ normal(0, 1e-6) \n y ~ " + distribution,
                    .predict_anyway = true});
}

TEST(Prediction, WrappedOutcomesHaveTheirMoments) {
  const Value half = new_value_of("truncated(normal(t, 1), 0, inf)");
  EXPECT_NEAR(half["mean"][0].number(), std::sqrt(2 / pi), 3e-4);
  EXPECT_NEAR(half["sd"][0].number(), std::sqrt(1 - 2 / pi), 3e-4);
  const Value positive = new_value_of("truncated(poisson(2 * exp(t)), 1, inf)");
  EXPECT_NEAR(positive["mean"][0].number(), 2 / (1 - std::exp(-2)), 1e-5);
  const Value mixed = new_value_of("mixture(0.25, normal(t - 3, 1), normal(t + 1, 2))");
  EXPECT_NEAR(mixed["sd"][0].number(), std::sqrt(0.25 * 10 + 0.75 * 5), 1e-5);
  const Value lifetime = new_value_of("censored(exponential(exp(t)), 1)");
  EXPECT_NEAR(lifetime["quantiles"][0][1].number(), std::log(2), 1e-5);
}

TEST(Prediction, AMomentThatDoesNotExistIsNull) {
  const Value cauchy = new_value_of("cauchy(t, 1)");
  EXPECT_FALSE(cauchy["mean"][0].defined());
  EXPECT_NEAR(cauchy["quantiles"][0][2].number(), std::tan(0.45 * pi), 1e-4);
  const Value student = new_value_of("student_t(2, t, 1)");
  EXPECT_NEAR(student["mean"][0].number(), 0, 1e-9);
  EXPECT_FALSE(student["sd"][0].defined());
  // The rate is gamma(2, 2), under which 1/rate has a mean and no variance.
  const Value waiting = predicted({.parameters = {"rate > 0"},
                                   .data = {{"y", 2}},
                                   .model = "y ~ exponential(rate)",
                                   .predict_anyway = true});
  EXPECT_NEAR(waiting["mean"][0].number(), 2, 1e-4);
  EXPECT_FALSE(waiting["sd"][0].defined());
}

TEST(Prediction, WhatCannotBePredictedIsRefused) {
  const auto of = [](std::vector<Observed> predictors) {
    return refusal([&] {
      predicted({.parameters = {"a[g]", "b"},
                 .data = {Observed::groups("g", {"A", "B", "A"}),
                          {"x", {1, 2, 3}},
                          {"w", {1, 2, 3}},
                          {"y", {0, 1, 3}}},
                 .model = "y ~ normal(a[g] + b * x, 1)",
                 .predict = std::move(predictors)});
    });
  };
  const Observed known = Observed::groups("g", {"A"});
  EXPECT_THAT(of({known}), HasSubstr("needs a value of \"x\""));
  EXPECT_THAT(of({known, {"xx", 1}}), HasSubstr("not in the data"));
  EXPECT_THAT(of({known, {"x", 1}, {"w", 1}}), HasSubstr("no prediction depends on \"w\""));
  EXPECT_THAT(of({{"g", 1}, {"x", 1}}), HasSubstr("Give the names"));
  EXPECT_THAT(of({Observed::groups("g", {"b"}), {"x", 1}}), HasSubstr("has no group \"b\""));
  EXPECT_THAT(of({Observed::groups("g", {"C"}), {"x", 1}}), HasSubstr("a ~ normal(mu, tau)"));
  EXPECT_THAT(of({Observed::groups("g", {"A", "B"}), {"x", {1, 2, 3}}}), HasSubstr("as many"));
}

Problem coin(std::vector<Text> parameters, const std::string& prior) {
  return {.parameters = std::move(parameters), .model = prior + "\n 7 ~ binomial(10, p)"};
}

TEST(ModelChoice, ProbabilitiesAreInProportionToTheEvidence) {
  const Choice choice =
      compare_models({{"any", coin({"0 < p < 1"}, ""), {Exact{}}}, {"fair", coin({}, "p = 0.5")}});
  const double any = 1.0 / 11, fair = 120.0 / 1024;
  EXPECT_NEAR(choice.standings[0].probability->value, any / (any + fair), 1e-6);
  EXPECT_NEAR(choice.standings[0].log_bayes_factor->value, std::log(any / fair), 1e-6);
  EXPECT_LT(choice.standings[0].probability->error, 1e-4);
}

// Each pair is one model in two spellings. The last has no closed form for its prior's integral.
TEST(ModelChoice, APriorThatBoundsCutOffIsRenormalised) {
  const auto same = [](std::vector<Text> a, const std::string& first, std::vector<Text> b,
                       const std::string& second) {
    const std::string data = "\n 1 ~ normal(m, 1)";
    const Choice choice =
        compare_models({{"a", {.parameters = std::move(a), .model = first + data}, {Exact{}}},
                        {"b", {.parameters = std::move(b), .model = second + data}, {Exact{}}}});
    EXPECT_NEAR(choice.standings[0].probability->value, 0.5, 1e-5) << first;
  };
  same({"m > 0"}, "m ~ normal(0, 2)", {"m > 0"}, "m ~ half_normal(2)");
  same({"ordered t[2]"}, "t ~ normal(0, 1) \n m = t[2] - t[1]", {"m > 0"},
       "m ~ half_normal(sqrt(2))");
  same({"0 < m < 3"}, "", {"m"}, "m ~ uniform(0, 3)");
  same({"simplex w[3]"}, "m = w[1]", {"0 < m < 1"}, "m ~ beta(1, 2)");
  same({"s", "t > s"}, "s ~ normal(0, 1) \n t ~ normal(0, 1) \n m = t - s", {"m > 0"},
       "m ~ half_normal(sqrt(2))");
}

TEST(ModelChoice, AnEvidenceWithNoMeaningIsRefused) {
  const auto against = [](const char* model, const char* energy = nullptr) {
    const std::vector<Observed> data{{"y", {1, 2, 4}}};
    Problem other{.parameters = {"m"}, .data = data, .model = model};
    if (energy) other.energy = energy;
    const Problem usual{
        .parameters = {"m"}, .data = data, .model = "m ~ normal(0, 1) \n y ~ normal(m, 1)"};
    return refusal(
        [&] { static_cast<void>(compare_models({{"usual", usual}, {"other", other}})); });
  };
  EXPECT_THAT(against("y ~ normal(m, 1)"), HasSubstr("flat prior"));
  EXPECT_THAT(against("m ~ normal(0, 1) \n log(y) ~ normal(m, 1)"), HasSubstr("lognormal"));
  EXPECT_THAT(against("m ~ normal(0, 1) \n y[1] ~ normal(m, 1)"), HasSubstr("same rows"));
  EXPECT_THAT(against("m ~ normal(0, 1) \n y ~ poisson_log(m)"), HasSubstr("counts"));
  EXPECT_THAT(against("m ~ normal(0, 1)", "sum((y - m)^2)"), HasSubstr("arbitrary constant"));
}

// Z is the density of y under normal(0, √(1 + width²)).
TEST(ModelChoice, AStudyListsItsModelsAndSweepsThemTogether) {
  const auto model = [](const char* label, const char* width) {
    return fmt::format(
        "[[bayes]]\nlabel = '{}'\nparameters = ['m']\ndata = {{ y = 5 }}\n"
        "model = '''m ~ normal(0, {})\ny ~ normal(m, 1)'''\n[bayes.exact]\n",
        label, width);
  };
  const Results results = results_of("[sweep]\ny = [0, 2]\nshow = 0\n" +
                                     model("narrow", "sqrt(3)") + model("wide", "sqrt(15)"));
  const Section& models = results.sections.at(2);
  EXPECT_NEAR(models.summary[0]["probability"].number(), 2.0 / 3, 1e-9);
  const double odds = 2 * std::exp(-4.0 / 8 + 4.0 / 32);
  EXPECT_NEAR(models.tables.back().rows.at(2).at(3).number(), odds / (1 + odds), 1e-9);
  const std::string json = to_json(results);
  EXPECT_THAT(json, HasSubstr("\"models\": [\n  {\n   \"label\": \"narrow\""));
  EXPECT_THAT(json, testing::Not(HasSubstr("bayes-2")));
}

const std::string towns = R"toml([bayes]
parameters = ["z[town]", "b"]
data = { town = ["Ulm", "Aue", "Ulm", "Aue"], x = [0, 0, 1, 1], y = [1, 5, 3, 7] }
model = "y ~ normal(z[town] + b * x, 1)"
[bayes.delta]
[bayes.mcmc]
draws = 800
)toml";

TEST(Presentation, EveryMethodIsInTheTableAndGroupsHaveTheirNames) {
  const Section section = results_of(towns).sections.at(0);
  std::vector<std::string> rows;
  for (const std::vector<Value>& row :
       std::ranges::find(section.tables, "estimates", &Table::name)->rows)
    rows.push_back(row[0].text() + " " + row[1].text());
  for (const char* wanted : {"z[Aue] delta", "z[Aue] mcmc", "z[Ulm] exact"})
    EXPECT_THAT(rows, Contains(wanted));
  const Panel& forest = std::ranges::find(section.figures, "forest", &Figure::name)->panels.at(0);
  EXPECT_EQ(forest.y.names, (std::vector<std::string>{"z[Ulm]", "z[Aue]"}));

  // The line of Aue is 5 + 2x, through its own two points.
  const Panel& fit = std::ranges::find(section.figures, "prediction", &Figure::name)->panels.at(1);
  EXPECT_EQ(fit.title, "town = Aue");
  EXPECT_LT((fit.curves.at(2).y - 5 - 2 * fit.curves.at(2).x).abs().maxCoeff(), 0.2);
  EXPECT_EQ(fit.curves.at(3).y.matrix(), (Vector{{5, 7}}));
}

// With a flat prior on the rate, a new count is negative binomial: here with 30 + 1 successes of
// probability 20/21.
TEST(Presentation, AnOutcomeWithNoPredictorsIsShownOverItsHistogram) {
  const Section section = results_of(R"toml([bayes]
parameters = ["rate > 0"]
data = { k = [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3] }
model = "k ~ poisson(rate)"
[bayes.exact])toml")
                              .sections.at(0);
  const Panel& panel =
      std::ranges::find(section.figures, "prediction", &Figure::name)->panels.at(0);
  EXPECT_NEAR(panel.curves.at(0).y.maxCoeff(), 0.25, 1e-12);
  EXPECT_EQ(panel.curves.at(1).x(0), 0);
  EXPECT_NEAR(panel.curves.at(1).y(0), std::pow(20.0 / 21, 31), 1e-6);
}

TEST(Presentation, AFileOfDrawsHoldsOneChainAndItsLogDensity) {
  const Section section = results_of(towns).sections.at(0);
  ASSERT_EQ(section.attachments.size(), 8);
  const TemporaryFolder folder(std::filesystem::temp_directory_path(), "draws-");
  section.attachments[2].write(folder.path() / "chain.csv");
  const DataFile file(folder.path() / "chain.csv");
  ASSERT_EQ(file.headers(), (std::vector<std::string>{"lp__", "z.1", "z.2", "b"}));
  EXPECT_EQ(file.rows(), 100);
  const Array ulm = file.column(1).values, aue = file.column(2).values, b = file.column(3).values;
  const Array squares =
      (ulm - 1).square() + (aue - 5).square() + (ulm + b - 3).square() + (aue + b - 7).square();
  EXPECT_LT((file.column(0).values + squares / 2 + 2 * std::log(2 * pi)).abs().maxCoeff(), 1e-6);
}

}  // namespace
}  // namespace prediction_test
}  // namespace ritzkit::bayes
