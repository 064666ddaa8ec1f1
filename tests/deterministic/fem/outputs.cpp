#include "deterministic/fem/support.hpp"

#include <cmath>

namespace ritzkit::dirichlet {
namespace {

double output_in(const Row& row, const char* name) { return row.details["outputs"][name].number(); }

TEST(FemOutputs, AFluxConvergesLikeFAndAGradientAtHalfItsOrder) {
  const Problem fin{.domain = interval,
                    .reaction = 4,
                    .boundary = {{"xmin", {1}}, {"xmax", {.natural = true}}},
                    .exact = "cosh(2*(1 - x)) / cosh(2)",
                    .outputs = {{"heat", "flux(xmin)"}, {"slope", "phi'(0)"}}};
  const Row row = last_row(fin, {.degree = {2}, .cells = {16, 32}});
  EXPECT_NEAR(row.details["output_orders"]["heat"].number(), 4, 0.05);
  EXPECT_NEAR(row.details["output_orders"]["slope"].number(), 2, 0.05);
  EXPECT_NEAR(row.details["output_errors"]["heat"].number(),
              output_in(row, "heat") - 2 * std::tanh(2), 1e-10);
}

TEST(FemOutputs, TheFluxesOfAnyMeshAddUpToTheSource) {
  const Problem bar{
      .domain = l_shape,
      .source = 1,
      .boundary = {{"edge2", {0.25, true, 1}}, {"rest", {0}}},
      .reference = false,
      .outputs = {
          {"sum",
           "flux(edge1) + flux(edge2) + flux(edge3) + flux(edge4) + flux(edge5) + flux(edge6)"}}};
  for (const Fem& method : {Fem{.adapt = 0.01}, Fem{.refine = {1}, .shape = CellShape::triangle}}) {
    EXPECT_NEAR(output_in(last_row(bar, method), "sum"), -3, 1e-9);
  }
}

// φ = ln(2/r) / ln 2 between the circles.
TEST(FemOutputs, AnAnnulusHasItsHeatLossAndSteepestGradient) {
  const Problem pipe{.domain = Annulus{1, 2},
                     .boundary = {{"inner", {1}}, {"outer", {0}}},
                     .outputs = {{"loss", "-flux(outer)"},
                                 {"steepest", "maximum(sqrt(grad(phi)^2))"},
                                 {"there", "maximum(sqrt(grad(phi)^2), outer)"}}};
  const Row row = last_row(pipe, {.degree = {3}, .refine = {1, 2, 3}});
  const auto expect_covered = [&](const char* name, double truth, double within) {
    const double error = row.details["output_errors"][name].number();
    EXPECT_NEAR(output_in(row, name), truth, error) << name;
    EXPECT_LT(error, within) << name;
  };
  expect_covered("loss", 2 * pi / std::log(2), 1e-5);
  expect_covered("steepest", 1 / std::log(2), 2e-3);
  expect_covered("there", 0.5 / std::log(2), 2e-3);
}

// A source in the middle of a disk of two materials: φ = −∫ dr / 2πkr from the rim.
TEST(FemPointSources, AreCutOffBeforeAJumpInTheConductivity) {
  const Problem disk{.domain = Ellipse{{1, 1}},
                     .conductivity = "if(x^2 + y^2 < 0.25, 5, 1)",
                     .probes = {{0.1, 0}},
                     .point_sources = {{{0, 0}, 1}}};
  const Comparison found = solve(disk);
  EXPECT_TRUE(found.trustworthy());
  EXPECT_NEAR(found.summary["probes"][0].number(), (std::log(2) + std::log(5) / 5) / (2 * pi),
              1e-4);
}

}  // namespace
}  // namespace ritzkit::dirichlet
