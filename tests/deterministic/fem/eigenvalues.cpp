// Eigenvalue problems by finite elements.

#include <ritzkit/deterministic/problem/modes.hpp>

#include "support.hpp"

namespace ritzkit::dirichlet {
namespace {

Problem vibrating(Domain domain, int modes) {
  Problem problem{.domain = std::move(domain)};
  problem.modes = modes;
  return problem;
}

Problem with_free_boundary(Problem problem) {
  problem.boundary["rest"] = {.natural = true};
  return problem;
}

/// The rows as the method leaves them, with their own estimates of the gaps.
Series own_series(const Problem& problem, const Fem& method) {
  return fit(pose(problem), method).at(0).series;
}

Vector last_eigenvalues(const Problem& problem, const Fem& method) {
  const Series series = own_series(problem, method);
  EXPECT_TRUE(series.succeeded()) << series.failure;
  return series.rows.empty() ? Vector() : eigenvalues_of(series.rows.back());
}

void expect_eigenvalues(const Vector& found, const std::vector<double>& exact, double tolerance) {
  ASSERT_EQ(found.size(), std::ssize(exact));
  for (Index i = 0; i < found.size(); ++i) {
    EXPECT_NEAR(found(i), exact[i], tolerance * std::abs(exact[i])) << "mode " << i + 1;
  }
}

/// Of linear elements on n equal cells of the unit interval, whose modes are the sampled sines.
double of_linear_elements(int mode, int n) {
  const double angle = mode * pi / n;
  return 12 * std::pow(n * std::sin(angle / 2), 2) / (2 + std::cos(angle));
}

TEST(ElementModes, LinearElementsOnAStringHaveTheirClosedFormToRoundOff) {
  const Series series = own_series(vibrating(interval, 3), {.degree = {1}, .cells = {4, 37, 900}});
  for (const Row& row : series.rows) {
    const int n = static_cast<int>(*row.size);
    expect_eigenvalues(
        eigenvalues_of(row),
        {of_linear_elements(1, n), of_linear_elements(2, n), of_linear_elements(3, n)}, 1e-12);
    EXPECT_TRUE(row.upper_bound);
    EXPECT_NEAR(*row.gap / (*row.functional - 14 * pi * pi), 1, 0.1);
  }
}

TEST(ElementModes, AModeHasUnitMassAndAPositiveFirstLobe) {
  const Row row = own_series(vibrating(interval, 2), {.degree = {6}, .cells = {4}}).rows.at(0);
  const Points x = Points::Constant(1, 1, 0.2);
  for (const int mode : {1, 2}) {
    EXPECT_NEAR((*potential(row).mode(mode - 1))(x)(0), std::sqrt(2) * std::sin(mode * pi * 0.2),
                1e-5);
  }
}

// The eigenvalues of trilinear elements are sums of those along the three axes.
TEST(ElementModes, NoCopyOfTheCubesTripleEigenvaluesIsLost) {
  const double a = of_linear_elements(1, 12), b = of_linear_elements(2, 12);
  expect_eigenvalues(last_eigenvalues(vibrating(cube, 6), {.degree = {1}, .cells = {12}}),
                     {3 * a, 2 * a + b, 2 * a + b, 2 * a + b, a + 2 * b, a + 2 * b}, 1e-12);
}

TEST(ElementModes, ACoarseMeshGivesTheEigenvaluesThatItHasAndNoBound) {
  const Series series = own_series(vibrating(interval, 2), {.degree = {1}, .cells = {1, 2, 3}});
  ASSERT_TRUE(series.succeeded());
  EXPECT_FALSE(series.rows[0].functional);
  expect_eigenvalues(eigenvalues_of(series.rows[1]), {12}, 1e-13);
  EXPECT_FALSE(series.rows[1].upper_bound);
  expect_eigenvalues(eigenvalues_of(series.rows[2]), {10.8, 54}, 1e-13);
}

TEST(ElementModes, AFreeDrumHasTheEigenvalueZero) {
  for (const CellShape shape : {CellShape::quadrilateral, CellShape::triangle}) {
    expect_eigenvalues(
        last_eigenvalues(with_free_boundary(vibrating(square, 4)), {.refine = {4}, .shape = shape}),
        {0, pi * pi, pi * pi, 2 * pi * pi}, 1e-4);
  }
}

// sinh(κx) meets φ′(1) = aφ(1) if a = κ coth κ.
TEST(ElementModes, ANegativeTransferGivesANegativeEigenvalue) {
  Problem problem = vibrating(interval, 1);
  problem.boundary["xmax"] = {.natural = true, .transfer = -10 / std::tanh(10)};
  problem.boundary["xmin"] = {};
  expect_eigenvalues(last_eigenvalues(problem, {.degree = {6}, .cells = {16}}), {-100}, 1e-10);
}

// Pöschl and Teller's well −6a² sech² ax binds at −4a² and −a². The first meshes show neither well.
TEST(ElementModes, TwoNarrowWellsGiveEachBoundStateTwice) {
  Problem problem = vibrating(Box{{{-10, 10}}}, 4);
  problem.reaction = "-15000/cosh(50*(x - 3.3))^2 - 15000/cosh(50*(x + 4.1))^2";
  const std::vector<double> exact{-1e4, -1e4, -2500, -2500};
  expect_eigenvalues(last_eigenvalues(problem, {.degree = {4}, .cells = {4, 2048}}), exact, 1e-6);
  expect_eigenvalues(last_eigenvalues(problem, {.degree = {4}, .adapt = 1e-2}), exact, 1e-7);
}

// The oscillator's ground state has λ = 1 and hardly reaches the well, which binds at 4² − 100².
TEST(ElementModes, AModeFarAboveThatOfADeepWellConverges) {
  Problem problem = vibrating(Box{{{-6, 6}}}, 2);
  problem.reaction = "x^2 - 2e4/cosh(100*(x - 4))^2";
  const Series series = own_series(problem, {.degree = {6}, .cells = {1200}});
  expect_eigenvalues(eigenvalues_of(series.rows.at(0)), {16 - 1e4, 1}, 1e-5);
  EXPECT_LT(series.rows[0].iterations, 150);
}

// The oscillator's modes all vanish at x = 8, where the well is nearly −s δ(x − 8) with
// s = 10√π. That binds at 8² − s²/4.
TEST(ElementModes, AdaptivityFindsTheModeOfAWellThatNoOtherModeReaches) {
  Problem problem = vibrating(Box{{{-10, 10}}}, 2);
  problem.reaction = "x^2 - 2e5 * exp(-((x - 8) / 5e-5)^2)";
  expect_eigenvalues(last_eigenvalues(problem, {.degree = {4}, .adapt = 0.03}), {64 - 25 * pi, 1},
                     1e-2);
}

TEST(ElementModes, AQuotientMayBeAnisotropicOrHaveItsMassOnTheBoundary) {
  Problem anisotropic = vibrating(square, 2);
  anisotropic.functional = "integral(u_x^2 + 4*u_y^2) / integral(u^2)";
  expect_eigenvalues(last_eigenvalues(anisotropic, {.degree = {4}, .refine = {2}}),
                     {5 * pi * pi, 8 * pi * pi}, 1e-6);

  Problem steklov = with_free_boundary(vibrating(Ellipse{{1, 1}}, 5));  // Its modes are rⁿ cos nθ.
  steklov.functional = "integral(u_x^2 + u_y^2) / integral(u^2, boundary)";
  expect_eigenvalues(last_eigenvalues(steklov, {.degree = {3}, .refine = {1}}), {0, 1, 1, 2, 2},
                     1e-4);
}

// K = 3 (2, −1; −1, 2) and M = I.
TEST(ElementModes, TwoBeadsOnALightStringHaveTwoModes) {
  Problem beads = vibrating(interval, 2);
  beads.functional = "integral(u'^2) / (u(1/3)^2 + u(2/3)^2)";
  expect_eigenvalues(last_eigenvalues(beads, {.adapt = 1e-4}), {3, 9}, 1e-12);
}

TEST(ElementModes, AdaptivityEndsIfNoMeshHasEnoughEigenvalues) {
  Problem rank_one = vibrating(interval, 2);
  rank_one.functional = "integral(u'^2) / integral(u)^2";
  EXPECT_THAT(own_series(rank_one, {.adapt = 1e-4}).failure, HasSubstr("only 1 eigenvalue"));
}

// The lowest eigenvalues of a strip differ by a ten-thousandth, as 1/200² stands beside 1.
TEST(ElementModes, TheCrowdedEigenvaluesOfALongStripTakeFewIterations) {
  const Series series =
      own_series(vibrating(Box{{{0, 200}, {0, 1}}}, 2), {.degree = {1}, .cells = {16}});
  const double across = of_linear_elements(1, 16);
  expect_eigenvalues(eigenvalues_of(series.rows.at(0)),
                     {across + across / 4e4, across + of_linear_elements(2, 16) / 4e4}, 1e-12);
  EXPECT_LT(series.rows[0].iterations, 60);
}

TEST(ElementModes, ASolveThatIsCutShortIsNotConverged) {
  const Series series =
      own_series(vibrating(square, 3), {.refine = {3}, .solver = {.iterations = 2}});
  EXPECT_FALSE(series.rows.at(0).converged);
}

// Trefethen and Betcke's values. The first mode is singular, and the third is smooth.
TEST(ElementModes, TheReferenceHoldsEachEigenvalueOfTheLShapeWithinItsDoubt) {
  const std::array exact{9.6397238440219, 15.197251926454, 2 * pi * pi};
  constexpr double share = 1e-5;
  const Goal goal{.share = share, .ample_unknowns = 1e5, .most_unknowns = 1e6};
  const Minimum minimum = reference_solution(pose(vibrating(l_shape, 3)), goal, {}).minimum.value();
  for (int i = 0; i < 3; ++i) {
    EXPECT_NEAR(minimum.eigenvalues(i), exact[i], minimum.eigenvalue_doubts(i));
    EXPECT_LT(minimum.eigenvalue_doubts(i), share * exact[i]);
  }
}

}  // namespace
}  // namespace ritzkit::dirichlet
