// Ordinary problems on which a method that judges itself by its own samples goes wrong.

#include "support.hpp"

namespace ritzkit::dirichlet {
namespace {

const Ellipse unit_disk{{1, 1}};
const Condition no_flux{.natural = true};

/// With no method named, the answer has these F and value at the first probe.
void expect_answer(const Problem& problem, double minimum, double known_to, double at_probe) {
  const Comparison found = solve(problem);
  EXPECT_TRUE(trustworthy(found));
  EXPECT_FALSE(found.unanswered);
  expect_honest(found, minimum, known_to);
  EXPECT_NEAR(found.summary["functional"].number(), minimum,
              found.summary["functional_error"].number() + known_to);
  EXPECT_NEAR(found.summary["functional"].number(), minimum, 1e-3 * std::abs(minimum));
  EXPECT_NEAR(found.summary["probes"][0].number(), at_probe, 1e-3 * std::abs(at_probe));
}

// By the sine series.
TEST(Trust, ANarrowSourceIsFound) {
  expect_answer({.domain = square,
                 .source = "exp(-((x - 0.5)^2 + (y - 0.5)^2) / 0.001^2) / (pi * 0.001^2)",
                 .probes = {{0.5, 0.5}}},
                -0.9919, 1e-4, 1.047);
}

// The same, 10 times as wide, as a function that can only be sampled. F* rises by (ln 10)/2π.
TEST(Trust, ANarrowSourceInALambdaIsFound) {
  const auto bump = [](double x, double y) {
    return std::exp(-(std::pow(x - 0.5, 2) + std::pow(y - 0.5, 2)) / 1e-4) / (pi * 1e-4);
  };
  const double wider = std::log(10) / (2 * pi);
  expect_answer({.domain = square, .source = bump, .probes = {{0.5, 0.5}}}, -0.9919 + wider, 1e-4,
                1.047 - wider);
}

// By the image charge.
TEST(Trust, AThinWireIsFound) {
  expect_answer({.domain = unit_disk,
                 .source = "if((x - 0.3)^2 + (y - 0.2)^2 < 0.01^2, 1 / (pi * 0.01^2), 0)",
                 .probes = {{-0.5, 0}}},
                -(std::log(87) + 0.25) / (2 * pi), 1e-12, 0.0535333);
}

TEST(Trust, AnInsulatingRingIsFollowedByTheMesh) {
  expect_answer({.domain = unit_disk,
                 .conductivity = "if(0.6 < sqrt(x^2 + y^2) < 0.65, 0.01, 1)",
                 .source = 1,
                 .probes = {{0, 0}}},
                -pi / 8 * (1 + 99 * (std::pow(0.65, 4) - std::pow(0.6, 4))), 1e-12, 1.796875);
}

// Resistances in series: 1 − 2e-4 and 2.
TEST(Trust, AThinLayerInSpaceCostsNoRefinement) {
  expect_answer({.domain = cube,
                 .conductivity = "if(abs(x - 0.37) < 1e-4, 1e-4, 1)",
                 .boundary = {{"xmin", {0}}, {"xmax", {1}}, {"rest", no_flux}},
                 .probes = {{0.2, 0.5, 0.5}}},
                1 / 2.9998, 1e-11, 0.2 / 2.9998);
}

// φ = r²⁰ cos 20θ, which no polynomial of lower degree approaches.
TEST(Trust, ALadderThatStallsBelowTheFrequencyOfTheDataIsNotConverged) {
  const Problem wavy{.domain = unit_disk,
                     .boundary = {{"rest", {"cos(20 * atan2(y, x))"}}},
                     .probes = {{0.99, 0}}};
  expect_answer(wavy, 20 * pi, 1e-10, std::pow(0.99, 20));
  expect_honest(solve(wavy, {Ritz{.degree = {2, 8}}}), 20 * pi, 1e-10);
}

// Seepage under a sheet pile. F* is by finite differences and by adaptive cubics.
TEST(Trust, ALadderThatStallsAtAThinWallIsNotConverged) {
  const Problem seepage{.domain = Polygon{{{-2, 0},
                                           {2, 0},
                                           {2, 1},
                                           {0.005, 1},
                                           {0.005, 0.5},
                                           {-0.005, 0.5},
                                           {-0.005, 1},
                                           {-2, 1}}},
                        .boundary = {{"edge3", {0}}, {"edge7", {1}}, {"rest", no_flux}},
                        .probes = {{0.2, 0.5}}};
  expect_answer(seepage, 0.48961, 1e-5, 0.28552);
}

// F* by the Fourier series of the boundary values.
TEST(Trust, AHotSpotOnTheBoundaryLeavesBothBoundsTrue) {
  const Problem spot{.domain = unit_disk,
                     .boundary = {{"rest", {"20 + 80 * exp(-((x - 1)^2 + y^2) / 0.01^2)"}}},
                     .probes = {{0.99, 0}}};
  const Comparison bounds = solve(spot, {Ritz{.degree = {2, 8}}, Trefftz{}});
  EXPECT_TRUE(bounds.summary["interval"].defined());
  expect_honest(bounds, 6399.9, 0.1);
  EXPECT_FALSE(trustworthy(bounds));
  expect_answer(spot, 6399.9, 0.1, 54.097);
}

// The Fourier series of a window of half-width w in one side.
TEST(Trust, AFluxThroughANarrowWindowIsFound) {
  constexpr double at = 0.37, w = 1e-3;
  double minimum = 0, middle = 0;
  for (int n = 1; n < 1'000'000; ++n) {
    const double omega = n * pi,
                 flux = 2 * std::sin(omega * at) * std::sin(omega * w) / (omega * w);
    minimum -= flux * flux * std::tanh(omega) / (2 * omega);
    if (n < 50)
      middle += flux * std::sin(omega / 2) * std::sinh(omega / 2) / (omega * std::cosh(omega));
  }
  expect_answer({.domain = square,
                 .boundary = {{"ymax", {"if(abs(x - 0.37) < 0.001, 500, 0)", true}}, {"rest", {0}}},
                 .probes = {{0.5, 0.5}}},
                minimum, 1e-7, middle);
}

// F* is the geometric mean of the conductivities, by duality. The gap falls like 1/ln h.
TEST(Trust, WhatCannotBeSolvedIsLeftUnanswered) {
  const Comparison found = solve({.domain = square,
                                  .conductivity = "if((x - 0.5) * (y - 0.5) > 0, 1e6, 1)",
                                  .boundary = {{"xmin", {0}}, {"xmax", {1}}, {"rest", no_flux}}});
  EXPECT_TRUE(found.unanswered);
  EXPECT_FALSE(trustworthy(found));
  expect_honest(found, 1000, 1e-6);
}

// F* = −0.86419 by the sine series.
const Problem with_bump{
    .domain = square, .source = "1 + exp(-((x - 0.3)^2 + (y - 0.4)^2) / 0.005^2) / (pi * 0.005^2)"};

TEST(Trust, CoarseMeshesSeeABumpAndKnowTheirGap) {
  const Comparison found = solve(with_bump, {Fem{}});
  expect_honest(found, -0.86419, 1e-5);
  for (const Row& row : found["fem"].rows) EXPECT_TRUE(row.gap && row.upper_bound);
  EXPECT_EQ(found.summary["unknowns"].number(), found["fem"].rows.back().unknowns);
}

TEST(Trust, AdaptDoesNotStopOnAMeshThatHidesTheSource) {
  for (const CellShape shape : {CellShape::quadrilateral, CellShape::triangle}) {
    const Row row = last_row(with_bump, {.adapt = 0.02, .shape = shape});
    EXPECT_NEAR(*row.functional, -0.86419, 2 * 0.02 * 0.02);
  }
}

TEST(Trust, EveryGapOfARunIsFromOneMinimum) {
  constexpr double minimum = -0.2140758026865;  // By graded hp elements.
  const Comparison found =
      solve({.domain = l_shape, .source = 1},
            {Ritz{.degree = {2, 6}}, Fem{.refine = {1, 2, 3}}, Fem{.adapt = 2e-3}});
  for (const Series& series : found.series) {
    for (const Row& row : series.rows)
      EXPECT_NEAR(row.gap.value(), *row.functional - minimum, 0.05 * *row.gap);
  }
}

TEST(Trust, WithoutAReferenceAnUncheckedGapIsLeftOut) {
  const Comparison found =
      solve({.domain = l_shape, .source = 1, .reference = false}, {Fem{.refine = {2}}});
  EXPECT_TRUE(found["fem"].rows[0].upper_bound);
  EXPECT_FALSE(found["fem"].rows[0].gap);
  EXPECT_FALSE(trustworthy(found));
}

// φ = 1 − x but for terms in 1/a, and F = −a + 1.
TEST(Trust, AHugeTransferPrescribesTheValue) {
  for (const double a : {1e8, 1e12, 1e30}) {
    const Problem problem{
        .domain = square,
        .boundary = {{"xmin", {a, true, a}}, {"xmax", {0, true, a}}, {"rest", no_flux}},
        .probes = {{0.25, 0.5}}};
    for (const Series& series :
         solve(problem, {Ritz{.degree = {2, 8}}, Fem{.refine = {1, 4}}}).series) {
      EXPECT_TRUE(series.succeeded());
      for (const Row& row : series.rows) {
        EXPECT_NEAR(row.details["probes"][0].number(), 0.75, 1e-8);
        EXPECT_NEAR(*row.functional, 1 - a, 1e-13 * a);
      }
    }
  }
}

TEST(Gradient, WhereCellsMeetIsTheirMean) {
  for (const CellShape shape : {CellShape::quadrilateral, CellShape::triangle}) {
    const Row row =
        last_row({.domain = square, .source = 1}, {.degree = {1}, .cells = {4}, .shape = shape});
    EXPECT_LT(at(row, {0.5, 0.5}).tail(2).abs().maxCoeff(), 1e-12);  // By symmetry.
  }
}

TEST(Gradient, IsLeftOutWhereTheSolutionHasNone) {
  const auto has_one = [](const Problem& problem) {
    std::vector<bool> found;
    const Row row = last_row(problem, {.refine = {1}});
    for (const Value& each : row.details["probe_gradients"].items())
      found.push_back(each[0].defined());
    return found;
  };
  const std::vector only_second{false, true};
  EXPECT_EQ(has_one({.domain = l_shape, .source = 1, .probes = {{0, 0}, {1, 1}}}), only_second);
  EXPECT_EQ(has_one({.domain = triangulate_well(l_shape), .source = 1, .probes = {{0, 0}, {1, 1}}}),
            only_second);
  EXPECT_EQ(has_one({.domain = square,
                     .boundary = {{"ymax", {1}}, {"rest", {0}}},
                     .probes = {{0, 1}, {0, 0}}}),
            only_second);
  EXPECT_EQ(has_one({.domain = cube,
                     .boundary = {{"ymax", {1}}, {"rest", {0}}},
                     .probes = {{0, 1, 0.5}, {0.5, 1, 0.5}}}),
            only_second);
  EXPECT_EQ(has_one({.domain = interval,
                     .conductivity = "if(x < 0.3, 1, 7)",
                     .source = 1,
                     .probes = {{0.3}, {0.4}}}),
            only_second);
  EXPECT_EQ(has_one({.domain = interval, .loads = {{0.3, 1}}, .probes = {{0.3}, {0.4}}}),
            only_second);
}

}  // namespace
}  // namespace ritzkit::dirichlet
