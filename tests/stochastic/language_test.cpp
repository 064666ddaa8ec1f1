#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/stochastic/model/distributions.hpp>
#include <ritzkit/stochastic/model/energy.hpp>

#include "stochastic/support.hpp"

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>

namespace ritzkit::bayes {
namespace language_test {
namespace {

using testing::Contains;
using testing::HasSubstr;

/// What quadrature promises.
constexpr double five_digits = 1e-5;

double normal_below(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }
double normal_density(double x) { return std::exp(-x * x / 2) / std::sqrt(2 * pi); }

Value exactly(const Problem& problem) { return solve(problem, {Exact{}}).summary; }

/// A formula of the model language in the one parameter t, as the sampler would evaluate it.
double value_at(const std::string& formula, double t) {
  return Energy(pose({.parameters = {"t"}, .energy = formula})).at_point(Vector{{t}});
}

std::string refusal(const Problem& problem) {
  try {
    static_cast<void>(pose(problem));
  } catch (const InputError& error) {
    return error.message();
  }
  return "accepted";
}

struct Case {
  const char* name;
  std::vector<Formula> arguments;
};

const std::vector<Case> continuous{
    {"normal", {0.5, 2}},       {"half_normal", {2}},    {"lognormal", {0.5, 0.6}},
    {"student_t", {9, 0.5, 2}}, {"cauchy", {0.5, 2}},    {"half_cauchy", {2}},
    {"laplace", {0.5, 2}},      {"exponential", {2}},    {"weibull", {2, 3}},
    {"gamma", {3, 4}},          {"inv_gamma", {9.5, 4}}, {"beta", {3, 4}},
    {"uniform", {0.1, 3}}};
const std::vector<Case> discrete{{"bernoulli", {0.3}},      {"bernoulli_logit", {0.4}},
                                 {"binomial", {7, 0.3}},    {"binomial_logit", {7, 0.4}},
                                 {"poisson", {2.5}},        {"poisson_log", {0.4}},
                                 {"neg_binomial", {4, 2.5}}};

TEST(DistributionFunctions, TheSlopeOfEachIsItsDensity) {
  ASSERT_EQ(continuous.size() + discrete.size(), distributions().size());
  for (const auto& [name, arguments] : continuous) {
    const Distribution& d = *find_distribution(name);
    const Formula slope = derivative(d.tails(Formula::variable("y"), arguments).cdf(), "y");
    for (const double y : {0.2, 0.5, 0.9}) {
      const auto [below, above] = d.tails(y, arguments);
      EXPECT_NEAR(*(substitute(slope, {{"y", y}}) - d.density(y, arguments)).constant(), 0, 1e-8)
          << name;
      EXPECT_NEAR(std::exp(*below.constant()) + std::exp(*above.constant()), 1, 1e-14) << name;
    }
    EXPECT_NEAR(*d.tails(-1e18, arguments).cdf().constant(), 0, 1e-15) << name;
    EXPECT_NEAR(*d.tails(1e18, arguments).cdf().constant(), 1, 1e-15) << name;
  }
}

TEST(DistributionFunctions, ThoseOfCountsAreTheSumsOfTheProbabilities) {
  for (const auto& [name, arguments] : discrete) {
    const Distribution& d = *find_distribution(name);
    double sum = 0, first = 0, second = 0;
    for (int k = 0; k < 100; ++k) {
      const double p = *d.density(k, arguments).constant();
      sum += p;
      first += k * p;
      second += k * k * p;
      EXPECT_NEAR(*d.tails(k + 0.5, arguments).cdf().constant(), sum, 1e-13) << name << " at " << k;
    }
    EXPECT_NEAR(*d.spread(arguments).mean.constant(), first, 1e-11) << name;
    EXPECT_NEAR(*d.spread(arguments).variance.constant(), second - first * first, 1e-10) << name;
  }
}

// The midpoint rule in asinh y. The ends of the supports cost it all but three digits.
TEST(DistributionFunctions, TheStatedMomentsAreThoseOfTheDensity) {
  constexpr double h = 2e-4;
  const Array s = Array::LinSpaced(60000, -6 + h / 2, 6 - h / 2), y = s.sinh();
  for (const auto& [name, arguments] : continuous) {
    const Distribution& d = *find_distribution(name);
    const Spread spread = d.spread(arguments);
    if (*spread.tail_power.constant() <= 2) continue;
    const Array mass =
        h * s.cosh() * Program({d.density(Formula::variable("y"), arguments)}, {"y"})(y).col(0);
    const double mean = (mass * y).sum();
    EXPECT_NEAR(*spread.mean.constant(), mean, 1e-3) << name;
    EXPECT_NEAR(*spread.variance.constant(), (mass * (y - mean).square()).sum(), 1e-3) << name;
  }
}

TEST(DistributionFunctions, IncompleteGammaAndBetaAgreeWithBoostForAllShapes) {
  for (const double a : {0.01, 0.5, 3.0, 400.0, 1e5}) {
    for (const double x : {0.3 * a, a, a + 5 * std::sqrt(a)}) {
      const double q = boost::math::gamma_q(a, x), i = boost::math::ibeta(a, 2.5, x / (x + 2.5));
      EXPECT_NEAR(*find_distribution("gamma")->tails(x, {{a, 1}}).above.constant(), std::log(q),
                  1e-8);
      EXPECT_NEAR(*find_distribution("beta")->tails(x / (x + 2.5), {{a, 2.5}}).below.constant(),
                  std::log(i), 1e-8);
    }
  }
}

TEST(DistributionFunctions, TheirLogarithmsHoldWhereTheProbabilitiesUnderflow) {
  const double far_normal = -5000 - std::log(100 * std::sqrt(2 * pi)) - 1e-4;  // Mills' ratio.
  EXPECT_NEAR(value_at("log(1 - normal_cdf(t, 0, 1))", 100), far_normal, 1e-7);
  EXPECT_NEAR(value_at("log(normal_cdf(t, 0, 1))", -100), far_normal, 1e-7);
  EXPECT_NEAR(value_at("log(normal_cdf(t + 1, 0, 1) - normal_cdf(t, 0, 1))", 100), far_normal,
              1e-7);
  EXPECT_NEAR(value_at("log(1 - gamma_cdf(t, 2, 1))", 2000), std::log(2001) - 2000, 1e-9);
  EXPECT_NEAR(value_at("log(1 - weibull_cdf(t, 2, 1))", 100), -1e4, 1e-9);
  EXPECT_NEAR(value_at("log(poisson_cdf(0, t))", 3000), -3000, 1e-9);
  EXPECT_NEAR(value_at("log(student_t_cdf(t, 1, 0, 1))", -1e200), -std::log(pi * 1e200), 1e-9);
  EXPECT_NEAR(value_at("log(erfc(t))", 100), -1e4 - std::log(100 * std::sqrt(pi)) - 5e-5, 1e-7);
  EXPECT_NEAR(value_at("expm1(t)", 1e-20), 1e-20, 1e-35);
  EXPECT_EQ(value_at("floor(t) + floor(-t) * 10 + floor(2 * t) * 100", 2.5), 472);
}

TEST(Distributions, ANegativeBinomialOfHugeDispersionIsPoisson) {
  EXPECT_NEAR(value_at("log(neg_binomial_pdf(7, 3, exp(t)) / poisson_pdf(7, 3))", 40), 0, 1e-12);
}

// The gamma prior is conjugate: each reading adds its time to the rate, and each failure 1 to the
// shape. All three lifetimes are the exponential.
TEST(Wrappers, ACensoredValueCountsWithItsTail) {
  for (const std::string lifetime : {"exponential(r)", "weibull(1, 1 / r)", "gamma(1, r)"}) {
    const Value summary = exactly(
        {.parameters = {"r > 0"},
         .data = {{"t", {1, 2, 3, 4}}, Observed::groups("runs", {"no", "Yes", "no", "yes"})},
         .model = "r ~ gamma(2, 1) \n t ~ censored(" + lifetime + ", runs)"});
    EXPECT_NEAR(summary["mean"]["r"].number(), 4.0 / 11, five_digits) << lifetime;
  }
}

TEST(Wrappers, ACensoredCountLiesStrictlyBeyondItsValue) {
  EXPECT_NEAR(value_at("censored_pdf(1, poisson(t), -1)", 2), std::exp(-2), 1e-14);
  EXPECT_NEAR(value_at("censored_pdf(1, poisson(t), 1)", 2), 1 - 3 * std::exp(-2), 1e-14);
}

TEST(Wrappers, ATruncatedDistributionHasTheIntegralOne) {
  const Value near = exactly({.parameters = {"x"}, .model = "x ~ truncated(normal(0, 1), 1, inf)"});
  EXPECT_NEAR(near["mean"]["x"].number(), normal_density(1) / normal_below(-1), five_digits);
  EXPECT_NEAR(near["log_evidence"].number(), 0, five_digits);
  const Value far = exactly({.parameters = {"x"}, .model = "x ~ truncated(normal(0, 1), 50, 51)"});
  EXPECT_NEAR(far["log_evidence"].number(), 0, five_digits);
  EXPECT_NEAR(value_at("truncated_pdf(1, poisson(t), 1, 2)", 3), 3 / (3 + 4.5), 1e-14);
  EXPECT_NEAR(value_at("truncated_cdf(1, poisson(t), 1, 2)", 3), 3 / (3 + 4.5), 1e-14);
}

TEST(Wrappers, AMixtureTakesItsVectorsByComponentAndItsColumnsByRow) {
  const Energy energy(pose({.parameters = {"b[2]", "0 < p < 1"},
                            .data = {{"x", {1, 2, 3}}, {"y", {1, -2, 300}}},
                            .model = "y ~ mixture(p, normal(b * x, 1))"}),
                      {.free = false});
  const double first = 0.3 * normal_density(0) + 0.7 * normal_density(2);
  const double second = 0.3 * normal_density(4) + 0.7 * normal_density(0);
  const double ln_third = std::log(0.3) - 297.0 * 297 / 2 - ln_2pi / 2;
  EXPECT_NEAR(energy.at_point(Vector{{1, -1, 0.3}}), -std::log(first * second) - ln_third, 1e-9);
  EXPECT_NEAR(value_at("mixture_cdf(0, 0.2, bernoulli(0), poisson(t))", 2),
              0.2 + 0.8 * std::exp(-2), 1e-14);
}

TEST(Constraints, OrderedParametersAreOrderStatistics) {
  const Value normals = exactly({.parameters = {"ordered mu[2]"}, .model = "mu ~ normal(0, 1)"});
  EXPECT_NEAR(normals["mean"]["mu[2]"].number(), 1 / std::sqrt(pi), five_digits);
  EXPECT_NEAR(normals["log_evidence"].number(), -std::log(2), five_digits);
  EXPECT_EQ(normals["mean"].members().size(), 2);
  const Value uniforms = exactly({.parameters = {"ordered u[2]"}, .model = "u ~ uniform(0, 3)"});
  EXPECT_NEAR(uniforms["mean"]["u[1]"].number(), 1, five_digits);
  EXPECT_NEAR(uniforms["mean"]["u[2]"].number(), 2, five_digits);
}

TEST(Constraints, ADirichletPriorGainsTheCountsOfItsCategories) {
  const Problem problem{
      .parameters = {"simplex w[eye]"},
      .data = {Observed::groups("eye", {"blue", "brown", "blue", "green", "brown", "blue"})},
      .model =
          "w ~ dirichlet(2) \n eye ~ categorical(w) \n both = w[brown] + w[green] \n all = sum(w)"};
  const Comparison result = solve(problem, {Delta{}});
  EXPECT_NEAR(result.summary["mean"]["both"].number(), 7.0 / 12, five_digits);
  EXPECT_NEAR(result.summary["mean"]["all"].number(), 1, 1e-12);
  EXPECT_NEAR(result.summary["log_evidence"].number(),
              std::log(120.0 * 24 * 6 * 2) - std::lgamma(12), five_digits);
  EXPECT_NEAR(mean(last(result, "delta"), "w[3]"), 2.0 / 9, 1e-7);  // A mode has no Jacobian.
  EXPECT_EQ(result.summary["groups"]["w"][1].text(), "brown");
}

TEST(Constraints, ABoundMayBeAParameterThatIsDeclaredLater) {
  const Value summary =
      exactly({.parameters = {"a < b < 1", "0 < a < 1"}, .model = "b ~ uniform(a, 1)"});
  EXPECT_NEAR(summary["mean"]["b"].number(), 0.75, five_digits);
  EXPECT_NEAR(summary["log_evidence"].number(), 0, five_digits);
}

TEST(Constraints, AStartIsInTheUsersParameters) {
  const Model model = pose(
      {.parameters = {"ordered m[3]", "simplex w[3]", "c > m[3]"},
       .model = "m ~ normal(0, 1) \n c ~ normal(0, 1)",
       .start = {{"m[1]", 1}, {"m[2]", 2}, {"m[3]", 4}, {"w[1]", 0.5}, {"w[2]", 0.1}, {"c", 7}}});
  Points own(1, model.dimension);
  for (int j = 0; j < model.dimension; ++j) own(0, j) = model.coordinates[j].start.value();
  EXPECT_TRUE(parameter_values(model, own).isApprox(Points{{1, 2, 4, 0.5, 0.1, 0.4, 7}}));
}

// Short vectors go through a factorised formula and long ones through the precision's rows.
TEST(Matrices, AnAutoregressionIsAMultivariateNormal) {
  constexpr double r = 0.8, scale = 1.5;
  for (const Index n : {3, 30}) {
    const Matrix s =
        Matrix::NullaryExpr(n, n, [](Index i, Index j) { return std::pow(r, std::abs(i - j)); });
    const Array y = Array::LinSpaced(n, 1, 9).sin();
    const Energy energy(pose({.parameters = {"m", "s > 0"},
                              .data = {{"y", y}, Observed::matrix("S", s)},
                              .model = "y ~ multi_normal(m, s^2 * S)"}),
                        {.free = false});
    const Array z = (y - 0.2) / scale;
    const double squares =
        z(0) * z(0) + (z.tail(n - 1) - r * z.head(n - 1)).square().sum() / (1 - r * r);
    const auto count = static_cast<double>(n);
    EXPECT_NEAR(energy.at_point(Vector{{0.2, scale}}),
                (squares + (count - 1) * std::log(1 - r * r) + count * ln_2pi) / 2 +
                    count * std::log(scale),
                1e-10);
  }
}

TEST(Matrices, ACorrelationCanBeAParameter) {
  const Energy energy(pose({.parameters = {"-1 < rho < 1"},
                            .data = {Observed::matrix("Y", Matrix{{1, 2}, {0, 1}, {1, 1}}),
                                     Observed::matrix("I", Matrix::Identity(2, 2))},
                            .model = "Y ~ multi_normal(0, I + rho * (1 - I))"}),
                      {.free = false});
  EXPECT_NEAR(energy.at_point(Vector{{0.5}}),
              (8 - 3) / (2 * 0.75) + 1.5 * std::log(0.75) + 3 * ln_2pi, 1e-12);
}

TEST(Matrices, ADesignMatrixGivesLeastSquares) {
  const Value summary =
      exactly({.parameters = {"b[2]"},
               .data = {Observed::matrix("X", Matrix{{1, 1}, {1, 2}, {1, 3}}), {"y", {1, 2, 4}}},
               .model = "y ~ normal(X * b, 1)"});
  EXPECT_NEAR(summary["mean"]["b[2]"].number(), 1.5, 1e-10);
}

TEST(Groups, ColumnsThatIndexOneVectorAreMatchedByName) {
  const Value summary = exactly(
      {.parameters = {"s[home]"},
       .data = {Observed::groups("home", {"A", "B"}),
                Observed::groups("away", {"B", "A"}),
                {"d", {2, -2}}},
       .model = "s ~ normal(0, 1) \n d ~ normal(s[home] - s[away], 1) \n lead = s[A] - s[B]"});
  EXPECT_NEAR(summary["mean"]["lead"].number(), 1.6, 1e-8);
}

TEST(Data, RowsAreLeftOutOnRequestAndOnlyForColumnsInUse) {
  const auto csv = std::make_shared<Source>(
      Source{"d.csv", "floor,ok,note\n1,yes,\n,no,a\n1,NA,b\n0,no,\n1,No,c\n1,yes,d\n"});
  Problem problem{.parameters = {"0 < p < 1"},
                  .file = DataFile(csv),
                  .model = "ok ~ bernoulli(p * floor(floor + 0.5))"};
  EXPECT_THAT(refusal(problem), HasSubstr("missing = \"drop\""));
  problem.drop_missing = true;
  const Comparison result = solve(problem, {Exact{}});
  EXPECT_NEAR(result.summary["mean"]["p"].number(), 3.0 / 5, five_digits);
  EXPECT_EQ(result.summary["rows_left_out"].number(), 2);
  EXPECT_THAT(result.notes, Contains(HasSubstr("2 rows")));
}

TEST(Model, ADerivedVectorIsReportedOrNamedInANote) {
  const Array x = Array::LinSpaced(30, 0, 1);
  const Model model = pose({.parameters = {"b", "z[30]"},
                            .data = {{"x", x}},
                            .model = "fit = b * x \n effect = b * x + z \n z ~ normal(fit, 1)"});
  EXPECT_EQ(model.derived.size(), 30);
  EXPECT_THAT(model.notes, Contains(HasSubstr("is not reported: fit.")));
}

TEST(Model, MistakesInTheNewerLanguageAreRefusedWithTheirCure) {
  const auto of = [](std::vector<Text> parameters, const char* model) {
    return refusal({.parameters = std::move(parameters),
                    .data = {{"y", {1, -2, 4}},
                             Observed::groups("g", {"Mech", "Civ", "Mech"}),
                             Observed::matrix("S", Matrix{{1, 2}, {2, 1}}),
                             Observed::matrix("A", Matrix{{2, 1}, {0, 2}})},
                    .model = model});
  };
  EXPECT_THAT(of({"0 < w[2] < 1", "m[2]"}, "y ~ mixture(w, normal(m, 1))"), HasSubstr("simplex"));
  EXPECT_THAT(of({"simplex w[2]", "m[4]"}, "y ~ mixture(w, normal(m, 1))"),
              HasSubstr("vector of 2"));
  EXPECT_THAT(of({"0 < p < 1"}, "y ~ mixture(p, poisson(1), normal(0, 1))"), HasSubstr("counts"));
  EXPECT_THAT(of({"m"}, "y ~ truncated(normal(m, 1), 0, inf)"), HasSubstr("in row 2"));
  EXPECT_THAT(of({"m"}, "y ~ truncated(normal(m, 1), 5, -5)"), HasSubstr("no room"));
  EXPECT_THAT(of({"m"}, "y ~ censored(normal(m, 1), y)"), HasSubstr("is -2 in row 2"));
  EXPECT_THAT(of({"t[2]"}, "t ~ multi_normal(0, S)"), HasSubstr("positive definite"));
  EXPECT_THAT(of({"t[2]"}, "t ~ multi_normal(0, A)"), HasSubstr("symmetric"));
  EXPECT_THAT(of({"t[3]"}, "t ~ multi_normal(0, S)"), HasSubstr("3 × 3"));
  EXPECT_THAT(of({"t[3]"}, "y ~ normal(S * t, 1)"), HasSubstr("2 columns"));
  EXPECT_THAT(of({"t[3] > 0"}, "t ~ dirichlet(1)"), HasSubstr("simplex"));
  EXPECT_THAT(of({"a[g]"}, "y ~ normal(a[Mehc], 1)"), HasSubstr("Did you mean \"Mech\""));
  EXPECT_THAT(of({"a < 2 * b", "b > a"}, "y ~ normal(a + b, 1)"), HasSubstr("depend on itself"));
  EXPECT_THAT(of({"ordered m"}, "y ~ normal(m, 1)"), HasSubstr("needs a length"));
  EXPECT_EQ(of({"ordered > 0", "simplex"}, "y ~ normal(simplex, ordered)"), "accepted");
}

}  // namespace
}  // namespace language_test
}  // namespace ritzkit::bayes
