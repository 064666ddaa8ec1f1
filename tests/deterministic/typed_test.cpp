#include <ritzkit/deterministic/plan.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>

#include "support.hpp"

#include <cmath>

namespace ritzkit::dirichlet::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Without the check by elements, so that these tests are of Ritz's method alone.
Problem typed(const Domain& domain, const Text& functional, std::vector<Text> conditions = {}) {
  return {.domain = domain,
          .functional = functional,
          .conditions = std::move(conditions),
          .reference = false};
}

std::string typed_refusal(const Problem& problem, const Method& method = Ritz{.degree = {1}}) {
  try {
    (void)solve(problem, {method});
  } catch (const InputError& error) {
    return error.message();
  }
  return "accepted";
}

void expect_true_gaps(const std::vector<Row>& ladder, double minimum) {
  for (const Row& row : ladder) {
    ASSERT_TRUE(row.gap) << row.unknowns << " unknowns";
    EXPECT_NEAR(*row.gap, *row.functional - minimum, 0.05 * *row.gap + 1e-12);
  }
}

// The fast path and the general one.

TEST(Typed, TheGeneralPathAgreesWithEachFastOne) {
  const Condition robin{.value = "1 + x", .natural = true, .transfer = 2};
  const std::vector<Problem> problems{
      {.domain = unit_interval,
       .conductivity = "1 + x",
       .source = "exp(x)",
       .loads = {{0.3, 1}},
       .boundary = {{"xmin", {1}}, {"xmax", robin}}},
      {.domain = unit_square,
       .reaction = 3,
       .source = "x*y",
       .boundary = {{"ymax", robin}, {"rest", {"x"}}}},
      {.domain = l_shape, .source = 1},
      {.domain = Annulus{1, 2}, .source = "x", .boundary = {{"inner", {1}}, {"outer", robin}}},
      {.domain = Ellipse{{1, 1, 2}}, .conductivity = "2 + z", .source = 1}};
  for (Problem problem : problems) {
    problem.reference = false;
    PosedProblem posed = pose(problem);
    const Row fast = compare(posed, {Ritz{.degree = {2}}}, {}).series.at(0).rows.at(0);
    posed.functional = as_functional(posed);
    const Row general = compare(posed, {Ritz{.degree = {2}}}, {}).series.at(0).rows.at(0);
    EXPECT_NEAR(*general.functional, *fast.functional, 1e-8 * std::abs(*fast.functional));
    EXPECT_NEAR(general.details["condition"].number() / fast.details["condition"].number(), 1,
                0.02);
  }
}

TEST(Typed, OnlyTheDirichletIntegralIsReduced) {
  const PosedProblem bar =
      pose(typed(unit_interval, "3*integral(u'^2/2 - u) + u(1)^2 - u(0.5) + 7", {"u(0) = 0"}));
  EXPECT_FALSE(bar.functional);
  EXPECT_TRUE(bar.conductivity.is(1.5) && bar.source.is(1.5) && bar.conditions[1].transfer.is(1));
  EXPECT_EQ(bar.loads.at(0).value, 0.5);
  EXPECT_EQ(bar.offset, 7);
  for (const char* text :
       {"integral(u_x^2 + 2*u_y^2)", "integral(u_x^2 + u_y^2 + u*u_x)",
        "integral(u_x^2 + u_y^2) + integral(u)^2", "integral(u_x^2 + u_y^2) * cos(integral(x))",
        "integral(u_x^2 + u_y^2 + u^4)"}) {
    EXPECT_TRUE(pose(typed(unit_square, text)).functional) << text;
  }
}

// Half the torsion functional, plus ∫ x² = 4/3.
TEST(Typed, AReducedFunctionalKeepsItsScaleAndItsConstantInBothBounds) {
  const Problem problem = typed(torsion.domain, "integral((u_x^2 + u_y^2)/2 - 2*u + x^2)");
  const Comparison found = solve(problem, {Ritz{.degree = {0, 8}}, Trefftz{.degree = {12}}});
  const double minimum = torsion_minimum / 2 + 4.0 / 3;
  expect_true_gaps(found["ritz"].rows, minimum);
  EXPECT_EQ(found["ritz"].rows[0].details["worked"]["functional"].text(), "2/9");  // −10/9 + 4/3
  EXPECT_LT(found.summary["interval"][0].number(), minimum);
  EXPECT_GT(found.summary["interval"][1].number(), minimum);
}

// Closed forms.

// With u = A x(1 − x), F = A²/3 + 12 (A/6 − 1)², which is least at A = 3.
TEST(Typed, AProductOfIntegralsIsWorkedInFractions) {
  const Row row =
      last(typed(unit_interval, "integral(u'^2) + 12*(integral(u) - 1)^2"), Ritz{.degree = {0}});
  EXPECT_THAT(texts(row.details["worked"]["matrix"][0]), ElementsAre("2/3"));
  EXPECT_THAT(texts(row.details["worked"]["coefficients"]), ElementsAre("3"));
  EXPECT_EQ(row.details["worked"]["functional"].text(), "6");
  EXPECT_NEAR(row.details["system"]["rhs"][0].number(), 2, 1e-13);
}

// y = cosh x has F* = ∫ cosh² x.
TEST(Typed, TheCatenoidHasTrueGapsOnEveryBasis) {
  Problem film =
      typed(Box{{{-0.5, 0.5}}}, "integral(y * sqrt(1 + y'^2))", {"y(-0.5) = y(0.5) = cosh(0.5)"});
  const double minimum = (1 + std::sinh(1)) / 2;
  for (const char* basis : {"legendre", "monomial", "sine"}) {
    const std::vector<Row> ladder = rows(film, Ritz{.degree = {0, 2}, .basis = basis});
    expect_falls(ladder, minimum);
    expect_true_gaps(ladder, minimum);
  }
  film.exact = "cosh(x)";
  expect_true_gaps(rows(film, Ritz{.degree = {0, 2}}), minimum);
  film.exact = "cosh(0.5) + x^2 - 1/4";
  EXPECT_THAT(typed_refusal(film), HasSubstr("does not satisfy the equation"));
}

// A cap of the sphere of radius 2, of height h = 2 − √3, has area 4πh and volume πh²(2 − h/3).
TEST(Typed, AFilmUnderPressureOverADiskIsASphericalCap) {
  Problem film = typed(Ellipse{{1, 1}}, "integral(sqrt(1 + u_x^2 + u_y^2) - u)");
  film.probes = {{0, 0}};
  const double h = 2 - std::sqrt(3), minimum = 4 * pi * h - pi * h * h * (2 - h / 3);
  const std::vector<Row> ladder = rows(film, Ritz{.degree = {0, 2, 10}});
  expect_true_gaps(ladder, minimum);
  EXPECT_NEAR(probe(ladder.back()), h, 1e-7);
}

// u is linear in x, and u′ + 8u⁴ = 0 at x = 1 gives u = 1/2 there.
TEST(Typed, ARadiatingSideMeetsItsNaturalCondition) {
  Problem wall = typed(unit_square, "integral((u_x^2 + u_y^2)/2) + integral(8*u^5/5, xmax)");
  wall.boundary = {{"xmin", {1}}, {"rest", insulated}};
  EXPECT_NEAR(*last(wall, Ritz{.degree = {1}}).functional, 1.0 / 8 + 1.0 / 20, 1e-14);
}

// |u′|³ = |x − ½|, so F* = −¾ ∫ |x − ½|^(4/3).
TEST(Typed, NewtonLeavesAStartWithoutCurvature) {
  const double minimum = -9.0 / 14 * std::pow(0.5, 7.0 / 3);
  const std::vector<Row> ladder =
      rows(typed(unit_interval, "integral(u'^4/4 - u)"), Ritz{.degree = {0, 32}});
  expect_falls(ladder, minimum);
  EXPECT_NEAR(*ladder.back().functional, minimum, 1e-4);
}

// From u = 0 the way down leads to the well at u > 0, but the one at u = −2 is deeper.
TEST(Typed, TheDeeperOfTwoWellsIsFound) {
  Problem problem = typed(unit_interval, "integral(u'^2 + 3*u^4 + 7*u^3 - 4.5*u^2 - 6*u)");
  problem.boundary = {{"rest", insulated}};
  problem.probes = {{0.5}};
  EXPECT_NEAR(probe(last(problem, Ritz{.degree = {2}})), -2, 1e-9);
}

// A source of total 1 at x = 0.37 is nearly a point load, on which A x(1 − x) gains 3 (x(1 − x))².
TEST(Typed, TheRuleSeesANarrowDatumInsideAnIntegrand) {
  const Problem problem =
      typed(unit_interval, "integral(u'^2 + u*u' - 2*u*exp(-((x - 0.37)/1e-5)^2)/(1e-5*sqrt(pi)))");
  EXPECT_NEAR(*last(problem, Ritz{.degree = {0}}).functional, -3 * std::pow(0.37 * 0.63, 2), 1e-9);
}

TEST(Typed, AFunctionalWithoutAMinimumSaysSo) {
  // Bratu's problem past its fold at 3.5138, and a film under more pressure than a half circle
  // bears.
  for (const char* text : {"integral(u'^2/2 - 3.52*exp(u))", "integral(sqrt(1 + u'^2) - 3*u)"}) {
    const Comparison found = solve(typed(unit_interval, text));
    EXPECT_TRUE(found.unanswered) << text;
    EXPECT_THAT(found.series.at(0).failure, HasSubstr("no minimum")) << text;
  }
  const Comparison below_fold = solve(typed(unit_interval, "integral(u'^2/2 - 3.5*exp(u))"));
  EXPECT_FALSE(below_fold.unanswered);
  EXPECT_THAT(below_fold.series.at(0).notes, ElementsAre(HasSubstr("local minimum")));
}

// Ever finer teeth of slope ±1 bring the first F towards 0. The second has Green's function of the
// plane for its solution, whose energy is infinite.
TEST(Typed, AMinimumThatOnlyTheBasesHaveGetsNoGaps) {
  for (const Problem& problem : {typed(unit_interval, "integral((u'^2 - 1)^2 + u^2)"),
                                 typed(unit_square, "integral(u_x^2 + u_y^2) - 2*u(0.2, 0.7)")}) {
    const Comparison found = solve(problem, {Ritz{.degree = {2, 6}}});
    for (const Row& row : found["ritz"].rows) EXPECT_FALSE(row.gap);
    EXPECT_THAT(found.notes, ::testing::Contains(HasSubstr("minimum")));
  }
}

// Trial formulas.

TEST(Typed, AGaussianBoundsHydrogensEnergy) {
  Problem atom = typed(Box{{{0, 30}}}, "integral((u'^2/2 - u^2/x) * x^2) / integral(u^2 * x^2)");
  atom.boundary = {{"rest", insulated}};
  atom.reference = true;
  const Row row = last(atom, Ritz{.trial = "exp(-a*x^2)", .start = {{"a", 1}}});
  EXPECT_NEAR(*row.functional, -4 / (3 * pi), 1e-12);
  EXPECT_NEAR(row.details["coefficients"][0].number(), 8 / (9 * pi), 1e-8);
  expect_true_gaps({row}, -0.5);
  EXPECT_NEAR(solve(atom).summary["eigenvalues"][0].number(), -0.5, 1e-9);
}

// A tent of half-width a has the energy 3/(2a²) + a²/20 in the harmonic oscillator.
TEST(Typed, TheKinksOfATrialFunctionMayMove) {
  const Problem oscillator =
      typed(Box{{{-10, 10}}}, "integral(u'^2/2 + x^2*u^2/2) / integral(u^2)");
  const Row row = last(oscillator, Ritz{.trial = "max(0, 1 - abs(x)/a)", .start = {{"a", 1}}});
  EXPECT_NEAR(*row.functional, std::sqrt(0.3), 1e-12);
  EXPECT_NEAR(row.details["coefficients"][0].number(), std::pow(30, 0.25), 1e-6);
}

TEST(Typed, ATrialFunctionThatLeavesTheBoundaryValuesBoundsNothing) {
  const Problem bar{.domain = unit_interval, .reaction = 1, .source = 1, .reference = false};
  const Row row = last(bar, Ritz{.trial = "a*x*(1 - x) + b", .start = {{"a", 1}, {"b", 0}}});
  EXPECT_FALSE(row.upper_bound);
  EXPECT_FALSE(row.gap);
}

// Conditions.

// −2y″ = 0 with these has y = 1 + x.
TEST(Typed, ConditionsAreSortedIntoEssentialAndNatural) {
  const Problem keys{.domain = unit_interval,
                     .conductivity = 2,
                     .conditions = {"y'(0) - 3*y(0) = -2", "2*y(1) = 4"},
                     .probes = {{0}}};
  EXPECT_NEAR(probe(last(keys, Ritz{.degree = {1}})), 1, 1e-13);

  const char* const spring = "integral(u'^2/2) + u(1)^2 - u(1)";
  const Row row =
      last(typed(unit_interval, spring, {"u(0) = 0", "u'(1) + 2*u(1) = 1"}), Ritz{.degree = {0}});
  EXPECT_NEAR(*row.functional, -1.0 / 6, 1e-14);
  EXPECT_THAT(typed_refusal(typed(unit_interval, spring, {"u(0) = 0", "u'(1) = 1"})),
              HasSubstr("must follow from the functional"));
}

TEST(Typed, MisstatedProblemsAreRefused) {
  const char* const bar = "integral(u'^2 + u^4)";
  EXPECT_THAT(typed_refusal(typed(unit_interval, bar, {"u(0.5) = 0"})), HasSubstr("the ends"));
  EXPECT_THAT(typed_refusal(typed(unit_interval, bar, {"u(0) = 2*u(1)"})), HasSubstr("periodic"));
  EXPECT_THAT(typed_refusal(typed(unit_interval, bar, {"u(0)^2 = 1"})), HasSubstr("linear"));
  EXPECT_THAT(typed_refusal(typed(unit_interval, bar, {"u(0) = 0", "u'(0) = 0"})),
              HasSubstr("already"));
  EXPECT_THAT(typed_refusal(typed(unit_interval, bar), Trefftz{}), HasSubstr("Dirichlet integral"));
  EXPECT_THAT(typed_refusal(typed(unit_interval, "integral(u'^2) + u(2)")), HasSubstr("outside"));
  EXPECT_THAT(typed_refusal(typed(unit_interval, "integral(u'^2, top)")), HasSubstr("no part"));
  EXPECT_THAT(typed_refusal(typed(unit_interval, "integral(-u'^2)")), HasSubstr("no minimum"));
  EXPECT_THAT(typed_refusal(typed(unit_interval, "integral(u'^4 + sqrt(x - 1)*u)")),
              HasSubstr("not a number"));
  Problem twice = typed(unit_interval, bar);
  twice.source = 1;
  EXPECT_THAT(typed_refusal(twice), HasSubstr("no place for source"));
}

}  // namespace
}  // namespace ritzkit::dirichlet::testing
