#include "deterministic/support.hpp"

#include <cmath>

namespace ritzkit::dirichlet::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

double output_of(const Row& row, const char* name) { return row.details["outputs"][name].number(); }

/// Every error that is given covers the true one, and that of the last row is small.
void expect_honest_output(const std::vector<Row>& ladder, const char* name, double truth,
                          double last_error) {
  for (const Row& row : ladder) {
    EXPECT_GE(row.details["output_errors"][name].number(), std::abs(output_of(row, name) - truth))
        << name << ", " << row.unknowns << " unknowns";
  }
  EXPECT_LT(ladder.back().details["output_errors"][name].number(), last_error) << name;
}

// By the Fourier series of the square bar. By symmetry each side takes a quarter of the source.
TEST(Outputs, TheSquareBarHasItsTorsionalConstantAndStress) {
  Problem bar = torsion;
  bar.outputs = {{"J", "integral(2*phi)"},
                 {"stress", "maximum(sqrt(grad(phi)^2))"},
                 {"side", "flux(xmax)"},
                 {"ratio", "stress / J"}};
  const std::vector<Row> ladder = rows(bar, Ritz{.degree = {0, 2, 4, 8, 16}});
  EXPECT_NEAR(output_of(ladder[0], "J"), 20.0 / 9, 1e-13);      // A = 5/8
  EXPECT_NEAR(output_of(ladder[0], "stress"), 5.0 / 4, 1e-13);  // 2A
  expect_honest_output(ladder, "J", -torsion_minimum, 1e-6);
  expect_honest_output(ladder, "stress", 1.35062896662714, 1e-3);
  expect_honest_output(ladder, "ratio", -1.35062896662714 / torsion_minimum, 1e-3);
  for (const Row& row : ladder) EXPECT_NEAR(output_of(row, "side"), -2, 1e-8);
}

// φ = cosh 2(1 − x) / cosh 2. With φ(0) = 1 the heat that enters is F itself.
TEST(Outputs, TheFluxIntoAFinIsItsFunctional) {
  const Problem fin{
      .domain = unit_interval,
      .reaction = 4,
      .boundary = {{"xmin", {1}}, {"xmax", insulated}},
      .outputs = {{"heat", "flux(xmin)"}, {"tip", "flux(xmax)"}, {"least", "minimum(phi)"}}};
  const std::vector<Row> ladder = rows(fin, Ritz{.degree = range(0, 8)});
  for (const Row& row : ladder) {
    EXPECT_NEAR(output_of(row, "heat"), *row.functional, 1e-12);
    EXPECT_NEAR(output_of(row, "tip"), 0, 1e-12);
  }
  expect_honest_output(ladder, "heat", 2 * std::tanh(2), 1e-9);
  expect_honest_output(ladder, "least", 1 / std::cosh(2), 1e-6);
}

// φ = sin πx sinh πy / sinh π.
TEST(Outputs, FluxesThroughTouchingPartsAreToldApart) {
  const Problem plate{
      .domain = unit_square,
      .boundary = {{"ymax", {"sin(pi*x)"}}, {"rest", {0}}},
      .outputs = {{"top", "flux(ymax)"}, {"left", "flux(xmin)"}, {"all", "flux(boundary)"}}};
  const std::vector<Row> ladder = rows(plate, Ritz{.degree = {0, 2, 4, 8}});
  expect_honest_output(ladder, "top", 2 / std::tanh(pi), 1e-5);
  expect_honest_output(ladder, "left", -std::tanh(pi / 2), 1e-5);
  for (const Row& row : ladder) EXPECT_NEAR(output_of(row, "all"), 0, 1e-12);
}

// φ = 0.8 (1 − x²/4 − y²), whose gradient is greatest at the ends of the short axis.
TEST(Outputs, AnExtremeIsFoundOnACurvedBoundary) {
  const Problem bar{.domain = Ellipse{{2, 1}},
                    .source = 2,
                    .outputs = {{"most", "maximum(sqrt(phi_x^2 + phi_y^2))"},
                                {"least", "minimum(sqrt(phi_x^2 + phi_y^2), boundary)"},
                                {"skew", "maximum(phi_x + phi_y)"}}};
  const Row row = last(bar, Ritz{.degree = {0}});
  EXPECT_NEAR(output_of(row, "most"), 1.6, 1e-10);
  EXPECT_NEAR(output_of(row, "least"), 0.8, 1e-10);
  EXPECT_NEAR(output_of(row, "skew"), std::hypot(0.8, 1.6), 1e-10);
}

TEST(Outputs, TheStressAtAReentrantCornerIsNotTrusted) {
  const Problem bar{.domain = l_shape,
                    .source = 2,
                    .reference = false,
                    .outputs = {{"stress", "maximum(grad(phi)^2)"}}};
  const Comparison found = solve(bar, {Ritz{.degree = {2, 4, 6}, .corners = false}});
  EXPECT_FALSE(found.summary["output_errors"]["stress"].defined());
  EXPECT_FALSE(found.trustworthy());
}

// By the series of the plate with one hot side, the flux through the opposite one is −ln 2 / π.
TEST(Outputs, AFluxBesideAJumpInTheValuesIsInfinite) {
  const Problem plate{.domain = unit_square,
                      .boundary = {{"ymax", {1}}, {"rest", {0}}},
                      .outputs = {{"hot", "flux(ymax)"}, {"opposite", "flux(ymin)"}}};
  const Row row = last(plate, Ritz{.degree = {4, 8, 16}});
  EXPECT_FALSE(row.details["outputs"]["hot"].defined());
  EXPECT_NEAR(output_of(row, "opposite"), -std::log(2) / pi, 1e-8);
}

TEST(Outputs, MistakesAreNamed) {
  const auto posing = [](const char* formula) {
    return [formula] { std::ignore = pose({.domain = unit_square, .outputs = {{"a", formula}}}); };
  };
  EXPECT_THAT(posing("flux(left)"), ThrowsMessage<InputError>(HasSubstr("no part")));
  EXPECT_THAT(posing("phi"), ThrowsMessage<InputError>(HasSubstr("one number")));
  EXPECT_THAT(posing("phi(2, 0)"), ThrowsMessage<InputError>(HasSubstr("outside")));
  EXPECT_THAT(posing("eigenvalues[1]"), ThrowsMessage<InputError>(HasSubstr("modes")));
}

// By the method of images, G = ln(|z − 1/a| a / |z − a|) / 2πk for a source at a on the unit disk.
TEST(PointSources, GiveGreensFunctionOfTheDisk) {
  const Problem disk{.domain = Ellipse{{1, 1}},
                     .conductivity = 3,
                     .probes = {{-0.5, 0}, {0.4, 0}},
                     .point_sources = {{{0.4, 0}, 1}},
                     .outputs = {{"out", "flux(boundary)"},
                                 {"peak", "maximum(phi)"},
                                 {"energy", "integral(grad(phi)^2)"},
                                 {"volume", "integral(phi)"}}};
  const Row row = last(disk, Ritz{.degree = {12}});
  EXPECT_NEAR(probe(row), std::log(3 * 0.4 / 0.9) / (6 * pi), 1e-8);
  EXPECT_NEAR(output_of(row, "out"), -1, 1e-8);
  EXPECT_NEAR(output_of(row, "volume"), (1 - 0.16) / 12, 1e-6);  // By reciprocity, with f = 1.
  EXPECT_FALSE(row.functional);
  EXPECT_FALSE(row.details["probes"][1].defined());
  EXPECT_FALSE(row.details["outputs"]["peak"].defined());
  EXPECT_FALSE(row.details["outputs"]["energy"].defined());
}

TEST(PointSources, InTheMiddleOfABallGiveCoulombsPotential) {
  const Problem ball{
      .domain = Ellipse{{1, 1, 1}}, .probes = {{0, 0.25, 0}}, .point_sources = {{{0, 0, 0}, 2}}};
  EXPECT_NEAR(probe(last(ball, Ritz{.degree = {0}})), 2 * (4 - 1) / (4 * pi), 1e-12);
}

// A source on an insulated side acts with its mirror image.
TEST(PointSources, OnAFreeSideCountTwice) {
  const Problem half{.domain = unit_square,
                     .boundary = {{"xmin", insulated}, {"rest", {0}}},
                     .probes = {{0.5, 0.3}},
                     .point_sources = {{{0, 0.5}, 1}}};
  const Problem whole{
      .domain = Box{{{-1, 1}, {0, 1}}}, .probes = {{0.5, 0.3}}, .point_sources = {{{0, 0.5}, 2}}};
  EXPECT_NEAR(probe(last(half, Ritz{.degree = {20}})), probe(last(whole, Ritz{.degree = {30}})),
              1e-7);
}

TEST(FluxesAlone, AreRefusedWithTheirImbalance) {
  const Problem heated{
      .domain = unit_square, .source = 3, .boundary = {{"xmax", {-1, true}}, {"rest", insulated}}};
  EXPECT_THAT([&] { std::ignore = pose(heated); },
              ThrowsMessage<InputError>(HasSubstr("imbalance of 2.")));
}

}  // namespace
}  // namespace ritzkit::dirichlet::testing
