#include "equations.hpp"

#include <cmath>

namespace ritzkit::dirichlet::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

double at_x(const Formula& f, double x) { return *substitute(f, {{"x", x}}).constant(); }

double by_ritz(const Problem& problem, int degree = 16) {
  return probe(last(problem, Ritz{.degree = {degree}}));
}

TEST(Equation, EitherSignGivesTheKeysAndTheTextbooksFractions) {
  for (const char* text : {"u'' - u + x = 0", "-u'' + u = x"}) {
    const Problem problem = as_set(text, fixed_ends);
    EXPECT_FALSE(pose(problem).functional);
    const Row row = last(problem, Ritz{.functions = {"x*(1 - x)", "x^2*(1 - x)"}});
    EXPECT_THAT(texts(row.details["worked"]["coefficients"]), ElementsAre("69/473", "7/43"));
  }
}

// a₂u″ + a₁u′ has the conductivity exp ∫ a₁/a₂.
TEST(Equation, TheUsualIntegratingFactorsHaveAClosedForm) {
  const std::pair<const char*, const char*> table[] = {
      {"x^2*u'' + x*u' = 1", "x"},
      {"u'' + 2/x*u' = 1", "x^2"},
      {"u'' - 2*x*u' = 1", "exp(-x^2)"},
      {"(1 - x^2)*u'' - x*u' = 1", "sqrt(1 - x^2)"},
      {"x*u'' + (1 - x)*u' = 1", "x*exp(-x)"},
      {"u'' + cos(x)/sin(x)*u' = 1", "sin(x)"}};
  for (const auto& [text, k] : table) {
    const PosedProblem posed = pose(as_set(text, {"u(0.1) = 0", "u(0.9) = 0"}, Box{{{0.1, 0.9}}}));
    EXPECT_TRUE(posed.has_functional && posed.equation->closed_form) << text;
    EXPECT_NEAR(at_x(posed.conductivity / k, 0.2), at_x(posed.conductivity / k, 0.8), 1e-13)
        << text;
  }
}

// u = x².
TEST(Equation, AnyOtherIntegratingFactorIsASeries) {
  const Problem problem = as_set("u'' + (1/x + sin(x^2))*u' = 4 + 2*x*sin(x^2)", {"u(1) = 1"});
  EXPECT_FALSE(pose(problem).equation->closed_form);
  EXPECT_NEAR(by_ritz(problem), 0.25, 1e-10);
}

// With k = 1 and then 3, the flux is continuous in (k u′)′, and the slope in k u″.
TEST(Equation, AStepCountsWhereItStands) {
  const Ritz hat{.functions = {"min(x, 1 - x)"}};
  EXPECT_NEAR(probe(last(as_set("(if(x < 0.5, 1, 3)*u')' = 0", {"u(0) = 0", "u(1) = 1"}), hat)),
              0.75, 1e-13);
  EXPECT_NEAR(probe(last(as_set("if(x < 0.5, 1, 3)*u'' = 0", {"u(0) = 0", "u(1) = 1"}), hat)), 0.5,
              1e-13);
}

TEST(Equation, NonlinearTermsAndConditionsAreIntegrated) {
  EXPECT_NEAR(by_ritz(as_set("-u'' + u^3 = pi^2*sin(pi*x) + sin(pi*x)^3", fixed_ends)), 1, 1e-10);
  EXPECT_NEAR(by_ritz(as_set("T'' = 0", {"T(0) = 3", "-T'(1) = 2*T(1)^4"}), 1), 2, 1e-10);
  // An arc of radius 2.
  EXPECT_NEAR(by_ritz(as_set("(u'/sqrt(1 + u'^2))' = 1/2", fixed_ends)), std::sqrt(3.75) - 2, 1e-9);
}

// Each term is nothing, or not a number, for an unknown near 1.
TEST(Equation, TermsThatActOnlyAtLargeValuesAreKept) {
  const auto answer = [](const Problem& problem) {
    return solve(problem).summary["probes"][0].number();
  };
  EXPECT_NEAR(answer(as_set("u'' = max(0, u - 10)", {"u(0) = 20", "u(1) = 20"})),
              10 + 10 / std::cosh(0.5), 1e-8);
  EXPECT_NEAR(answer(as_set("T'' = 0", {"T(0) = 332", "-T'(1) = (T(1) - 300)^1.25/2"})), 324, 1e-8);
}

TEST(Equation, PartialEquationsReachTheKeysOrAFunctional) {
  const PosedProblem axial = pose(as_set("u_xx + u_x/x + u_yy = -4", {}, Box{{{1, 2}, {0, 1}}}));
  EXPECT_FALSE(axial.functional);
  EXPECT_DOUBLE_EQ(at_x(axial.source, 1.5), 6);
  const Problem skew = as_set(
      "2*u_xx + u_xy + u_yy = -4*y*(1 - y) + (1 - 2*x)*(1 - 2*y) - 2*x*(1 - x)", {}, unit_square);
  EXPECT_NEAR(by_ritz(skew, 1), 1.0 / 16, 1e-13);
  EXPECT_FALSE(pose(as_set("-laplacian(u) + u_x = 1", {}, unit_square)).has_functional);
}

// F = ∫ 2w″² + 5w(1)² − 6w(1) − 8w′(1), so F(A x²) = 13A² − 22A, which is least at A = 11/13.
TEST(Equation, TheNaturalDataOfABeamAreTermsOfItsFunctional) {
  const Problem beam =
      as_set("2*w'''' = 0", {"w(0) = 0", "w'(0) = 0", "2*w''(1) = 4", "(2*w'')'(1) = 5*w(1) - 3"});
  EXPECT_EQ(pose(beam).restraints.size(), 2U);
  const Row row = last(beam, WeightedResidual{.basis = {.functions = {"x^2"}}});
  EXPECT_NEAR(*row.functional, -121.0 / 13, 1e-12);
}

TEST(Equation, AnEigenvalueMayStandInTheEquationAndInACondition) {
  Problem bar = as_set("-u'' = lambda*u", {"u(0) = 0", "u'(1) = lambda*u(1)"});
  bar.eigenvalue = "lambda";
  const Row row = last(bar, Ritz{.degree = {0, 10}});
  EXPECT_NEAR(row.details["eigenvalues"][0].number(), std::pow(0.8603335890193797, 2),
              1e-11);  // k tan k = 1
  bar.equation = "-u'' = lambda^2*u";
  EXPECT_THAT(refusal_of(bar), HasSubstr("linearly"));
  bar.equation = "u'' = lambda*u";
  bar.conditions = fixed_ends;
  EXPECT_THAT(refusal_of(bar), HasSubstr("no lowest"));
}

TEST(Equation, TheConditionsAreCounted) {
  EXPECT_THAT(refusal_of(as_set("u'' = 1", {"u(0) = 0", "u(1) = 0", "u'(1) = 0"})),
              HasSubstr("too many"));
  EXPECT_THAT(refusal_of(as_set("u''' = 1", fixed_ends)), HasSubstr("too few"));
  EXPECT_THAT(refusal_of(as_set("u'''' = 1", {})), HasSubstr("too few"));
  const Problem half = as_set("u'' = 1", {"u(0) = 0"});
  EXPECT_THAT(pose(half).notes.at(0), HasSubstr("too few"));
  EXPECT_NEAR(by_ritz(half, 1), -0.375, 1e-14);
}

TEST(Equation, WhatItDoesNotDetermineIsRefused) {
  EXPECT_THAT(refusal_of(as_set("u_xx - u_yy = 1", {}, unit_square)), HasSubstr("not elliptic"));
  EXPECT_THAT(refusal_of(as_set("(x - 0.3)*u'' = 1", fixed_ends)), HasSubstr("changes its sign"));
  Problem plate = as_set("laplacian(laplacian(w)) = 1", {}, unit_square);
  plate.boundary = {{"xmin", {.clamped = true}}, {"rest", insulated}};
  EXPECT_THAT(refusal_of(plate), HasSubstr("Poisson's ratio"));
  EXPECT_THAT(refusal_of(as_set("u'' = u*u'", fixed_ends), {Ritz{}}),
              HasSubstr("not self-adjoint"));
}

TEST(Equation, TheNaturalConditionsOfATypedBeamAreChecked) {
  Problem beam{.domain = unit_interval,
               .functional = "integral((1 + x)*w''^2/2) - 3*w(1)",
               .conditions = {"w(0) = 0", "w'(0) = 0", "2*w'''(1) = -3"}};
  EXPECT_EQ(pose(beam).restraints.size(), 2U);
  beam.conditions.back() = "w'''(1) = 0";
  EXPECT_THAT(refusal_of(beam), HasSubstr("must follow from the functional"));
}

}  // namespace
}  // namespace ritzkit::dirichlet::testing
