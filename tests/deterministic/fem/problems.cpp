#include <ritzkit/common/core/files.hpp>
#include <ritzkit/deterministic/plan.hpp>

#include "support.hpp"

#include <fstream>

namespace ritzkit::dirichlet {
namespace {

const Condition insulated{.value = 0, .natural = true};

// Linear elements are exact at the nodes, so the gap is that of interpolating x(1 − x)/2: h²/12.
TEST(Fem, LinearElementsUnderAUniformLoadHaveTheTextbooksFunctional) {
  for (const Row& row :
       rows({.domain = interval, .source = 1}, {.degree = {1}, .cells = {2, 3, 50}})) {
    EXPECT_NEAR(row.functional.value(), (*row.h * *row.h - 1) / 12, 1e-14);
    EXPECT_NEAR(row.gap.value(), *row.h * *row.h / 12, 1e-2 * *row.gap);
    EXPECT_EQ(row.gap_kind, GapKind::estimate);
    EXPECT_TRUE(row.upper_bound);
  }
}

TEST(Fem, InterpolatedBoundaryValuesMakeFNoUpperBound) {
  EXPECT_FALSE(last_row(solved_by(square, "exp(x) * sin(y)"), {.refine = {3}}).upper_bound);
  EXPECT_TRUE(
      last_row(solved_by(square, "x^2 + sin(pi*x) * sin(pi*y)"), {.refine = {3}}).upper_bound);
}

TEST(Fem, APointLoadIsExactOnAMeshWithANodeUnderIt) {
  const Problem problem{.domain = interval, .loads = {{.at = 0.3, .value = 2}}};
  EXPECT_NEAR(last_row(problem, {{1}, {0}}).functional.value(), -4 * 0.3 * 0.7, 1e-14);
  EXPECT_NEAR(at(last_row(problem, {.degree = {1}, .nodes = {0, 0.3, 1}}), {0.3})(0), 0.42, 1e-14);
  // With one node at ½, φ(½) is still exact, 0.3, and F = −2 φ(0.3).
  EXPECT_NEAR(last_row(problem, {.degree = {1}, .cells = {2}}).functional.value(), -0.36, 1e-14);
}

// Two resistances in series, 0.3/1 + 0.7/7 = 0.4.
TEST(Fem, ASteppedBarIsIntegratedExactlyWhereverTheStepFalls) {
  Problem problem{.domain = interval,
                  .conductivity = "if(x < 0.3, 1, 7)",
                  .boundary = {{"xmin", {0}}, {"xmax", {1}}}};
  EXPECT_NEAR(last_row(problem, {{1}, {1}}).functional.value(), 2.5, 1e-13);
  EXPECT_NEAR(last_row(problem, {.degree = {1}, .cells = {1}}).functional.value(), 0.3 + 4.9,
              1e-13);
  problem.domain = square;
  problem.boundary["rest"] = insulated;
  EXPECT_NEAR(last_row(problem, {{2}, {2}}).functional.value(), 2.5, 1e-12);
}

// In a disk of radius 1, a source 1 within r < ½ gives φ(0) = 1/16 + (ln 2)/8.
TEST(Fem, QuadratureFollowsASourceThatJumpsAcrossACircle) {
  const Problem problem{.domain = Ellipse{{1, 1}}, .source = "if(x^2 + y^2 < 0.25, 1, 0)"};
  EXPECT_NEAR(at(last_row(problem, {.refine = {4}}), {0, 0})(0), 1.0 / 16 + std::log(2) / 8, 1e-5);
}

TEST(Fem, FluxAndRobinPartsKeepTheOrder) {
  // k ∂φ/∂n + aφ = h for φ = exp(x + y), on any boundary.
  const Condition robin{"(1 + x^2) * exp(x + y) * (nx + ny) + (2 + y) * exp(x + y)", true, "2 + y"};
  const Polygon triangle{{{0, 0}, {1, 0.2}, {0.3, 1}}};
  for (const Domain& domain : std::vector<Domain>{square, triangle, Annulus{0.5, 1}, cube}) {
    Problem problem = solved_by(domain, "exp(x + y)");
    problem.conductivity = "1 + x^2";
    problem.reaction = "y^2";
    problem.boundary = {{"rest", robin}};
    for (const CellShape shape : {CellShape::quadrilateral, CellShape::triangle}) {
      EXPECT_NEAR(last_row(problem, {.refine = {2, 3}, .shape = shape}).rate.value(), 2, 0.2);
    }
  }
}

// −φ″ − 9φ = 1 has φ(½) = (1 / cos(3/2) − 1) / 9; the first eigenvalue is π² ≈ 9.87.
TEST(Fem, ANegativeReactionIsSolvedWhileFHasAMinimum) {
  const Row row = last_row({.domain = interval, .reaction = -9, .source = 1}, {{4}, {5}});
  EXPECT_NEAR(at(row, {0.5})(0), (1 / std::cos(1.5) - 1) / 9, 1e-11);
}

TEST(Fem, ASaddleIsRefusedThoughTheLoadIsOrthogonalToItsNegativeDirection) {
  PosedProblem problem = pose({.domain = square, .source = "x - 0.5"});
  problem.reaction = -25;  // Between the eigenvalues 2π² and 5π².
  EXPECT_THAT([&] { std::ignore = fit(problem, Fem{.refine = {4}}); }, refused("no minimum"));
}

// Four such plates, turned, add up to φ = 1.
TEST(Fem, AHotSideHasNoFunctionalButAQuarterAtTheCentre) {
  const Row row =
      last_row({.domain = square, .boundary = {{"ymax", {1}}, {"rest", {0}}}}, {.refine = {3}});
  EXPECT_FALSE(row.functional);
  EXPECT_FALSE(row.gap);
  EXPECT_NEAR(at(row, {0.5, 0.5})(0), 0.25, 1e-13);
}

TEST(Fem, ValuesAndGradientsAreFoundUpToACurvedBoundaryAndNotBeyond) {
  const Row row = last_row(solved_by(Ellipse{{2, 1}, {1, 0}}, "x^2 * y"), {{6}, {3}});
  for (int k = 0; k < 16; ++k) {
    for (const double r : {0.0, 0.4, 0.8, 1.0}) {
      const double x = 1 + 2 * r * std::cos(k * pi / 8), y = r * std::sin(k * pi / 8);
      const Array found = at(row, {x, y});
      EXPECT_NEAR(found(0), x * x * y, 1e-7);
      EXPECT_NEAR(found(1), 2 * x * y, 1e-4);
      EXPECT_NEAR(found(2), x * x, 1e-4);
    }
  }
  EXPECT_TRUE(std::isnan(at(row, {3.1, 0})(0)));
}

TEST(Fem, APolygonWithAHoleIsMeshedWithoutIt) {
  for (const double tilt : {0.0, 0.2}) {
    const Polygon frame{{{0, 0}, {4, 0}, {4, 3}, {0, 3}},
                        {{{1 + tilt, 1}, {2 + tilt, 1}, {2, 2}, {1, 2}}}};
    const Row row = last_row(solved_by(frame, "x"), {{1}, {1}});
    EXPECT_NEAR(row.functional.value(), 11, 1e-12);  // The area.
    EXPECT_TRUE(std::isnan(at(row, {1.6, 1.5})(0)));
  }
}

TEST(Fem, EachEdgeOfTheMeshIsDrawnOnce) {
  const Points lines = elements(last_row({.domain = square}, {.cells = {3}})).edges();
  EXPECT_EQ(lines.col(0).isNaN().count() + 1, 24);
}

TEST(Fem, TheVtuFileHasEveryNodeAndACellBetweenNeighbours) {
  const TemporaryFolder folder;
  elements(last_row(solved_by(cube, "x*y*z"), {.cells = {2}})).write_vtu(folder.path() / "a.vtu");
  std::ifstream file(folder.path() / "a.vtu");
  const std::string text(std::istreambuf_iterator<char>(file), {});
  EXPECT_THAT(text, HasSubstr(R"(NumberOfPoints="125" NumberOfCells="64")"));
  const std::size_t bytes = text.rfind("\n</AppendedData>") - text.find("\n_") - 2;
  EXPECT_EQ(bytes, 6 * 8 + 125 * 5 * 8 + 64 * (8 * 4 + 8 + 1U));
}

TEST(Fem, AMethodThatDoesNotSuitIsRefusedBeforeAnySolve) {
  const auto checked = [](Domain domain, Fem method) {
    return [=] { check(pose({.domain = domain, .source = 1}), method); };
  };
  EXPECT_THAT(checked(square, {{9}}), refused("1 to 8"));
  EXPECT_THAT(checked(square, {.degree = {3}, .shape = CellShape::triangle}), refused("1 or 2"));
  EXPECT_THAT(checked(square, {.refine = {1, 2}, .adapt = 0.1}), refused("one mesh"));
  EXPECT_THAT(checked(square, {.refine = {1}, .cells = {2}}), refused("only one"));
  EXPECT_THAT(checked(l_shape, {.cells = {2}}), refused("use refine"));
  EXPECT_THAT(checked(interval, {.nodes = {0, 0.7, 0.2, 1}}), refused("ascending"));
  EXPECT_THAT(checked(interval, {.nodes = {0, 0.5}}), refused("both ends"));
  EXPECT_THAT(checked(cube, {.refine = {2, 5000}}), refused("The largest that fits is refine = "));
  EXPECT_THAT(checked(cube, {.cells = {1'000'000'000}}),
              refused("The largest that fits is cells = "));
}

}  // namespace
}  // namespace ritzkit::dirichlet
