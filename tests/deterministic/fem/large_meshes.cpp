// What only a large mesh gets: a start from coarser ones, and a gap that is extrapolated from them.

#include <ritzkit/common/machine.hpp>

#include "support.hpp"

namespace ritzkit::dirichlet {
namespace {

/// A fixed full step is the same solve, but from the boundary values and to round-off.
Fem from_scratch(Fem method) {
  method.solver.step = 1;
  return method;
}

void expect_the_start_does_not_show(const Problem& problem, const Fem& method) {
  const Row led = last_row(problem, method), plain = last_row(problem, from_scratch(method));
  EXPECT_LE(led.iterations, 7);
  EXPECT_NEAR(led.functional.value(), plain.functional.value(), 1e-13 * std::abs(*led.functional));
  EXPECT_NEAR(led.gap.value() / plain.gap.value(), 1, 1e-6);
  EXPECT_NEAR(led.details["l2_error"].number() / plain.details["l2_error"].number(), 1, 1e-4);
}

TEST(LargeMesh, AStartFromCoarserOnesDoesNotShowInTheErrors) {
  expect_the_start_does_not_show(solved_by(square, "sin(3*x) * exp(y)"), {.cells = {128}});
  expect_the_start_does_not_show(solved_by(cube, "sin(3*x) * exp(y*z)"), {.cells = {20}});
  expect_the_start_does_not_show(solved_by(square, "sin(3*x) * exp(y)"),
                                 {.cells = {128}, .shape = CellShape::triangle});
}

// cos πx cos πy has mean zero, and the start must not bring in a constant.
TEST(LargeMesh, WithFluxesAloneTheMeanStaysZero) {
  const Problem problem{.domain = square,
                        .source = "2 * pi^2 * cos(pi*x) * cos(pi*y)",
                        .boundary = {{"rest", {0, true}}},
                        .reference = false};
  EXPECT_NEAR(at(last_row(problem, {.cells = {128}}), {0, 0})(0), 1, 1e-8);
}

// The source is 0/0 at the origin: a vertex of this mesh, and a Gauss point of the coarser one.
TEST(LargeMesh, DataNeedNotBeDefinedAtThePointsOfTheCoarserMeshes) {
  const auto energy_with = [](const char* source) {
    const Problem problem{.domain = Box{{{-1, 1}, {-1, 1}}}, .source = source, .reference = false};
    return last_row(problem, {.cells = {17 * 16}}).functional.value();
  };
  EXPECT_NEAR(energy_with("(x^2 + y^2)^2 / (x^2 + y^2)"), energy_with("x^2 + y^2"), 1e-13);
}

double estimate_over_gap(const Problem& problem, const Fem& method) {
  PosedProblem posed = pose(problem);
  const double gap = fit(posed, method).at(0).series.rows.at(0).gap.value();
  posed.exact.reset();
  return fit(posed, method).at(0).series.rows.at(0).gap.value() / gap;
}

// On the coarse meshes the wave has most of the gap, and on the fine one the corner has.
TEST(LargeMesh, AnExtrapolatedGapAllowsForAWeakSingularity) {
  const std::string exact = std::string("sin(3*x) * sin(3*y) + 0.004 * ") + corner_solution;
  EXPECT_NEAR(estimate_over_gap(solved_by(l_shape, exact.c_str()), {.refine = {7}}), 1, 0.3);
}

// The coarse meshes do not resolve the wave, so they must not be asked.
TEST(LargeMesh, AGapIsNotExtrapolatedFromMeshesThatAreTooCoarse) {
  const Problem problem = solved_by(square, "sin(150*x) * y");
  EXPECT_NEAR(estimate_over_gap(problem, {.cells = {192}}), 1, 0.1);
}

// On the coarse meshes the layer's gap falls steadily like h, and on this one much faster.
TEST(LargeMesh, AGapIsNotExtrapolatedFromAnUnresolvedLayer) {
  const Problem problem{
      .domain = square, .reaction = 1e6, .boundary = {{"xmin", {1}}, {"rest", {0, true}}}};
  const Row row = fit(pose(problem), Fem{.cells = {192}}).at(0).series.rows.at(0);
  const double minimum = 1000;  // √c tanh √c
  EXPECT_NEAR(row.gap.value() / (row.functional.value() - minimum), 1, 0.2);
}

const Problem scherk{.domain = Box{{{-1, 1}, {-1, 1}}},
                     .functional = "integral(sqrt(1 + u_x^2 + u_y^2))",
                     .boundary = {{"rest", {"log(cos(y) / cos(x))"}}},
                     .exact = "log(cos(y) / cos(x))"};

// The gap of Q2 falls like h⁴, from a mesh that FEValues serves to one in the vector lanes.
TEST(LargeMesh, AMinimalSurfaceKeepsItsOrderAndNeedsFewSteps) {
  const Row coarse = last_row(scherk, {.cells = {20}}), fine = last_row(scherk, {.cells = {80}});
  EXPECT_NEAR(coarse.gap.value() / fine.gap.value(), 256, 5);
  EXPECT_LE(fine.iterations, 3);
  EXPECT_GT(coarse.iterations, fine.iterations);
}

// With w = u + u³/3 this is ∫ |∇w|², whose second derivative has terms in u ∇u. So w = x.
TEST(LargeMesh, AConductivityThatDependsOnTheUnknownGivesKirchhoffsSolution) {
  const Problem problem{.domain = square,
                        .functional = "integral((1 + u^2)^2 * (u_x^2 + u_y^2))",
                        .boundary = {{"xmin", {0}}, {"xmax", {1}}, {"rest", {0, true}}},
                        .reference = false};
  for (const CellShape shape : {CellShape::quadrilateral, CellShape::triangle}) {
    const Row row = last_row(problem, {.cells = {32}, .shape = shape});
    const double u = at(row, {0.5, 0.5})(0);
    EXPECT_NEAR(u + u * u * u / 3, 2.0 / 3, 1e-6);
    EXPECT_NEAR(row.functional.value(), 16.0 / 9, 1e-6);
    EXPECT_LE(row.iterations, 8) << "Newton's method needs the true second derivative.";
  }
}

TEST(LargeMesh, TheResultsDoNotDependOnTheThreads) {
  Problem drum{.domain = l_shape, .reference = false};
  drum.modes = 2;
  const int threads = thread_count();
  for (const Problem& problem : {solved_by(l_shape, corner_solution), scherk, drum}) {
    const Fem method{.refine = {problem.functional ? 7 : 6}};
    limit_threads(1);
    const Row alone = last_row(problem, method);
    limit_threads(threads);
    const Row shared = last_row(problem, method);
    EXPECT_EQ(alone.history, shared.history);
    EXPECT_EQ(at(alone, {0.3, 0.6})(0), at(shared, {0.3, 0.6})(0));
  }
}

TEST(FemRows, SayWhichNodesAreFreeAndWhetherTheyBuildOnTheRowBefore) {
  const std::vector<Row> linear = rows(solved_by(square, "x * y"), {.cells = {2, 4}});
  EXPECT_EQ(linear.at(1).free_unknowns, 7 * 7);
  EXPECT_TRUE(linear[1].timed_alone);
  const std::vector<Row> newton = rows(scherk, {.cells = {2, 4}});
  EXPECT_TRUE(newton.at(0).timed_alone);
  EXPECT_FALSE(newton.at(1).timed_alone);
}

}  // namespace
}  // namespace ritzkit::dirichlet
