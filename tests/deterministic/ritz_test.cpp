#include "deterministic/support.hpp"

#include <cmath>
#include <complex>
#include <random>

namespace ritzkit::dirichlet::testing {
namespace {

// Boxes.

TEST(Ritz, TorsionOfTheSquareFallsToItsMinimumFromAbove) {
  const std::vector<Row> ladder = rows(torsion, Ritz{.degree = range(0, 24)});
  expect_falls(ladder, torsion_minimum);
  EXPECT_NEAR(*ladder.front().functional, -20.0 / 9, 1e-14);
  EXPECT_NEAR(*ladder.back().functional, torsion_minimum, 1e-9);
}

TEST(Ritz, EstimatedGapsAreCloseToTheTrueOnesInEveryRow) {
  for (const char* basis : {"legendre", "sine"}) {
    for (const Row& row : rows(torsion, Ritz{.degree = range(0, 12), .basis = basis})) {
      EXPECT_EQ(row.gap_kind, GapKind::estimate);
      EXPECT_NEAR(*row.gap / (*row.functional - torsion_minimum), 1, 0.05) << basis << *row.size;
    }
  }
}

TEST(Ritz, GapIsTheExcessOfFAndFallsSpectrallyWithVariableCoefficients) {
  const Problem problem{.domain = Box{{{0, 2}, {-1, 0.5}}},
                        .conductivity = "2 + sin(x*y)",
                        .reaction = "x^2",
                        .exact = "exp(x/2) * cos(2*y + x)",
                        .manufactured = true};
  const std::vector<Row> ladder = rows(problem, Ritz{.degree = {0, 2, 4, 16}});
  EXPECT_LT(*ladder.back().gap, 1e-22);
  for (const Row& row : ladder) {
    EXPECT_NEAR(*row.gap, *row.functional - *ladder.back().functional, 1e-12);
  }
}

// φ = sin πx sin πy sinh κz / sinh κ with κ = √2 π has F = (κ/4) coth κ.
TEST(Ritz, LiftFromTheFacesOfACubeGivesTheHarmonicSolution) {
  const double kappa = std::sqrt(2) * pi;
  const Problem cube{.domain = unit_cube,
                     .boundary = {{"zmax", {"sin(pi*x) * sin(pi*y)"}}, {"rest", {}}}};
  EXPECT_NEAR(*last(cube, Ritz{.degree = {10}}).functional, kappa / 4 / std::tanh(kappa), 1e-11);
}

TEST(Ritz, SeparatedAndDenseSystemsAgree) {
  Problem problem{.domain = Box{{{0, 2}, {0, 1}}},
                  .conductivity = 3,
                  .reaction = -1,
                  .source = "exp(x) * y",
                  .boundary = {{"xmin", {"y"}}, {"ymax", {"x", true, 2}}, {"rest", insulated}}};
  const Row separated = last(problem, Ritz{.degree = {7}});
  problem.conductivity = [](double, double) { return 3.0; };
  const Row dense = last(problem, Ritz{.degree = {7}});
  EXPECT_NEAR(*separated.functional, *dense.functional, 1e-12);
  EXPECT_NEAR(separated.details["condition"].number() / dense.details["condition"].number(), 1,
              0.01);
}

// The k-th sine takes 2 sin²(kπa) / (kπ)² off F.
TEST(Ritz, SinesUnderAPointLoadSumTheFourierSeries) {
  double sum = 0;
  for (const Row& row : rows({.domain = unit_interval, .loads = {{0.3, 1}}},
                             Ritz{.terms = range(1, 20), .basis = "sine"})) {
    sum -= 2 * std::pow(std::sin(*row.size * pi * 0.3) / (*row.size * pi), 2);
    EXPECT_NEAR(*row.functional, sum, 1e-13);
    EXPECT_NEAR(*row.gap, sum + 0.3 * 0.7, 1e-10);
  }
}

TEST(Ritz, OneQuarterWaveSolvesItsOwnLoadAtEitherFreeEnd) {
  for (const auto& [end, wave] : {std::pair{"xmax", "sin(pi*x/2)"}, {"xmin", "cos(pi*x/2)"}}) {
    const Problem bar{.domain = unit_interval,
                      .boundary = {{end, insulated}},
                      .exact = wave,
                      .manufactured = true};
    EXPECT_LT(*last(bar, Ritz{.terms = {1}, .basis = "sine"}).gap, 1e-28) << end;
  }
}

// Two springs in series have the compliance Σ length / k, and F* is minus that under a unit load.
TEST(Ritz, QuadratureFollowsAStepInTheConductivity) {
  const Problem bar{.domain = unit_interval,
                    .conductivity = "if(x < 1/3, 4, 1)",
                    .boundary = {{"xmin", {}}, {"xmax", {1, true}}}};
  const double minimum = -(1.0 / 12 + 2.0 / 3);
  const std::vector<Row> ladder = rows(bar, Ritz{.degree = range(0, 10)});
  expect_falls(ladder, minimum);
  EXPECT_NEAR(*ladder[0].functional, -0.5, 1e-14);  // φ = A x sees the mean of k, which is 2.
  EXPECT_NEAR(*ladder.back().gap, *ladder.back().functional - minimum, 1e-10);
  EXPECT_NEAR(*last(bar, Ritz{.functions = {"x", "min(x, 1/3)"}}).functional, minimum, 1e-13);
}

// With φ = A(1 − x²)(1 − y²) and f = 1 on a disk of radius R, b = πR² − πR⁴/2 + πR⁶/24.
TEST(Ritz, QuadratureFollowsACurvedJumpInTheSource) {
  Problem problem = torsion;
  problem.source = "if(x^2 + y^2 < 1/4, 1, 0)";
  const double b = pi / 4 - pi / 32 + pi / 1536;
  EXPECT_NEAR(*last(problem, Ritz{.degree = {0}}).functional, -b * b * 45 / 256, 1e-10);
}

// With φ = A Π(1 − xᵢ²), K = 2048/225 and b = 4π(R³/3 − R⁵/5 + R⁷/35 − R⁹/945) on a ball.
TEST(Ritz, QuadratureFollowsASphericalJumpInTheSource) {
  const Problem problem{.domain = Box{{{-1, 1}, {-1, 1}, {-1, 1}}},
                        .source = "if(x^2 + y^2 + z^2 < 1/4, 1, 0)"};
  const double b = 4 * pi * (1.0 / 24 - 1.0 / 160 + 1.0 / (35 * 128) - 1.0 / (945 * 512));
  EXPECT_NEAR(*last(problem, Ritz{.degree = {0}}).functional, -b * b * 225 / 2048, 1e-7);
}

TEST(Ritz, ASourceTooSingularToIntegrateIsNeitherBoundNorConverged) {
  const Series series =
      solve({.domain = unit_interval, .source = "1/x^2"}, {Ritz{.degree = {4}}}).series.at(0);
  EXPECT_FALSE(series.rows.at(0).upper_bound);
  EXPECT_FALSE(series.succeeded());
}

TEST(Ritz, ConductivityMayVanishOnAnAxis) {
  const Problem disk{.domain = unit_interval,
                     .conductivity = "x",
                     .source = "x",
                     .boundary = {{"xmin", insulated}, {"xmax", {}}},
                     .exact = "(1 - x^2) / 4"};
  EXPECT_LT(*last(disk, Ritz{.degree = {1}}).gap, 1e-28);
}

// Ill-conditioned bases.

// −u″ = 20x³ has u = x − x⁵ = x(1 − x)(1 + x + x² + x³), and F* = −∫u′² = −16/9.
TEST(Ritz, MonomialsHaveTheCoefficientsOfThePolynomialSolution) {
  const Row row =
      last({.domain = unit_interval, .source = "20*x^3"}, Ritz{.degree = {3}, .basis = "monomial"});
  EXPECT_NEAR(*row.functional, -16.0 / 9, 1e-14);
  ASSERT_EQ(row.details["coefficients"].items().size(), 4);
  for (const Value& a : row.details["coefficients"].items()) EXPECT_NEAR(a.number(), 1, 1e-11);
}

// With Φᵢ = xⁱ − xⁱ⁺¹, Kᵢⱼ is a sum of four ∫ (xᵐ)′(xⁿ)′ = mn / (m + n − 1).
TEST(Ritz, ConditionNumberOfMonomialsIsThatOfTheirHilbertLikeMatrix) {
  const auto pair = [](double m, double n) { return m * n / (m + n - 1); };
  Matrix stiffness(7, 7);
  for (int i = 1; i <= 7; ++i) {
    for (int j = 1; j <= 7; ++j) {
      stiffness(i - 1, j - 1) = pair(i, j) - pair(i + 1, j) - pair(i, j + 1) + pair(i + 1, j + 1);
    }
  }
  const Vector values = eigenvalues(stiffness);
  const Row row =
      last({.domain = unit_interval, .source = 1}, Ritz{.degree = {6}, .basis = "monomial"});
  EXPECT_NEAR(row.details["condition"].number() * values[0] / values[6], 1, 0.01);
}

// The sines are orthogonal, and the k-th has stiffness (kπ)²/2.
TEST(Ritz, ConditionNumberOfNSinesIsNSquared) {
  for (const Row& row :
       rows({.domain = unit_interval, .source = 1}, Ritz{.terms = {1, 5, 50}, .basis = "sine"})) {
    EXPECT_NEAR(row.details["condition"].number() / (*row.size * *row.size), 1, 0.01);
  }
}

TEST(Ritz, NumericallyDependentFunctionsStillGiveTheRightF) {
  Ritz own;
  for (int i = 1; i <= 30; ++i) own.functions.push_back(pow(Formula("x"), i) * Formula("1 - x"));
  const Problem problem{.domain = unit_interval, .loads = {{0.3, 1}}};
  const std::vector<Row> ladder = rows(problem, own);
  expect_falls(ladder, -0.21);
  EXPECT_NEAR(*ladder[11].functional, *last(problem, Ritz{.terms = {12}}).functional, 1e-9);
}

// Other shapes.

TEST(Ritz, OneTermSolvesTorsionOfTheTriangleTheEllipseAndTheBall) {
  const auto one_term = [](const Domain& shape) {
    return *last({.domain = shape, .source = 2}, Ritz{.degree = {0}}).functional;
  };
  EXPECT_NEAR(one_term(Polygon{{{0, 0}, {1, 0}, {0.5, std::sqrt(3) / 2}}}), -std::sqrt(3) / 80,
              1e-14);
  EXPECT_NEAR(one_term(Ellipse{{2, 1}, {5, -3}}), -8 * pi / 5, 1e-12);
  EXPECT_NEAR(one_term(Ellipse{{1, 1, 1}}), -16 * pi / 45, 1e-13);
}

TEST(Ritz, CoaxialCableHasItsCapacitanceWhateverTheHole) {
  for (const double inner : {0.5, 0.01}) {
    const Problem cable{.domain = Annulus{inner, 1}, .boundary = {{"inner", {1}}, {"outer", {}}}};
    const std::vector<Row> ladder = rows(cable, Ritz{.degree = {0, 4, 12}});
    const double minimum = -2 * pi / std::log(inner);
    expect_falls(ladder, minimum, 1e-10);
    EXPECT_NEAR(*ladder.back().functional, minimum, 1e-5) << inner;
  }
}

TEST(Ritz, ManufacturedRobinDataConvergeOnCurvedAndSlantedBoundaries) {
  const Formula exact = "exp(x) * sin(y) + x^2";
  const Condition robin{
      Formula("nx") * derivative(exact, "x") + Formula("ny") * derivative(exact, "y") + 2 * exact,
      true, 2};
  for (const Domain& shape :
       {Domain(Ellipse{{1, 0.5}}), Domain(Annulus{0.5, 1}), Domain(l_shape)}) {
    const Problem problem{
        .domain = shape, .boundary = {{"rest", robin}}, .exact = exact, .manufactured = true};
    EXPECT_LT(*last(problem, Ritz{.degree = {12}, .corners = false}).gap, 1e-14) << shape.index();
  }
}

TEST(Ritz, CornerTermsCureTheLShape) {
  const Problem problem{.domain = l_shape, .source = 1};
  const std::vector<Row> ladder = rows(problem, Ritz{.degree = {2, 6, 10, 14}});
  expect_falls(ladder, l_shape_minimum, 1e-10);
  EXPECT_LT(*ladder.back().functional - l_shape_minimum, 1e-6);
  EXPECT_GT(*last(problem, Ritz{.degree = {10}, .corners = false}).functional - l_shape_minimum,
            1e-4);
}

TEST(Ritz, CornerTermsCureAChangeOfConditionOnAStraightSide) {
  const Problem motz{.domain = Polygon{{{-1, 0}, {0, 0}, {1, 0}, {1, 1}, {-1, 1}}},
                     .boundary = {{"edge1", {}}, {"edge3", {500}}, {"rest", insulated}}};
  const std::vector<Row> ladder = rows(motz, Ritz{.degree = {2, 12}});
  expect_falls(ladder, 170158.543265, 1e-3);
  EXPECT_NEAR(*ladder.back().functional, 170158.543265, 1);
}

TEST(Ritz, LiftIgnoresTheFormulaInsideTheDomain) {
  const auto ladder = [](const char* boundary) {
    return rows({.domain = Polygon{{{0, 0}, {2, 0}, {0, 2}}}, .boundary = {{"rest", {boundary}}}},
                Ritz{.degree = {0, 3}});
  };
  const std::vector<Row> plain = ladder("exp(x) * cos(y)");
  const std::vector<Row> bumped = ladder("exp(x) * cos(y) + 50 * x * y * (2 - x - y) * sin(3*x)");
  for (const int i : {0, 1}) EXPECT_NEAR(*plain[i].functional, *bumped[i].functional, 1e-9);
}

// Boundary values that jump or kink.

// By symmetry each of the n sides of a square or a cube contributes 1/n at the center.
TEST(Ritz, OneHotSideHasInfiniteEnergyAndItsShareAtTheCenter) {
  const Problem square{.domain = unit_square,
                       .boundary = {{"ymax", {1}}, {"rest", {}}},
                       .probes = {{0.5, 0.5}, {0.5, 0.75}}};
  EXPECT_THAT(solve(square).notes.at(0), ::testing::HasSubstr("infinite"));
  const Row row = last(square, Ritz{.degree = {16}});
  EXPECT_FALSE(row.functional);
  EXPECT_NEAR(probe(row, 0), 0.25, 1e-11);
  EXPECT_NEAR(probe(row, 1), 0.54052921825951, 1e-11);

  const Problem cube{
      .domain = unit_cube, .boundary = {{"zmax", {1}}, {"rest", {}}}, .probes = {{0.5, 0.5, 0.5}}};
  EXPECT_NEAR(probe(last(cube, Ritz{.degree = {8}})), 1.0 / 6, 1e-6);
}

TEST(Ritz, HalfHotDiskMatchesPoissonsIntegral) {
  const Problem disk{.domain = Ellipse{{1, 1}},
                     .boundary = {{"rest", {"if(y > 0, 1, 0)"}}},
                     .probes = {{0.3, 0.4}}};
  EXPECT_NEAR(probe(last(disk, Ritz{.degree = {8}})), 0.5 + std::atan(0.8 / 0.75) / pi, 1e-9);
}

// The tent has sine coefficients 4 sin(nπ/2) / (nπ)², and each mode has energy (nπ/2) coth nπ.
TEST(Ritz, KinkInTheBoundaryValuesCostsNoAccuracy) {
  double minimum = 0;
  for (double n = 200'001; n > 0; n -= 2) minimum += 8 / std::pow(n * pi, 3) / std::tanh(n * pi);
  const Problem tent{.domain = unit_square,
                     .boundary = {{"ymax", {"min(x, 1 - x)"}}, {"rest", {}}}};
  EXPECT_NEAR(*last(tent, Ritz{.degree = {12}}).functional, minimum, 1e-9);
}

// Properties, on seeded random problems.

Polygon random_star(std::mt19937& random) {
  std::uniform_real_distribution<double> radius(0.5, 1), jitter(-0.3, 0.3);
  Polygon star;
  const int n = 4 + static_cast<int>(random() % 3);
  for (int i = 0; i < n; ++i) {
    const std::complex<double> z = std::polar(radius(random), 2 * pi * (i + jitter(random)) / n);
    star.vertices.push_back({z.real(), z.imag()});
  }
  return star;
}

TEST(Property, FNeverRisesWithTheBasisNorFallsBelowTrefftz) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 6; ++trial) {
    const Problem problem{
        .domain = random_star(random), .source = "1 + x", .boundary = {{"rest", {"sin(x + 2*y)"}}}};
    expect_falls(rows(problem, Ritz{.degree = range(0, 6)}),
                 *last(problem, Trefftz{.degree = {10}}).functional, 1e-10);
  }
}

// Under z → az + b, the torsion function scales as |a|² and F as |a|⁴.
TEST(Property, MovingTurningAndScalingADomainScalesFAsTheFourthPower) {
  std::mt19937 random(2);
  std::uniform_real_distribution<double> any(-3, 3);
  for (int trial = 0; trial < 6; ++trial) {
    const Polygon shape = trial == 0 ? l_shape : random_star(random);
    const std::complex<double> a = std::polar(std::pow(10, any(random)), any(random));
    const std::complex<double> b = 10.0 * a * any(random);
    Polygon moved;
    for (const auto& [x, y] : shape.vertices) {
      const std::complex<double> z = a * std::complex(x, y) + b;
      moved.vertices.insert(moved.vertices.begin(), {z.real(), z.imag()});
    }
    const double f = *last({.domain = shape, .source = 1}, Ritz{.degree = {4}}).functional;
    const double g = *last({.domain = moved, .source = 1}, Ritz{.degree = {4}}).functional;
    EXPECT_NEAR(g / std::pow(std::abs(a), 4) / f, 1, 1e-7) << trial;
  }
}

TEST(Defaults, GrowTheBasisUntilABoundaryLayerIsResolved) {
  const Problem layer{.domain = unit_interval,
                      .conductivity = 1e-6,
                      .reaction = 1,
                      .source = 1,
                      .probes = {{0.001}}};
  EXPECT_NEAR(solve(layer).summary["probes"].items().at(0).number(), 1 - std::exp(-1), 1e-7);
}

// Past 500 polynomials the matrix is assembled on a grid. The smaller systems are its leading
// blocks, so they must be those of the plain tables.
TEST(Ritz, ALargeBasisBeginsWithTheSystemOfASmallOne) {
  const Problem plane{.domain = l_shape,
                      .conductivity = "2 + x*y",
                      .reaction = "exp(x)",
                      .source = 1,
                      .boundary = {{"edge2", {1, true, 3}}, {"rest", {0}}}};
  const Problem solid{.domain = Ellipse{{1, 2, 1}},
                      .conductivity = "2 + sin(z)",
                      .source = "exp(x)",
                      .boundary = {{"rest", {"x*y"}}}};
  const Problem inclusion{
      .domain = unit_square, .conductivity = "if(x + 2*y < 1, 3, 1)", .source = 1};
  for (const auto& [problem, top] : {std::pair{plane, 31}, {solid, 13}, {inclusion, 30}}) {
    const std::vector<Row> large = rows(problem, Ritz{.degree = {4, top}});
    const double small = *rows(problem, Ritz{.degree = {4}})[0].functional;
    EXPECT_NEAR(*large[0].functional, small, 1e-9 * std::abs(small)) << top;
    EXPECT_LT(*large[1].functional, small) << top;
  }
}

TEST(Ritz, ReachesRoundOffOnADiskWithManyUnknowns) {
  const Problem disk{
      .domain = Ellipse{{1, 1}}, .exact = "(1 - x^2 - y^2) * sin(9*x + 5*y)", .manufactured = true};
  EXPECT_LT(*last(disk, Ritz{.degree = {36}}).gap, 1e-12);
}

TEST(Program, WrongInputIsAnInputError) {
  const Problem robin{.domain = unit_interval, .boundary = {{"rest", {.value = 1, .transfer = 2}}}};
  EXPECT_THROW(std::ignore = solve(robin), InputError);
  const Comparison found = solve(torsion, {Ritz{.degree = {2}}});
  EXPECT_THROW(std::ignore = found["rits"], InputError);
  EXPECT_THROW(std::ignore = potential(found["ritz"].rows[0])(Points::Zero(3, 1)), InputError);
}

}  // namespace
}  // namespace ritzkit::dirichlet::testing
