#include <ritzkit/stochastic/density/pareto.hpp>
#include <ritzkit/stochastic/density/statistics.hpp>
#include <ritzkit/stochastic/families/assess.hpp>
#include <ritzkit/stochastic/reference/chains.hpp>

#include "stochastic/support.hpp"

#include <random>

namespace ritzkit::bayes {
namespace {

using testing::Contains;
using testing::HasSubstr;

TEST(Exact, FindsANarrowPeakFarAway) {
  const Comparison result =
      solve({.parameters = {"x"},
             .energy = "-log(0.7 * normal_pdf(x, 0, 1) + 0.3 * normal_pdf(x, 200, 0.1))"},
            {Exact{}, Mcmc{}});
  EXPECT_NEAR(*last(result, "exact").functional, 0, 1e-10);
  EXPECT_NEAR(mean(last(result, "exact"), "x"), 60, 1e-7);
  EXPECT_NEAR(mean(last(result, "mcmc"), "x"), 60, 0.05 * sd(last(result, "exact"), "x"));
}

TEST(Exact, GivesQuantilesButNoMomentThatDoesNotExist) {
  const Comparison cauchy =
      solve({.parameters = {"x"}, .model = "x ~ cauchy(0, 1)"}, {Exact{}, Mcmc{.draws = 800}});
  EXPECT_FALSE(cauchy["mcmc"].rows.at(0).details["mean"]["x"].defined());
  EXPECT_NEAR(*last(cauchy, "exact").functional, 0, 1e-10);
  EXPECT_FALSE(cauchy.summary["mean"]["x"].defined());
  EXPECT_NEAR(cauchy.summary["quantiles"]["x"][2].number(), std::tan(0.45 * pi), 1e-4);

  const Comparison student =
      solve({.parameters = {"x"}, .model = "x ~ student_t(2, 1, 1)"}, {Exact{}});
  EXPECT_NEAR(student.summary["mean"]["x"].number(), 1, 1e-6);
  EXPECT_FALSE(student.summary["sd"]["x"].defined());
  EXPECT_FALSE(solve(bioassay(), {Exact{}}).summary["mean"]["ld50"].defined());
}

TEST(Exact, IntegratesQuantitiesThatJump) {
  const Comparison result =
      solve({.parameters = {"z[2]"},
             .model = "z ~ normal(0, 1) \n above = z[2] > 1 \n both = z[1] > 0 and z[2] > 0"},
            {Exact{}});
  EXPECT_NEAR(mean(last(result, "exact"), "above"), std::erfc(std::sqrt(0.5)) / 2, 1e-5);
  EXPECT_NEAR(mean(last(result, "exact"), "both"), 0.25, 3e-3);
}

TEST(Mcmc, AgreesWithQuadratureAndRepeatsWithItsSeed) {
  const Comparison result = solve(bioassay(), {Mcmc{}});
  const Row &chain = last(result, "mcmc"), &exact = last(result, "exact");
  for (const char* name : {"a", "b"}) {
    EXPECT_NEAR(mean(chain, name), mean(exact, name), 0.05 * sd(exact, name));
    EXPECT_NEAR(sd(chain, name), sd(exact, name), 0.05 * sd(exact, name));
  }
  const auto first_draw = [](std::uint64_t seed) {
    return draws(solve(bioassay(), {Mcmc{200, seed}})["mcmc"].rows[0])(0, 0);
  };
  EXPECT_EQ(first_draw(1), first_draw(1));
  EXPECT_NE(first_draw(1), first_draw(2));
}

// A rejected step repeats a draw, as often in the half that was run backwards as in the other.
TEST(Mcmc, BothHalvesOfAChainAreChains) {
  const Points all = draws(solve(bioassay(), {Mcmc{16000}})["mcmc"].rows[0]);
  const Array repeats = (all.col(0).head(15992) == all.col(0).tail(15992)).cast<double>();
  EXPECT_GT(repeats.head(7996).mean(), 0.02);
  EXPECT_NEAR(repeats.head(7996).mean(), repeats.tail(7996).mean(), 0.03);
}

// x ← ρ x + noise has n (1 − ρ)/(1 + ρ) effective draws.
TEST(Mcmc, DiagnosticsSeeAutocorrelationAndDisagreement) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  Points chains = Points::Zero(20000, 4);
  for (Index i = 1; i < chains.rows(); ++i) {
    for (Index c = 0; c < 4; ++c) chains(i, c) = 0.6 * chains(i - 1, c) + normal(random);
  }
  EXPECT_NEAR(mixing(chains).ess, 20000, 2000);
  EXPECT_LT(mixing(chains).rhat, 1.01);
  chains.col(0) += 2;
  EXPECT_GT(mixing(chains).rhat, 1.1);
}

TEST(Checks, KhatRecoversTheShapeOfAParetoTail) {
  const Array uniform = Array::LinSpaced(100000, 0.5, 99999.5) / 100000;
  for (const double k : {0.3, 0.9}) EXPECT_NEAR(pareto_shape(uniform.pow(-k)), k, 0.02);
}

TEST(Checks, TheSummarySaysWhenNoMethodIsTrustworthy) {
  Problem problem = bioassay();
  problem.reference = false;
  EXPECT_THAT(solve(problem, {Diagonal{}}).notes,
              Contains(HasSubstr("No method that ran is trustworthy")));
  EXPECT_EQ(solve(problem, {Diagonal{}, Ritz{}}).summary["method"].text(), "ritz");
}

// A normalised prior with no data has −ln Z = 0, and F = KL − ln Z cannot lie below that.
TEST(Checks, AnFBelowMinusLnZIsNoBoundAndHasNoGap) {
  const Posterior posterior(
      std::make_shared<Model>(pose({.parameters = {"a"}, .model = "a ~ normal(0, 1)"})), {});
  Row above{.functional = 1e-3, .upper_bound = true},
      below{.functional = -1e-3, .upper_bound = true};
  set_gap_from_evidence(posterior, 0, above);
  set_gap_from_evidence(posterior, 0, below);
  EXPECT_TRUE(above.upper_bound);
  EXPECT_NEAR(above.gap.value(), 1e-3, 1e-14);
  EXPECT_FALSE(below.upper_bound);
  EXPECT_FALSE(below.gap);
}

// y = z + noise has the marginal N(0, 2), and each z the posterior N(y/2, ½).
TEST(Reference, AQuadraticEnergyHasItsGapInAnyDimension) {
  const Row row = last(solve({.parameters = {"z[6]"},
                              .data = {{"y", {1, 2, 0, -1, 3, 1}}},
                              .model = "z ~ normal(0, 1) \n y ~ normal(z, 1)"},
                             {Diagonal{.label = "product"}}),
                       "product");
  EXPECT_NEAR(*row.functional, 3 * std::log(4 * pi) + 4, 1e-7);
  EXPECT_EQ(row.gap_kind, GapKind::exact);
  EXPECT_LT(*row.gap, 1e-7);
}

// A lattice must find what the closed form says: a term that is not quadratic, but zero, forces
// one.
TEST(Reference, QuadratureAgreesWithTheClosedForm) {
  for (const char* energy :
       {"(a - 1)^2 + a*b + b^2", "(a - 1)^2 + a*b + b^2 + (sin(a) - sin(a))"}) {
    const Row row = last(solve({.parameters = {"a", "b"}, .energy = energy}, {Exact{}}), "exact");
    EXPECT_NEAR(*row.functional, -1.0 / 3 - std::log(2 * pi / std::sqrt(3)), 1e-10) << energy;
    EXPECT_NEAR(mean(row, "b"), -2.0 / 3, 1e-9) << energy;
    EXPECT_EQ(row.details["points"].defined(), std::string(energy).ends_with(')'));
  }
}

}  // namespace
}  // namespace ritzkit::bayes
