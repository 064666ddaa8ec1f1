#include "bending.hpp"

#include <cmath>

namespace ritzkit::dirichlet::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::vector<Text> cantilever_root{"w(0) = 0", "w'(0) = 0"};
const std::vector<Text> pinned_ends{"w(0) = 0", "w(1) = 0"};

Problem beam(const Text& functional, std::vector<Text> conditions) {
  return {.domain = unit_interval, .functional = functional, .conditions = std::move(conditions)};
}

/// A derivative of the deflection at x.
double beam_jet(const Row& row, double x, int order = 0) {
  return potential(row).jet(Points::Constant(1, 1, x), order)(order);
}

// w = x²(6 − 4x + x²)/24, so F = −∫ w = −1/20.
const Problem loaded_cantilever{
    .domain = unit_interval, .conditions = cantilever_root, .equation = "w'''' = 1"};

TEST(Beam, OneHermiteElementHasTheTextbooksMatrixAndTheExactTip) {
  const Row row = last(loaded_cantilever, Fem{.cells = {1}});
  const Value& worked = row.details["worked"];
  EXPECT_THAT(texts(worked["matrix"][0]), ElementsAre("12", "-6"));
  EXPECT_THAT(texts(worked["matrix"][1]), ElementsAre("-6", "4"));
  EXPECT_THAT(texts(worked["rhs"]), ElementsAre("1/2", "-1/12"));
  EXPECT_THAT(texts(worked["coefficients"]), ElementsAre("1/8", "1/6"));
  EXPECT_EQ(row.unknowns, 4);
  EXPECT_NEAR(potential(row).matrices()->stiffness.coeff(0, 1), -6, 1e-12);
}

// On each cell w″ misses its part along P₂, whose square integrates to h⁵/720.
TEST(Beam, TheGapOfCubicsIsTheFourthPowerOfTheCell) {
  for (const Row& row : rows(loaded_cantilever, Fem{.cells = {1, 3, 8}}))
    EXPECT_NEAR(row.gap.value_or(0) / std::pow(*row.h, 4), 1.0 / 720, 1e-9);
}

TEST(Beam, ElementsOfDegreePConvergeAtOrderPLessOne) {
  const Problem problem = beam("integral(w''^2/2 - exp(3*x)*w)", cantilever_root);
  for (const int degree : {4, 5})
    EXPECT_NEAR(*last(problem, Fem{.degree = {degree}, .cells = {4, 8}}).rate, degree - 1, 0.06);
}

TEST(Beam, RefinementKeepsTheDigitsThatTheMatrixLoses) {
  const Row row = last(loaded_cantilever, Fem{.cells = {1000}});
  EXPECT_NEAR(beam_jet(row, 1), 1.0 / 8, 1e-11);
}

TEST(Beam, ThreePolynomialsGiveTheCantileversMomentAndShear) {
  for (const std::string basis : {"legendre", "monomial"}) {
    const std::vector<Row> ladder =
        rows(loaded_cantilever, Ritz{.degree = {0, 1, 2}, .basis = basis});
    expect_falls(ladder, -1.0 / 20);
    EXPECT_THAT(texts(ladder[0].details["worked"]["coefficients"]), ElementsAre("1/12"));
    EXPECT_NEAR(beam_jet(ladder[2], 0, 2), 0.5, 1e-13);
    EXPECT_NEAR(beam_jet(ladder[2], 0, 3), -1, 1e-13);
  }
}

TEST(Beam, LegendresBasisStaysWellConditioned) {
  const Row row = last(loaded_cantilever, Ritz{.degree = {100}});
  EXPECT_LT(row.details["condition"].number(), 1e4);
  EXPECT_NEAR(*row.functional, -1.0 / 20, 1e-14);
}

// Under a central load, term k of the sine series adds 2/(kπ)⁴ for odd k.
TEST(Beam, SinesGiveFouriersPartialSums) {
  const Problem problem = beam("integral(w''^2/2) - w(0.5)", pinned_ends);
  const std::vector<Row> ladder = rows(problem, Ritz{.terms = {1, 3}, .basis = "sine"});
  EXPECT_NEAR(beam_jet(ladder[1], 0.5), 2 / std::pow(pi, 4) * (1 + 1.0 / 81), 1e-14);
  for (const Row& row : ladder) EXPECT_NEAR(*row.gap, *row.functional + 1.0 / 96, 1e-13);
}

TEST(Beam, WavesAreCompleteForEveryPairOfEnds) {
  const std::vector<std::vector<Text>> ends{cantilever_root,
                                            {"w(0) = 0", "w'(0) = 0", "w(1) = 0", "w'(1) = 0"},
                                            {"w(0) = 0", "w(1) = 0", "w'(1) = 0"},
                                            {"w'(0) = 0", "w(1) = 0"}};
  for (const std::vector<Text>& conditions : ends) {
    const Problem problem = beam("integral(w''^2/2 - x*w)", conditions);
    const Row row = last(problem, Ritz{.terms = {20}, .basis = "sine"});
    EXPECT_LT(row.gap.value_or(1), 2e-3 * std::abs(*row.functional)) << conditions[1].value;
  }
}

// By the three-moment equation, two equal spans have the moment qL²/8 over the middle support.
TEST(Beam, AContinuousBeamHasClapeyronsMoment) {
  const Row row = trusted({.domain = Box{{{0, 2}}},
                           .conditions = {"w(0) = 0", "w(1) = 0", "w(2) = 0"},
                           .equation = "w'''' = 1"});
  EXPECT_NEAR(beam_jet(row, 1, 2), 1.0 / 8, 1e-4);
  EXPECT_NEAR(beam_jet(row, 0.5), 1.0 / 192, 1e-12);
}

// By the unit load method, the tip moves by ∫ (1 − x)²/EI.
TEST(Beam, ASteppedCantileverGetsANodeAtItsStep) {
  const Problem problem = beam("integral(if(x < 0.3, 5, 1) * w''^2/2) - w(1)", cantilever_root);
  const double outer = std::pow(0.7, 3) / 3;
  EXPECT_NEAR(beam_jet(last(problem, Fem{.cells = {2}}), 1), (1.0 / 3 - outer) / 5 + outer, 1e-13);
}

TEST(Beam, ASettlementAndASlopeAreMetByEveryMethod) {
  const Problem problem = beam("integral(w''^2)", {"w(0) = 0", "w'(0) = 1", "w(1) = 2"});
  for (const Method& method : {Method(Ritz{.degree = {1}}), Method(Fem{.cells = {3}})}) {
    const Row row = last(problem, method);  // w = x + x²(3 − x)/2
    EXPECT_NEAR(beam_jet(row, 0.5), 0.5 + 2.5 / 8, 1e-13);
    EXPECT_NEAR(*row.functional, 3, 1e-12);
  }
}

// The spring is in parallel with the cantilever's 3EI/L³, and the moment acts like a force of 3/2.
TEST(Beam, ASpringAndAMomentActAtTheTip) {
  const Problem problem = beam("integral(w''^2/2) + 7*w(1)^2/2 - w'(1)", cantilever_root);
  EXPECT_NEAR(beam_jet(last(problem, Fem{.cells = {5}}), 1), 1.5 / (3 + 7), 1e-13);
}

// A long beam sinks by Pβ/2k under the load, with 4β⁴ = k/EI.
TEST(Beam, AFoundationCarriesAFreeBeam) {
  const Problem problem = beam("integral(w''^2/2 + 4*100^4 * w^2/2) - w(0.5)", {"w''(0) = 0"});
  EXPECT_NEAR(beam_jet(trusted(problem), 0.5) * 8e6, 1, 1e-6);
}

// A soft piece of length δ adds δ(1 − x)²/EI to the tip's deflection, like a hinge with a spring.
TEST(Beam, ANarrowNotchIsNotMissed) {
  const Problem problem =
      beam("integral(if(abs(x - 0.6) < 5e-6, 1e-5, 1) * w''^2/2) - w(1)", cantilever_root);
  EXPECT_NEAR(beam_jet(trusted(problem), 1), 1.0 / 3 + 0.16 * (1 - 1e-5), 1e-7);
}

TEST(Beam, AFreeBeamHasTwoRigidModesAndThenThoseOfAClampedOne) {
  const Problem problem{.domain = unit_interval,
                        .functional = "integral(w''^2) / integral(w^2)",
                        .boundary = {{"rest", insulated}},
                        .modes = 3};
  const double first = std::pow(4.730040744862704, 4);  // cos β cosh β = 1
  for (const Method& method : {Method(Ritz{.degree = {16}}), Method(Fem{.cells = {200}})}) {
    const Vector found = potential(last(problem, method)).eigenvalues();
    EXPECT_NEAR(found[0], 0, 1e-8);
    EXPECT_NEAR(found[1], 0, 1e-8);
    EXPECT_NEAR(found[2], first, 1e-9 * first);
  }
}

TEST(Beam, BucklingLoadsFallTowardsEulers) {
  const Problem column = beam("integral(w''^2) / integral(w'^2)", cantilever_root);
  const std::vector<Row> ladder = rows(column, Ritz{.degree = {0, 1, 10}});
  expect_falls(ladder, pi * pi / 4);
  EXPECT_NEAR(*ladder[0].functional, 3, 1e-13);
  EXPECT_NEAR(*ladder[2].functional, pi * pi / 4, 1e-13);
  EXPECT_NEAR(*last(column, Fem{.cells = {4, 8}}).rate, 2, 0.02);
}

// With w = A sin πx and s = ∫ w′², F = (π² − P)s/2 + s²/8, so s = 2(P − π²).
TEST(Beam, PastItsBucklingLoadAHeldColumnLeavesTheStraightSaddle) {
  const Problem problem = beam("integral(w''^2/2 - 12*w'^2/2) + integral(w'^2)^2/8", pinned_ends);
  const double minimum = -std::pow(12 - pi * pi, 2) / 2;
  EXPECT_NEAR(*trusted(problem).functional, minimum, 1e-10);
  expect_falls(rows(problem, Fem{.cells = {2, 8}}), minimum);
}

TEST(Beam, PastItsBucklingLoadALinearColumnHasNoMinimum) {
  const Comparison found = solve(beam("integral(w''^2/2 - 12*w'^2/2 - w)", pinned_ends));
  EXPECT_TRUE(found.unanswered);
  EXPECT_THAT(found.series.at(0).failure, HasSubstr("buckling load"));
}

// Ever finer wrinkles with w″ = ±1 take F towards 0, which no deflection attains.
TEST(Beam, AMinimumThatWrinklesUndercutIsNotTrusted) {
  EXPECT_TRUE(solve(beam("integral((w''^2 - 1)^2 + w^2)", pinned_ends)).unanswered);
}

TEST(Beam, ATrialFormulaTakesTheGeneralPath) {
  const Ritz method{.trial = "a*x^2 + b*x^3", .start = {{"a", 1}, {"b", 0}}};
  const Row row = last(beam("integral(w''^2/2) - w(1)", cantilever_root), method);
  EXPECT_NEAR(*row.functional, -1.0 / 6, 1e-13);
  EXPECT_NEAR(beam_jet(row, 0, 2), 1, 1e-9);
}

TEST(Beam, WhatHasNoUniqueSolutionIsRefused) {
  EXPECT_THAT(bending_refusal(beam("integral(w''^2 - w)", {"w(0.3) = 0"})), HasSubstr("mechanism"));
  EXPECT_THAT(bending_refusal(beam("integral(w''^2 - w) + w(0)^2", {"w(0) = 0"})),
              HasSubstr("mechanism"));
  EXPECT_EQ(bending_refusal(beam("integral(w''^2 - w) + w'(0)^2", {"w(0) = 0"})), "accepted");
  EXPECT_THAT(bending_refusal(beam("integral((x - 0.5)*w''^2 - w)", pinned_ends)),
              HasSubstr("rigidity"));
  EXPECT_THAT(bending_refusal(beam("integral(w''^2) - w''(0.5)", pinned_ends)),
              HasSubstr("wrinkle"));
}

TEST(Beam, InadmissibleFunctionsAreRefused) {
  const auto refusal = [](const Formula& f) {
    return bending_refusal(loaded_cantilever, Ritz{.functions = {f}});
  };
  EXPECT_THAT(refusal("sin(x)"), HasSubstr("has the slope 1 at x = 0"));
  EXPECT_THAT(refusal("cos(x)"), HasSubstr("is 1 at x = 0"));
  EXPECT_THAT(refusal("max(0, x - 0.4)"), HasSubstr("has a kink at x = 0.4"));
  EXPECT_EQ(refusal("max(0, x - 0.4)^2"), "accepted");
}

TEST(Beam, AnExactSolutionIsCheckedBeforeItGivesGaps) {
  Problem problem = loaded_cantilever;
  problem.exact = "x^2 * (6 - 4*x + x^2) / 24";
  const Row row = last(problem, Fem{.cells = {2, 4}});
  EXPECT_EQ(row.gap_kind, GapKind::exact);
  EXPECT_NEAR(row.details["l2_rate"].number(), 4, 1e-6);
  problem.exact = "x^2 * (6 - 3*x + x^2) / 24";
  EXPECT_THAT(bending_refusal(problem), HasSubstr("exact solution"));
}

}  // namespace
}  // namespace ritzkit::dirichlet::testing
