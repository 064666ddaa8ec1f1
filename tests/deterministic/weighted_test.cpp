#include "equations.hpp"

#include <cmath>

namespace ritzkit::dirichlet::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr Weighting weightings[] = {Weighting::galerkin, Weighting::collocation,
                                    Weighting::least_squares, Weighting::subdomain};

std::vector<std::string> fractions(const Problem& problem, const WeightedResidual& method) {
  return texts(last(problem, method).details["worked"]["coefficients"]);
}

/// Each weighting of this degree has the value at the probe.
void expect_all_reach(const Problem& problem, int degree, double value, double tolerance) {
  for (const Weighting weighting : weightings) {
    EXPECT_NEAR(probe(last(problem, WeightedResidual{weighting, {.degree = {degree}}})), value,
                tolerance)
        << static_cast<int>(weighting);
  }
}

/// With no method named, Galerkin's answers, and is trusted.
void expect_answer(const Problem& problem, double value) {
  const Comparison found = solve(problem);
  EXPECT_TRUE(found.trustworthy()) << problem.equation->value;
  EXPECT_EQ(found.summary["method"].text(), "galerkin");
  EXPECT_NEAR(found.summary["probes"][0].number(), value, 1e-6) << problem.equation->value;
}

// With u = A x(1 − x) the residual is x + A(x − x² − 2).
TEST(Weighted, OneTermGivesTheFractionsOfTheHand) {
  const Problem problem = as_set("u'' + u + x = 0", fixed_ends);
  const char* const expected[] = {"5/18", "2/7", "55/202", "3/11"};
  for (int i = 0; i < 4; ++i)
    EXPECT_THAT(fractions(problem, {weightings[i], {.functions = {"x*(1 - x)"}}}),
                ElementsAre(expected[i]));
}

TEST(Weighted, GalerkinsEquationsAreRitzsWhereThoseExist) {
  const Problem problem = as_set("-((1 + x)*u')' + u = x", {"u(0) = 1", "u'(1) + 2*u(1) = 3"});
  const Ritz basis{.degree = {2}};
  const Row ritz = last(problem, basis), galerkin = last(problem, WeightedResidual{.basis = basis});
  EXPECT_EQ(texts(galerkin.details["worked"]["coefficients"]),
            texts(ritz.details["worked"]["coefficients"]));
  for (const Weighting weighting : {Weighting::collocation, Weighting::least_squares}) {
    const Row other =
        last(problem, WeightedResidual{weighting, {.degree = {1}}});  // As many powers.
    EXPECT_GT(*other.functional, *ritz.functional);
  }
}

// u = 2x − x²/2.
TEST(Weighted, ANaturalConditionThatTheFunctionsMissIsStillMet) {
  for (const Weighting weighting : weightings) {
    EXPECT_THAT(fractions(as_set("u'' = -1", {"u(0) = 0", "u'(1) = 1"}),
                          {weighting, {.functions = {"x", "x^2"}}}),
                ElementsAre("2", "-1/2"));
  }
}

TEST(Weighted, AllFourSolveNonlinearEquationsBeamsAndBoxes) {
  expect_all_reach(as_set("u'' = u*u'", {"u(0) = 0", "u(1) = -2*tanh(1)"}), 10, -2 * std::tanh(0.5),
                   1e-6);
  expect_all_reach(as_set("w'''' = 1", {"w(0) = 0", "w'(0) = 0", "w''(1) = 0", "w'''(1) = 0"}), 2,
                   17.0 / 384, 1e-13);
  const Problem keys{.domain = unit_square,
                     .source = 1,
                     .boundary = {{"xmin", {0}}, {"rest", insulated}},
                     .probes = {{0.5, 0.3}},
                     .reference = false};
  expect_all_reach(keys, 1, 0.375, 1e-12);
}

TEST(Weighted, ErrorsWithoutAnExactSolutionAreThoseWithIt) {
  Problem problem = as_set("u' = u", {"u(0) = 1"});
  problem.reference = true;
  const WeightedResidual method{Weighting::subdomain, {.degree = {0, 1, 3}}};
  const std::vector<Row> estimated = rows(problem, method);
  problem.exact = "exp(x)";
  for (std::size_t i = 0; const Row& row : rows(problem, method)) {
    EXPECT_FALSE(row.functional);
    ASSERT_TRUE(row.gap && estimated[i].gap);
    EXPECT_NEAR(*estimated[i++].gap / *row.gap, 1, 0.02);
  }
  // Of u = 1 + 2x: ∫ (2 − eˣ)² + (1 + 2x − eˣ)².
  const double e = std::numbers::e;
  EXPECT_NEAR(*estimated[0].gap, e * e - 6 * e + 28.0 / 3, 1e-4);
}

TEST(Weighted, AnEquationWithoutAMinimumIsAnsweredByGalerkin) {
  expect_answer(as_set("u'' + u = 0", {"u(0) = 0", "u'(0) = 1"}), std::sin(0.5));
  expect_answer(as_set("u'' + 20*u = 1", fixed_ends), (1 - 1 / std::cos(std::sqrt(5))) / 20);
  // (u + u²/2)′ k is constant.
  expect_answer(as_set("(if(x < 0.5, 1, 3)*(1 + u)*u')' = 0", {"u(0) = 0", "u(1) = 1"}),
                std::sqrt(3.25) - 1);
  Problem layer = as_set("-0.02*u'' + u' = 1", fixed_ends);
  layer.probes = {{0.98}};
  expect_answer(layer, 0.98 - std::exp(-1));
}

// u = eˣ
TEST(Weighted, NonlinearInitialValueProblemsAreFollowedFar) {
  expect_answer({.domain = Box{{{0, 10}}},
                 .conditions = {"y(0) = 0.1"},
                 .probes = {{5}},
                 .equation = "y' = 0.6*y*(1 - y/3)"},
                3 / (1 + 29 * std::exp(-3)));
  // A pendulum is back after its period 4K(sin ½θ₀). It is started from the right.
  const double period = 4 * std::comp_ellint_1(std::sin(0.75));
  expect_answer({.domain = Box{{{0, 20}}},
                 .conditions = {"y(20) = 1.5", "y'(20) = 0"},
                 .probes = {{20 - 2 * period}},
                 .equation = "y'' + sin(y) = 0"},
                1.5);
}

TEST(Weighted, ConvectionInThePlaneIsAnsweredOnABoxAndOffIt) {
  Problem problem = as_set("-laplacian(u) + u_x = 0", {}, unit_square);
  problem.boundary = {{"xmin", {1}}, {"xmax", {"e", true}}, {"rest", insulated}};
  expect_answer(problem, std::exp(0.5));
  problem.domain = Ellipse{{1, 1}};
  problem.boundary = {{"rest", {"exp(x)"}}};
  expect_answer(problem, std::exp(0.5));
}

TEST(Weighted, GalerkinsEigenvalueIsRayleighsQuotient) {
  Problem string = as_set("-u'' = lambda*u", fixed_ends);
  string.eigenvalue = "lambda";
  const Row row = last(string, WeightedResidual{.basis = {.functions = {"x*(1 - x)"}}});
  EXPECT_NEAR(row.details["eigenvalues"][0].number(), 10, 1e-12);
  EXPECT_THAT(refusal_of(string, {WeightedResidual{Weighting::collocation}}),
              HasSubstr("eigenvalues"));
}

TEST(Weighted, AnEquationWithoutASolutionIsNotAnswered) {
  EXPECT_TRUE(solve(as_set("u' = u^2", {"u(0) = 2"})).unanswered);  // It is infinite at x = 1/2.
}

TEST(Weighted, WhatWouldBeMissedIsRefused) {
  const Problem stepped = as_set("(if(x < 0.5, 1, 3)*u')' = 1", fixed_ends);
  EXPECT_THAT(refusal_of(stepped, {WeightedResidual{Weighting::collocation, {.degree = {4}}}}),
              HasSubstr("δ"));
  const Problem plain = as_set("u'' = 1", fixed_ends);
  EXPECT_THAT(refusal_of(plain, {WeightedResidual{.basis = {.functions = {"x"}}}}),
              HasSubstr("does not meet"));
  EXPECT_THAT(
      refusal_of(plain, {WeightedResidual{Weighting::collocation, {.degree = {1}}, {{0.5}}}}),
      HasSubstr("one point for each"));
}

}  // namespace
}  // namespace ritzkit::dirichlet::testing
