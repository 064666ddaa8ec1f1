// Conjugate gradients, on the problems where multigrid or a stopping rule is apt to fail.

#include "support.hpp"

#include <fmt/format.h>

namespace ritzkit::dirichlet {
namespace {

Problem across_square(const std::string& conductivity) {
  return {.domain = square,
          .conductivity = conductivity.c_str(),
          .boundary = {{"xmin", {0}}, {"xmax", {1}}, {"rest", {0, true}}}};
}

/// Two triangles, with this angle at the origin.
Mesh rhombus(double angle) {
  Mesh mesh{.nodes = Points(4, 2),
            .cells = {{0, 1, 2}, {1, 3, 2}},
            .boundary = {{{0, 1}}, {{1, 3}}, {{3, 2}}, {{2, 0}}},
            .parts = {"rest"}};
  mesh.nodes << 0, 0, 1, 0, std::cos(angle), std::sin(angle), 1 + std::cos(angle), std::sin(angle);
  return mesh;
}

// The smoother's bound comes from each cell alone, and must hold whatever the cell's shape.
TEST(Solver, ConvergesQuicklyOnTrianglesOfEveryShape) {
  for (int degrees = 30; degrees <= 120; degrees += 3) {
    const Row row = last_row(solved_by(rhombus(degrees * pi / 180), "x * y"), {.refine = {5}});
    EXPECT_LE(row.iterations, 30) << degrees << "°";
    EXPECT_NEAR(at(row, {0.5, 0.2})(0), 0.1, 1e-11) << degrees << "°";
  }
}

// Resistances in series: the flux is 1 / (¾ + ¼/k), and φ falls by a quarter of it beyond x = ¾.
TEST(Solver, AHugeConductivityHidesNoErrorElsewhere) {
  for (const double k : {1e-12, 1e6, 1e12}) {
    const Problem wall = across_square(fmt::format("if(0.25 < x < 0.5, {}, 1)", k));
    const Row row = last_row(wall, {.refine = {6}});
    EXPECT_NEAR(at(row, {0.75, 0.5})(0), 1 - 0.25 / (0.75 + 0.25 / k), 1e-11) << k;
  }
}

TEST(Solver, AHugeTransferActsAsAPrescribedValue) {
  const Problem penalty{
      .domain = square,
      .boundary = {{"xmin", {1e30, true, 1e30}}, {"xmax", {0, true, 1e30}}, {"rest", {0, true}}}};
  for (const Row& row : rows(penalty, {.refine = {1, 3, 5}})) {
    EXPECT_NEAR(at(row, {0.25, 0.5})(0), 0.75, 1e-11) << row.unknowns;
  }
}

// By symmetry φ is ½ at the centre, whatever the disk conducts.
TEST(Solver, AJumpWithinCellsCostsFewIterations) {
  for (const double k : {1e-8, 1e10}) {
    const Problem disk = across_square(fmt::format("if((x-0.5)^2 + (y-0.5)^2 < 0.05, {}, 1)", k));
    const Row row = last_row(disk, {.degree = {4}, .refine = {4}});
    EXPECT_LE(row.iterations, 40) << k;
    EXPECT_NEAR(at(row, {0.5, 0.5})(0), 0.5, 1e-8) << k;
  }
}

// −φ″ = 1 along the strip, and the elements hold that parabola.
TEST(Solver, VeryLongTrianglesConverge) {
  const Problem strip{.domain = Box{{{0, 1}, {0, 1e-3}}},
                      .source = 1,
                      .boundary = {{"xmin", {0}}, {"xmax", {0}}, {"rest", {0, true}}}};
  const Row row = last_row(strip, {.cells = {32}, .shape = CellShape::triangle});
  EXPECT_NEAR(at(row, {0.5, 0})(0), 0.125, 1e-9);
}

TEST(Solver, APolygonTooThinToMeshIsRefused) {
  for (const double width : {1e-9, 1e-6}) {
    const Problem sliver{.domain = Polygon{{{0, 0}, {1, 0}, {2, width}, {1, width}}}, .source = 1};
    EXPECT_THAT([&] { std::ignore = fit(pose(sliver), Fem{}); }, refused("too thin")) << width;
  }
}

}  // namespace
}  // namespace ritzkit::dirichlet
