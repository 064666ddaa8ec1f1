#include <ritzkit/stochastic/bayes.hpp>
#include <ritzkit/stochastic/model/distributions.hpp>
#include <ritzkit/stochastic/model/energy.hpp>

#include <boost/math/distributions/bernoulli.hpp>
#include <boost/math/distributions/beta.hpp>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/cauchy.hpp>
#include <boost/math/distributions/exponential.hpp>
#include <boost/math/distributions/gamma.hpp>
#include <boost/math/distributions/inverse_gamma.hpp>
#include <boost/math/distributions/laplace.hpp>
#include <boost/math/distributions/lognormal.hpp>
#include <boost/math/distributions/negative_binomial.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/poisson.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/distributions/uniform.hpp>
#include <boost/math/distributions/weibull.hpp>
#include <gmock/gmock.h>

namespace ritzkit::bayes {
namespace {

namespace bm = boost::math;
using testing::HasSubstr;

struct Known {
  std::string name;
  double y;
  std::vector<double> arguments;
  double density;
};

std::vector<Known> by_boost() {
  const double p = 1 / (1 + std::exp(-0.4));
  return {{"normal", 1.3, {0.5, 2}, pdf(bm::normal(0.5, 2), 1.3)},
          {"half_normal", 1.3, {2}, 2 * pdf(bm::normal(0, 2), 1.3)},
          {"lognormal", 1.3, {0.5, 2}, pdf(bm::lognormal(0.5, 2), 1.3)},
          {"student_t", 1.3, {3.5, 0.5, 2}, pdf(bm::students_t(3.5), 0.4) / 2},
          {"cauchy", 1.3, {0.5, 2}, pdf(bm::cauchy(0.5, 2), 1.3)},
          {"half_cauchy", 1.3, {2}, 2 * pdf(bm::cauchy(0, 2), 1.3)},
          {"laplace", 1.3, {0.5, 2}, pdf(bm::laplace(0.5, 2), 1.3)},
          {"exponential", 1.3, {2}, pdf(bm::exponential(2), 1.3)},
          {"weibull", 1.3, {2.5, 4}, pdf(bm::weibull(2.5, 4), 1.3)},
          {"neg_binomial", 3, {4, 2.5}, pdf(bm::negative_binomial(2.5, 2.5 / 6.5), 3)},
          {"gamma", 1.3, {2.5, 4}, pdf(bm::gamma_distribution<>(2.5, 0.25), 1.3)},
          {"inv_gamma", 1.3, {2.5, 4}, pdf(bm::inverse_gamma(2.5, 4), 1.3)},
          {"beta", 0.3, {2.5, 4}, pdf(bm::beta_distribution<>(2.5, 4), 0.3)},
          {"uniform", 1.3, {0.5, 3}, pdf(bm::uniform(0.5, 3), 1.3)},
          {"bernoulli", 0, {0.3}, pdf(bm::bernoulli(0.3), 0)},
          {"bernoulli_logit", 1, {0.4}, pdf(bm::bernoulli(p), 1)},
          {"binomial", 3, {7, 0.3}, pdf(bm::binomial(7, 0.3), 3)},
          {"binomial_logit", 3, {7, 0.4}, pdf(bm::binomial(7, p), 3)},
          {"poisson", 3, {2.5}, pdf(bm::poisson(2.5), 3)},
          {"poisson_log", 3, {0.4}, pdf(bm::poisson(std::exp(0.4)), 3)}};
}

TEST(Distributions, EachAgreesWithBoost) {
  ASSERT_EQ(by_boost().size(), distributions().size());
  for (const auto& [name, y, numbers, expected] : by_boost()) {
    const std::vector<Formula> arguments(numbers.begin(), numbers.end());
    const Distribution& d = *find_distribution(name);
    EXPECT_NEAR(d.log_density(y, arguments).constant().value(), std::log(expected), 1e-13) << name;
    EXPECT_NEAR(d.density(y, arguments).constant().value(), expected, 1e-13) << name;
    if (d.outcome.bounds.any()) {
      EXPECT_EQ(d.density(-1, arguments).constant(), 0) << name;
    }
  }
}

/// Central differences with a step of 1e-5 are good to about 1e-9.
void expect_exact_derivatives(const Energy& energy, const Points& x, const std::string& what) {
  constexpr double h = 1e-5;
  const Jet jet = energy.gradient(x);
  const Points hessians = energy.hessians(x);
  for (Index j = 0; j < x.cols(); ++j) {
    Points ahead = x, behind = x;
    ahead.col(j) += h;
    behind.col(j) -= h;
    const Jet a = energy.gradient(ahead), b = energy.gradient(behind);
    const double size = 1 + jet.value.abs().maxCoeff() + hessians.abs().maxCoeff();
    EXPECT_LT(((a.value - b.value) / (2 * h) - jet.gradient.col(j)).abs().maxCoeff(), 1e-8 * size)
        << what;
    const Points exact = hessians.middleRows(j * x.rows(), x.rows());
    EXPECT_LT(((a.gradient - b.gradient) / (2 * h) - exact).abs().maxCoeff(), 1e-8 * size) << what;
  }
}

TEST(Distributions, TheirDerivativesMatchDifferences) {
  for (const auto& [name, y, numbers, expected] : by_boost()) {
    const Distribution& d = *find_distribution(name);
    const Formula t = Formula::variable("t");
    std::vector<Formula> arguments;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      arguments.push_back(d.arguments[i].support.whole
                              ? numbers[i]
                              : numbers[i] * (1 + t / (2.0 + static_cast<double>(i))));
    }
    const Formula f = d.log_density(d.outcome.whole ? y : y + t / 3, arguments);
    expect_exact_derivatives(Energy(pose({.parameters = {"t"}, .log_density = f})),
                             Array{{-0.1, 0.2}}, name);
  }
}

Array waves(Index n, double frequency) {
  return (frequency * Array::LinSpaced(n, 1, static_cast<double>(n))).sin();
}

Problem tangled(Index rows) {
  const Array group = (1.5 * waves(rows, 2) + 2.5).floor().min(3);
  return {.parameters = {"b", "s > 0", "0 < w < 1", "c < 2", "z[3]"},
          .data = {{"x", waves(rows, 1)}, {"y", waves(rows, 3)}, {"g", group}},
          .model = R"(centred = z - mean(z)
                      z ~ normal(c, 2)
                      y ~ student_t(4, centred[g] + b * x, s))",
          .energy =
              "log(1 + sum((y - z[2] * x)^2)) - "
              "sum(log(w * normal_pdf(y, b, s) + (1 - w) * normal_pdf(y, c, 1)))"};
}

TEST(Energy, DerivativesMatchDifferencesThroughBoundsIndicesAndNestedSums) {
  for (const Index rows : {5, 300}) {  // Along the points, and along the rows.
    expect_exact_derivatives(Energy(pose(tangled(rows))), waves(7 * 20, 5).reshaped(20, 7),
                             "tangled");
  }
}

TEST(Energy, APointHasOneValueAloneOrAmongMany) {
  const Energy energy(pose(tangled(20)));
  const Points x = waves(7 * 5000, 5).reshaped(5000, 7);
  const Array all = energy(x);
  for (const Index i : {0, 1234, 4999}) EXPECT_NEAR(energy(x.row(i))(0), all(i), 1e-12 * all(i));
}

// At a single point it is gathered from the rows. In some of them the two teams are the same.
TEST(Energy, TheHessianOfManyParametersIsTheSameAloneOrAmongMany) {
  const Array row = Array::LinSpaced(300, 0, 299);
  const auto cycle = [&](double period) {
    return Array(1 + row - period * (row / period).floor());
  };
  const Model model =
      pose({.parameters = {"skill[10]", "edge", "tau > 0"},
            .data = {{"home", cycle(10)}, {"away", cycle(7)}, {"won", Array(cycle(2) - 1)}},
            .model = R"(skill ~ normal(0, tau)
                                        won ~ bernoulli_logit(edge + skill[home] - skill[away]^3))"});
  const Energy energy(model, {});
  const Points x = Points::Random(2, 12);
  const Points among = energy.hessians(x)(Eigen::seqN(0, 12, 2), Eigen::all);
  EXPECT_LT((energy.hessians(x.topRows(1)) - among).abs().maxCoeff(), 1e-11);
}

TEST(Energy, ANormalRegressionCollapsesToAFewRowsWithTheSameSum) {
  const Index n = 10000;
  const Array x = 1e6 + waves(n, 1), y = 3 * x + 1e-3 * waves(n, 2);
  const Energy energy(pose({.parameters = {"a", "b", "s > 0"},
                            .data = {{"x", x}, {"y", y}},
                            .model = "y ~ normal(a + b * x, s)"}),
                      {.free = false});
  const double direct =
      ((y - 1e-4 - 3 * x) / 1e-3).square().sum() / 2 + n * (std::log(1e-3) + ln_2pi / 2);
  EXPECT_NEAR(energy.at_point(Vector{{1e-4, 3, 1e-3}}), direct, 1e-6 * std::abs(direct));
  EXPECT_LT(energy.cost(), 200);
}

TEST(Energy, AMixtureDoesNotUnderflow) {
  const Energy energy(
      pose({.parameters = {"m"},
            .energy = "-log(normal_pdf(0, m, 1) / 2 + normal_pdf(0, 2 * m, 1) / 2)"}));
  EXPECT_NEAR(energy.at_point(Vector{{100.0}}), 5000 + std::log(2) + ln_2pi / 2, 1e-9);
}

TEST(Model, TheEndsOfAUniformDistributionBecomeBounds) {
  const Model model = pose({.parameters = {"top > 0"},
                            .data = {{"y", {1, 4, 2}}},
                            .model = "top ~ uniform(0, 10) \n y ~ uniform(0, top)"});
  EXPECT_EQ(model.coordinates[0].bounds.declaration("top"), "4 < top < 10");
}

TEST(Model, ANameMayEqualAFunctions) {
  const Model model = pose({.parameters = {"0 < beta < 1"}, .model = "beta ~ beta(2, 2)"});
  EXPECT_NEAR(Energy(model, {.free = false}).at_point(Vector{{0.5}}), -std::log(1.5), 1e-14);
}

std::string refusal(std::vector<Text> parameters, const char* model,
                    std::vector<Method> methods = {}) {
  try {
    static_cast<void>(solve({.parameters = std::move(parameters),
                             .data = {{"y", {1, 2.5, 4}},
                                      {"k", {0, 1, 7}},
                                      {"pair", {1, 2}},
                                      {"word", DataColumn{Array{{1, 2, 1}}, {"p", "q"}}}},
                             .model = model},
                            std::move(methods)));
  } catch (const InputError& error) {
    return error.message();
  }
  return "accepted";
}

TEST(Model, EachKindOfMistakeIsRefusedWithItsCure) {
  EXPECT_THAT(refusal({"m"}, "y ~ normal(mm, 1)"), HasSubstr("\"mm\""));
  EXPECT_THAT(refusal({"m"}, "y ~ nromal(m, 1)"), HasSubstr("Did you mean \"normal\""));
  EXPECT_THAT(refusal({"m"}, "y ~ normal(m)"), HasSubstr("normal(mean, sd)"));
  EXPECT_THAT(refusal({"m"}, "w = normal(m, 1)"), HasSubstr("~ in place of ="));
  EXPECT_THAT(refusal({"m"}, "y ~ normal(m * pair, 1)"), HasSubstr("lengths must agree"));
  EXPECT_THAT(refusal({"m"}, "y ~ normal(m * word, 1)"), HasSubstr("z[word]"));
  EXPECT_THAT(refusal({"m"}, "2 * m ~ normal(0, 1)"), HasSubstr("Jacobian"));
  EXPECT_THAT(refusal({"m"}, "y ~ normal(m, -1)"), HasSubstr("must be positive"));
  EXPECT_THAT(refusal({"m"}, "k ~ binomial_logit(5, m)"), HasSubstr("is 7 in row 3"));
  EXPECT_THAT(refusal({"r > 0"}, "y ~ poisson(r)"), HasSubstr("2.5 in row 2"));
  EXPECT_THAT(refusal({"r > 0"}, "r ~ poisson(3)"), HasSubstr("continuous"));
  EXPECT_THAT(refusal({"s"}, "y ~ normal(0, s)"), HasSubstr("\"s > 0\""));
  EXPECT_THAT(refusal({"v"}, "y ~ normal(0, sqrt(v))"), HasSubstr("\"v > 0\""));
  EXPECT_THAT(refusal({"p > 0"}, "k ~ binomial(9, p)"), HasSubstr("\"0 < p < 1\""));
  EXPECT_THAT(refusal({"z[8]"}, "y ~ normal(z[k], 1)"), HasSubstr("z[k + 1]"));
  EXPECT_THAT(refusal({"y"}, "y ~ normal(0, 1)"), HasSubstr("already"));
  EXPECT_THAT(refusal({"2 < a < 1"}, "y ~ normal(a, 1)"), HasSubstr("no number meets"));
  EXPECT_THAT(refusal({"a + b"}, "y ~ normal(a, 1)"), HasSubstr("does not declare"));
  EXPECT_THAT(refusal({"a", "z[10000]"}, "z ~ normal(a, 1)"), HasSubstr("at most 10000"));
  EXPECT_THAT(refusal({"z[4]"}, "z ~ normal(0, 1)", {Ritz{}}), HasSubstr("at most 3"));
  EXPECT_THAT(refusal({"z[3]"}, "z ~ normal(0, 1)", {Ritz{.degree = {40}}}),
              HasSubstr("largest that fits is 14"));
}

TEST(Model, AnImproperPosteriorIsRefused) {
  EXPECT_THAT(refusal({"a", "unused"}, "y ~ normal(a, 1)"), HasSubstr("improper"));
  EXPECT_THAT(refusal({"a", "b"}, "y ~ normal(a + b, 1)"), HasSubstr("improper"));
  EXPECT_THAT(refusal({"a", "b"}, "y ~ normal(a * b, 1)"), HasSubstr("improper"));
  EXPECT_THAT(refusal({"a", "b"}, "(y > 2) ~ bernoulli_logit(a + b * y)"), HasSubstr("improper"));
  EXPECT_THAT(refusal({"m", "s > 0"}, "pair ~ normal(m, s)"), HasSubstr("improper"));
  EXPECT_THAT(refusal({"s > 0"}, "1 ~ normal(0, s)"), HasSubstr("improper"));
  EXPECT_THAT(refusal({"z[5]"}, "y ~ normal(sum(z), 1)"), HasSubstr("improper"));
}

}  // namespace
}  // namespace ritzkit::bayes
