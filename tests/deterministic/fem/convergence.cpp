#include <ritzkit/common/machine.hpp>

#include "support.hpp"

namespace ritzkit::dirichlet {
namespace {

TEST(Fem, TheEnergyErrorOfDegreePHasOrderP) {
  for (int degree = 1; degree <= 8; ++degree) {
    const Row line = last_row(solved_by(interval, "sin(20*x)"), {{degree}, {4, 5}});
    EXPECT_NEAR(line.rate.value(), degree, 0.1);
    const Row plane = last_row(solved_by(square, "sin(9*x) * exp(y)"), {{degree}, {3, 4}});
    EXPECT_NEAR(plane.rate.value(), degree, 0.15);
  }
  for (const int degree : {1, 2, 3, 5}) {
    const Row solid = last_row(solved_by(cube, "sin(2*x + y) * exp(z)"), {{degree}, {2, 3}});
    EXPECT_NEAR(solid.rate.value(), degree, 0.15);
  }
}

TEST(Fem, APolynomialOfTheElementsDegreeIsFoundToRoundOffAndGetsNoOrder) {
  for (const Row& row : rows(solved_by(cube, "300 + x^2*y^2*z^2"), {.cells = {1, 3, 8}})) {
    EXPECT_LT(row.gap.value(), 1e-19);
    EXPECT_TRUE(row.round_off);
    EXPECT_FALSE(row.rate);
  }
  EXPECT_TRUE(last_row(solved_by(cube, "x^8 - y^7*z^8"), {{8}, {1}}).round_off);
}

TEST(Fem, TheSolversToleranceDoesNotShowAtAnErrorOfTenDigits) {
  const Row row = last_row(solved_by(square, "sin(pi*x) * sinh(pi*y) / 10"), {{5}, {5, 6}});
  EXPECT_LT(row.gap.value(), 1e-20);
  EXPECT_NEAR(
      std::log2(rows(solved_by(square, "sin(pi*x) * sinh(pi*y) / 10"), {{5}, {5}})[0].gap.value() /
                *row.gap),
      10, 0.1);
}

TEST(Fem, TrianglesAndTetrahedraHaveTheOrderOfTheirDegree) {
  const Polygon pentagon{{{0, 0}, {2, 0}, {2.5, 1}, {1, 2}, {-0.5, 1}}};
  for (const int degree : {1, 2}) {
    const Fem method{.degree = {degree}, .refine = {3, 4}, .shape = CellShape::triangle};
    for (const Domain& domain : std::vector<Domain>{square, pentagon, Ellipse{{2, 1}}}) {
      EXPECT_NEAR(last_row(solved_by(domain, "sin(x) * exp(y)"), method).rate.value(), degree,
                  0.15);
    }
    EXPECT_NEAR(last_row(solved_by(cube, "sin(x + z) * exp(y)"), method).rate.value(), degree, 0.1);
  }
}

TEST(Fem, ACurvedBoundaryCostsNoOrder) {
  for (const int degree : {1, 2, 4, 6}) {
    for (const Domain& domain :
         std::vector<Domain>{Ellipse{{2, 1}, {1, 1}}, Annulus{1, 3, {0, 1}}}) {
      const std::vector<Row> two = rows(solved_by(domain, "sin(x) * exp(y/2)"), {{degree}, {3, 4}});
      EXPECT_NEAR(std::log2(*two[0].gap / *two[1].gap), 2 * degree, 0.4);
      EXPECT_FALSE(two[1].upper_bound);
    }
  }
  // F* = −∫ φ for φ = (1 − r²)/6 in the unit ball.
  const Row ball = last_row({.domain = Ellipse{{1, 1, 1}}, .source = 1}, {{4}, {2}});
  EXPECT_NEAR(ball.functional.value(), -4 * pi / 45, 1e-8);
}

TEST(Fem, DegreesOnOneMeshAreOneSeriesThatConvergesExponentially) {
  const auto all =
      rows(solved_by(square, "exp(x) * cos(y)"), {.degree = {2, 4, 6, 8}, .cells = {2}});
  ASSERT_EQ(all.size(), 4U);
  for (std::size_t i = 1; i < all.size(); ++i) EXPECT_LT(*all[i].gap, 1e-4 * *all[i - 1].gap);
}

TEST(Fem, AReEntrantCornerHoldsEveryDegreeToOrderTwoThirds) {
  for (const int degree : {1, 3}) {
    const Row row = last_row(solved_by(l_shape, corner_solution), {{degree}, {4, 5}});
    EXPECT_NEAR(row.rate.value(), 2.0 / 3, 0.03);
  }
}

TEST(Fem, TheIterationsDoNotGrowWithTheMesh) {
  const Problem problem{.domain = square, .conductivity = "1 + 10*x*y", .source = 1};
  for (const int degree : {1, 2, 6}) {
    for (const Row& row : rows(problem, {.degree = {degree}, .cells = {15, 240 / degree}})) {
      EXPECT_LE(row.iterations, 20) << "degree " << degree;
    }
  }
}

// Conjugate gradients gain (√κ − 1)/(√κ + 1) a step. So 45 steps to round-off mean that the
// preconditioner leaves κ below about 7, where smoothing alone would leave thousands.
TEST(Fem, CellsAThousandTimesAsLongAsWideTakeFewIterations) {
  const Problem problem{.domain = Box{{{0, 1000}, {0, 1}}}, .source = 1};
  for (const int degree : {1, 2, 4}) {
    EXPECT_LE(last_row(problem, {.degree = {degree}, .cells = {48}}).iterations, 45);
  }
}

TEST(Fem, TheResultIsTheSameToTheLastBitOnOneThread) {
  const Problem problem = solved_by(square, "sin(5*x) * exp(y)");
  const Row on_all = last_row(problem, {.cells = {150}});
  const int threads = thread_count();
  limit_threads(1);
  const Row on_one = last_row(problem, {.cells = {150}});
  limit_threads(threads);
  EXPECT_EQ(on_all.functional, on_one.functional);
  EXPECT_EQ(on_all.gap, on_one.gap);
}

}  // namespace
}  // namespace ritzkit::dirichlet
