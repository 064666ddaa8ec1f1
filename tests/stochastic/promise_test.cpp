// Wrong answers that were once given with confidence, each beside its right value.

#include <ritzkit/common/study/run.hpp>
#include <ritzkit/stochastic/bayes.hpp>
#include <ritzkit/stochastic/density/pareto.hpp>
#include <ritzkit/stochastic/density/statistics.hpp>
#include <ritzkit/stochastic/model/energy.hpp>
#include <ritzkit/stochastic/study/side.hpp>

#include <boost/math/distributions/students_t.hpp>
#include <gmock/gmock.h>

namespace ritzkit::bayes {
namespace {

using std::numbers::pi;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

double mean_of(const Comparison& c, const char* name) { return c.summary["mean"][name].number(); }
double sd_of(const Comparison& c, const char* name) { return c.summary["sd"][name].number(); }
double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

/// By the default methods, which must vouch for it.
Comparison answer(const Problem& problem) {
  Comparison result = solve(problem);
  EXPECT_TRUE(std::get<bool>(result.summary["trustworthy"].data()));
  EXPECT_FALSE(result.unanswered);
  return result;
}

void expect_improper(const Problem& problem) {
  EXPECT_THAT([&] { return solve(problem); },
              testing::ThrowsMessage<InputError>(HasSubstr("improper")))
      << problem.model.value;
}

// With a integrated in closed form, and b and c on a grid. A false peak lies at c = −8.
TEST(Peaks, APowerLawHasItsMassAtTheBestFit) {
  const Comparison result =
      answer({.parameters = {"a", "b", "c"},
              .data = {{"x", {7, 8, 9, 10, 11, 12}},
                       {"y", {-34.264, -33.583, -32.929, -32.284, -31.639, -31.056}}},
              .model = R"(a ~ normal(-2000, 1000)
                         b ~ normal(50, 20)
                         c ~ normal(0.9, 0.3)
                         y ~ normal(a * (b + x)^(-1/c), 0.01))"});
  EXPECT_NEAR(mean_of(result, "c"), 0.9288, 0.003);
  EXPECT_NEAR(sd_of(result, "c"), 0.0590, 0.006);
  EXPECT_NEAR(mean_of(result, "b"), 45.369, 0.17);
}

// The data and certified values of MGH10 (Meyer's thermistor) and Misra1a (Misra's adsorption),
// from NIST's Statistical Reference Datasets.
TEST(Peaks, TheModeWithFlatPriorsIsNistsCertifiedFit) {
  const Comparison meyer = solve({.parameters = {"b[3]"},
                                  .data = {{"x", Array(Array::LinSpaced(16, 50, 125))},
                                           {"y",
                                            {34780, 28610, 23650, 19630, 16370, 13720, 11540, 9744,
                                             8261, 7030, 6005, 5147, 4427, 3820, 3307, 2872}}},
                                  .model = "y ~ normal(b[1] * exp(b[2] / (x + b[3])), 2.6)",
                                  .reference = false},
                                 {Delta{}});
  EXPECT_NEAR(mean_of(meyer, "b[1]"), 5.6096364710e-3, 1e-8);
  EXPECT_NEAR(mean_of(meyer, "b[2]"), 6181.3463463, 1e-2);

  const Comparison misra = solve({.parameters = {"a", "b"},
                                  .data = {{"x",
                                            {77.6, 114.9, 141.1, 190.8, 239.9, 289.0, 332.8, 378.4,
                                             434.8, 477.3, 536.8, 593.1, 689.1, 760.0}},
                                           {"y",
                                            {10.07, 14.73, 17.94, 23.93, 29.61, 35.18, 40.02, 44.82,
                                             50.76, 55.05, 61.01, 66.40, 75.47, 81.78}}},
                                  .model = "y ~ normal(a * (1 - exp(-b * x)), 0.1)"},
                                 {Delta{}});
  EXPECT_NEAR(misra["delta"].rows.at(0).details["mean"]["a"].number(), 238.94212918, 1e-5);
  EXPECT_EQ(misra.summary["method"].text(), "exact");
}

// By least squares. The plateau at large b is lower by e^−195604.
TEST(Peaks, APlateauFarBelowThePeakIsPassedOver) {
  const Comparison result =
      solve({.parameters = {"a", "b"},
             .data = {{"x", Array(Array::LinSpaced(8, 100, 800))},
                      {"y", {11.53, 22.83, 33.31, 43.44, 53.04, 62.13, 70.93, 79.12}}},
             .model = "y ~ normal(a * (1 - exp(-b * x)), 0.1)"},
            {Delta{}, Gaussian{}});
  EXPECT_NEAR(result["delta"].rows.at(0).details["mean"]["b"].number(), 4.8644e-4, 1e-7);
  EXPECT_NEAR(result["gaussian"].rows.at(0).details["mean"]["a"].number(), 245.6, 0.6);
}

// With the coefficients integrated in closed form, and σ on a grid. The peak at a = 170 has 5e-12
// of the mass.
TEST(Peaks, APriorAgainstTheDataMakesASecondPeakWithALargeScale) {
  const Comparison result = answer(
      {.parameters = {"a", "b1", "b2", "sigma > 0"},
       .data = {{"x1", {0.8,  1.8, 1.4, -0.2, 1.5,  -0.3, 0.5,  -0.9, 2.5,  -0.6,
                        -1.3, 0.9, 0.3, 0.1,  -0.5, -0.8, -0.8, 0.9,  -0.2, 0.6}},
                {"x2", {0.2, 0.7, -1.1, -0.8, 0.7, -0.5, -0.7, 0.5,  -0.2, -1.2,
                        0.5, 0,   0.1,  -1.5, 0.1, -0.5, -0.3, -0.4, 0.8,  1.7}},
                {"y", {169.3, 173.8, 173.4, 170.5, 173.1, 171,   172.7, 167.9, 176.8, 169.7,
                       166.8, 172.6, 169.9, 173.9, 169.9, 171.1, 168.7, 171.8, 169,   170.2}}},
       .model = R"(a ~ normal(0, 10)
                   b1 ~ normal(0, 10)
                   b2 ~ normal(0, 10)
                   sigma ~ half_cauchy(5)
                   y ~ normal(a + b1 * x1 + b2 * x2, sigma))"});
  EXPECT_NEAR(mean_of(result, "a"), 13.39, 0.5);
  EXPECT_NEAR(mean_of(result, "sigma"), 159.0, 1.5);
}

// Neither the sign of a width nor the order of the two bumps changes the density.
TEST(Peaks, AllEightImagesOfTwoBumpsAreSampled) {
  const Array x = Array::LinSpaced(42, 2, 248);
  const auto bump = [&](double at, double width) -> Array {
    return (-((x - at) / width).square()).exp();
  };
  const Array y = 99 * (-0.0105 * x).exp() + 100 * bump(67, 23) + 72 * bump(179, 18);
  const Comparison result =
      answer({.parameters = {"base", "rate", "h1", "c1", "w1", "h2", "c2", "w2"},
              .data = {{"x", x}, {"y", y}},
              .model = "y ~ normal(base * exp(-rate * x) + h1 * exp(-(x - c1)^2 / w1^2) + h2 * "
                       "exp(-(x - c2)^2 / w2^2), 2.5)"});
  EXPECT_NEAR(mean_of(result, "w1"), 0, 0.05 * 20.7);
  EXPECT_NEAR(mean_of(result, "c1"), (67 + 179) / 2.0, 0.05 * 56);
}

// The data have no noise, so the peak is at their period, among some 400 others.
TEST(Peaks, APeriodIsFoundAmongHundredsOfCycles) {
  const Array t = 250 * (1 + Array::LinSpaced(40, 1, 40).square().sin());
  const Comparison result =
      answer({.parameters = {"a", "b", "period"},
              .data = {{"t", t}, {"y", Array(2 * (2 * pi * t / 3.7 + 1).sin())}},
              .model = R"(a ~ normal(0, 5)
                                                b ~ normal(0, 5)
                                                period ~ uniform(1, 100)
                                                y ~ normal(a * sin(2 * pi * t / period) + b * cos(2 * pi * t / period), 0.5))"});
  EXPECT_NEAR(mean_of(result, "period"), 3.7, 0.05 * sd_of(result, "period"));
  EXPECT_LT(sd_of(result, "period"), 0.01);
}

// At whole times the frequencies k ± 1/7 fit alike, and in the period P each has the width P².
TEST(Peaks, EveryAliasOfAPeriodHasItsShare) {
  const Array t = Array::LinSpaced(30, 0, 29);
  const Comparison result = answer({.parameters = {"a", "period"},
                                    .data = {{"t", t}, {"y", Array(2 * (2 * pi * t / 7).cos())}},
                                    .model = R"(a ~ normal(0, 5)
                                                period ~ uniform(0, 20)
                                                y ~ normal(a * cos(2 * pi * t / period), 0.5))"});
  double mass = 0, sum = 0;
  for (int k = -10000; k <= 10000; ++k) {
    const double period = 1 / std::abs(k + 1.0 / 7);
    mass += period * period;
    sum += period * period * period;
  }
  EXPECT_NEAR(mean_of(result, "period"), sum / mass, 0.035 * 1.5);
}

// E y = E x / 2, and E y² = E x² / 3.
TEST(Walls, ABoundMayBeAnotherParameter) {
  const Comparison result =
      answer({.parameters = {"x", "y"}, .model = "x ~ uniform(0, 1) \n y ~ uniform(0, x)"});
  EXPECT_NEAR(mean_of(result, "x"), 0.5, 2e-3);
  EXPECT_NEAR(mean_of(result, "y"), 0.25, 2e-3);
  EXPECT_NEAR(sd_of(result, "y"), std::sqrt(1.0 / 9 - 1.0 / 16), 2e-3);
}

// The greater of two standard normals has the mean 1/√π, and the greatest of four 1.0294.
TEST(Walls, OrderedParametersAreOrderStatistics) {
  for (const char* energy : {"-log(z[1] < z[2])", "if(z[1] < z[2], 0, 1e10)"}) {
    const Comparison pair =
        answer({.parameters = {"z[2]"}, .model = "z ~ normal(0, 1)", .energy = energy});
    EXPECT_NEAR(mean_of(pair, "z[2]"), 1 / std::sqrt(pi), 0.01) << energy;
  }
  const Comparison four = answer({.parameters = {"z[4]"},
                                  .model = "z ~ normal(0, 1)",
                                  .energy = "-log(z[1] < z[2] and z[2] < z[3] and z[3] < z[4])"});
  EXPECT_NEAR(mean_of(four, "z[4]"), 1.0294, 0.05 * 0.70);
}

// By a grid.
TEST(Censoring, AReadingFarInTheTailPullsTheMean) {
  const Comparison result =
      answer({.parameters = {"mu"},
              .data = {{"y", {0.3, -0.8, 1.1, 0.2, -0.5, 0.6, -1.2, 0.4, 0.0, -0.1}}},
              .model = "mu ~ normal(0, 10) \n y ~ normal(mu, 1)",
              .energy = "-log(0.5 * (1 - erf((10 - mu) / sqrt(2))))"});
  EXPECT_NEAR(mean_of(result, "mu"), 0.91805, 1e-4);
  EXPECT_NEAR(sd_of(result, "mu"), 0.30153, 1e-4);
}

// Long doubles hold erfc as far out as this.
TEST(Censoring, NoWayToWriteATailRoundsItToZero) {
  for (const char* text :
       {"-log(1 - erf(x))", "-log(1 + erf(-x))", "-log(2 - 2 * (1 + erf(x)) / 2)",
        "-log(erf(x + 50) - erf(x))", "-log(erf(-x) - erf(-x - 50))"}) {
    const Energy energy(pose({.parameters = {"x"}, .energy = text}));
    for (const long double x : {-1.0L, 0.5L, 7.0L, 24.0L, 26.0L, 90.0L}) {
      const Jet jet = energy.gradient(Points::Constant(1, 1, static_cast<double>(x)));
      const auto value = static_cast<double>(-std::log(std::erfc(x)));
      const auto slope = static_cast<double>(2 * std::exp(-x * x) / std::erfc(x)) / std::sqrt(pi);
      EXPECT_NEAR(jet.value(0), value, 1e-12 * (1 + value)) << text << " at " << x;
      EXPECT_NEAR(jet.gradient(0, 0), slope, 1e-9 * (1 + slope)) << text << " at " << x;
    }
  }
}

// With flat priors the slope is Student's t with n − 3 degrees of freedom about least squares.
TEST(Probabilities, OfANarrowIntervalAreStudents) {
  const Array x = Array::LinSpaced(10, 1, 10),
              y{{1.1, 2.8, 0.4, 3.7, 1.2, 2.3, 3.4, 0.9, 2.1, 2.9}};
  const Comparison result = answer({.parameters = {"a", "b", "sigma > 0"},
                                    .data = {{"x", x}, {"y", y}},
                                    .model = R"(y ~ normal(a + b * x, sigma)
                                                narrow = abs(b) < 0.01
                                                wider = -0.05 < b and b < 0.05)"});
  const Array dx = x - x.mean();
  const double slope = (dx * y).sum() / dx.square().sum();
  const double scale =
      std::sqrt((y - y.mean() - slope * dx).square().sum() / 7 / dx.square().sum());
  const auto within = [&](double c) {
    const boost::math::students_t t(7);
    return cdf(t, (c - slope) / scale) - cdf(t, (-c - slope) / scale);
  };
  EXPECT_NEAR(mean_of(result, "narrow"), within(0.01), 2e-4);
  EXPECT_NEAR(mean_of(result, "wider"), within(0.05), 2e-4);
}

TEST(Probabilities, OfSlabsTailsAndDiscsOfAStandardNormal) {
  const Comparison result = solve({.parameters = {"a", "b"}, .model = R"(a ~ normal(0, 1)
                                               b ~ normal(0, 1)
                                               slab = (a - 1)^2 < 1e-6
                                               tails = not (abs(a + b) < 7)
                                               disc = a^2 + b^2 < 0.01)"},
                                  {Exact{}});
  EXPECT_NEAR(mean_of(result, "slab") / (normal_cdf(1.001) - normal_cdf(0.999)), 1, 0.01);
  EXPECT_NEAR(mean_of(result, "tails") / std::erfc(3.5), 1, 0.01);
  EXPECT_NEAR(mean_of(result, "disc"), -std::expm1(-0.005), 5e-4);
}

// Three coefficients and σ with flat priors leave n − 4 degrees of freedom.
TEST(Moments, OfStudentsTExistBelowItsDegreesOfFreedom) {
  const Array x = Array::LinSpaced(7, 1, 7), y{{1.1, 3.8, 9.4, 15.7, 25.2, 36.3, 48.6}};
  for (const int freedom : {1, 2, 3}) {
    const Comparison result =
        solve({.parameters = {"a", "b", "c", "sigma > 0"},
               .data = {{"x", Array(x.head(4 + freedom))}, {"y", Array(y.head(4 + freedom))}},
               .model = "y ~ normal(a + b * x + c * x^2, sigma)"},
              {Mcmc{.draws = 800}});
    const auto lacks = [&](const char* moment) {
      return testing::Value(result.notes,
                            Contains(HasSubstr(moment + std::string(" of a does not exist"))));
    };
    EXPECT_EQ(lacks("mean"), freedom == 1);
    EXPECT_EQ(lacks("deviation"), freedom == 2);
    EXPECT_TRUE(freedom == 3 || !result.summary["sd"]["a"].defined());
  }
}

// exp(3c) has the mean e^4.5 and the sd 8103, which a few thousand points cannot give.
TEST(Moments, OneThatIsHardToComputeIsNotSaidNotToExist) {
  const Comparison result =
      answer({.parameters = {"z[4]"},
              .model = "z ~ normal(0, 1) \n ratio = z[1] / (2 + z[2]) \n big = exp(3 * z[3])"});
  EXPECT_FALSE(result.summary["mean"]["ratio"].defined());
  EXPECT_THAT(result.notes, Contains(HasSubstr("mean of ratio does not exist")));
  EXPECT_FALSE(result.summary["sd"]["big"].defined());
  EXPECT_THAT(result.notes, Not(Contains(HasSubstr("big does not exist"))));
}

// As τ → 0 the likelihood stays positive, and neither 1/τ nor a flat ln τ has an integral there.
TEST(Existence, AHierarchyWithAFlatLogarithmOfItsScaleIsImproper) {
  for (const double spread : {0.3, 1.0, 3.0}) {
    const Observed y("y", Array(spread * Array{{2.8, 0.8, -3, 1.5, -2.2, 4}}));
    expect_improper({.parameters = {"mu", "tau > 0", "theta[6]"},
                     .data = {y},
                     .model = "theta ~ normal(mu, tau) \n y ~ normal(theta, 1)",
                     .energy = "log(tau)"});
    expect_improper({.parameters = {"mu", "log_tau", "theta[6]"},
                     .data = {y},
                     .model = "theta ~ normal(mu, exp(log_tau)) \n y ~ normal(theta, 1)"});
  }
}

TEST(Existence, SeparatedDataAFreeAngleAndEqualReadingsAreImproper) {
  expect_improper({.parameters = {"a", "b", "c", "d"},
                   .data = {{"x", {1, -1, 2, 0.5, -2, 1.5, 0, -0.5, 1, -1.5}},
                            {"first", {1, 1, 0, 0, 0, 0, 0, 0, 0, 0}},
                            {"y", {1, 1, 0, 1, 0, 1, 0, 1, 0, 0}}},
                   .model = "y ~ bernoulli_logit(a + b * x + c * x^2 + d * first)"});
  expect_improper({.parameters = {"a", "b", "c", "d"},
                   .data = {{"x", {1, -1, 2, 0.5, -2, 1.5, 0, -0.5, 1, -1.5}},
                            {"other", {0, 0, 1, 1, 1, 1, 1, 1, 1, 1}},
                            {"y", {1, 1, 0, 1, 0, 1, 0, 1, 0, 0}}},
                   .model = "y ~ bernoulli_logit(a + b * x + c * x^2 + d * other)"});
  expect_improper({.parameters = {"phase"}, .model = "0.9 ~ normal(sin(phase), 0.1)"});
  expect_improper({.parameters = {"m", "s > 0"},
                   .data = {{"y", {2, 2, 2}}},
                   .model = "m ~ normal(0, 10) \n s ~ half_normal(1) \n y ~ normal(m, s)"});
}

// With equal noise and a flat μ, p(τ) ∝ (1 + τ²)^(−5/2) exp(−S / 2(1 + τ²)), where S = Σ(y − ȳ)².
TEST(Existence, AHierarchyWithAFlatScaleIsProperAndItsFunnelIsSampled) {
  const Array y{{1.4, 0.4, -1.5, 0.7, -1.1, 2}};
  const Comparison result = answer({.parameters = {"mu", "tau > 0", "theta[6]"},
                                    .data = {{"y", y}},
                                    .model = "theta ~ normal(mu, tau) \n y ~ normal(theta, 1)"});
  const Array tau = Array::LinSpaced(20000, 0.005, 199.995), variance = 1 + tau.square();
  const Array p = variance.pow(-2.5) * (-(y - y.mean()).square().sum() / (2 * variance)).exp();
  EXPECT_NEAR(mean_of(result, "tau"), (p * tau).sum() / p.sum(), 0.05);
}

// Along the hyperbola a b = 5 the ridge grows ever thinner. By symmetry the two spreads are equal.
TEST(Ridges, ALatticeThatLosesAThinOneIsNotTheAnswer) {
  const Comparison result =
      answer({.parameters = {"a", "b"},
              .model = "a ~ normal(0, 10) \n b ~ normal(0, 10) \n 5 ~ normal(a * b, 0.1)"});
  EXPECT_NEAR(sd_of(result, "a") / sd_of(result, "b"), 1, 0.04);
}

TEST(Gaps, EveryRowImpliesTheSameEvidence) {
  const Array row = Array::LinSpaced(300, 1, 300), x = 2 + row.sin(), z = 3 + (2 * row).cos();
  const Array y = (row.square().sin() < 0.4 * x - 0.2 * z).cast<double>();
  const Comparison result = solve({.parameters = {"a", "b", "c", "d"},
                                   .data = {{"x", x}, {"z", z}, {"y", y}},
                                   .model = "y ~ bernoulli_logit(a + b * x + c * z + d * x * z)"},
                                  {Diagonal{}, Gaussian{}});
  const Row &diagonal = result["diagonal"].rows.at(0), &full = result["gaussian"].rows.at(0);
  EXPECT_GT(diagonal.gap.value(), 3);
  EXPECT_NEAR(*diagonal.functional - diagonal.gap.value(), *full.functional - full.gap.value(),
              0.02);
}

TEST(Khat, IsInfiniteWhenAFewWeightsHaveEverything) {
  Array weights = Array::Zero(1024);
  weights.head(3) << 1, 0.5, 1e-9;
  EXPECT_EQ(pareto_shape(weights), infinity);
  const Comparison result = solve(
      {.parameters = {"z[30]"}, .energy = "sum(0.5 * z^2 + 2000 * z^4 + 50 * z^3)"}, {Laplace{}});
  EXPECT_GT(result["laplace"].rows.at(0).details["khat"].number(), 0.7);
}

// The likelihood at τ = 0 is e⁻¹⁰ of its peak, and the prior has a thousand times the mass there,
// nearly all at scales too small for the arithmetic.
TEST(Promise, ARunThatFindsNoTrustworthyAnswerFails) {
  const Problem problem{.parameters = {"mu", "tau > 0", "theta[3]"},
                        .data = {{"y", {3, 5, 7}}},
                        .model = R"(mu ~ normal(0, 5)
                                    tau ~ gamma(0.001, 0.001)
                                    theta ~ normal(mu, tau)
                                    y ~ binomial_logit(10, theta))"};
  const Results results = ritzkit::Run({}, {side(problem)}, {.figures = false}).solve();
  EXPECT_FALSE(std::get<bool>(results.sections[0].summary["trustworthy"].data()));
  EXPECT_TRUE(results.sections[0].unanswered);
  EXPECT_FALSE(succeeded(results));
  EXPECT_THAT(results.notes,
              AllOf(Not(Contains(HasSubstr("Add mcmc"))), Not(Contains(HasSubstr("se mcmc")))));
}

}  // namespace
}  // namespace ritzkit::bayes
