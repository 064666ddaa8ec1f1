#include <ritzkit/deterministic/problem/waves.hpp>

#include "deterministic/support.hpp"

#include <cmath>

namespace ritzkit::dirichlet::testing {
namespace {

const std::map<std::string, Condition> all_free{{"rest", insulated}};

void expect_eigenvalues(const Value& details, const std::vector<double>& exact, double share) {
  const Vector found = details["eigenvalues"].vector();
  ASSERT_EQ(found.size(), std::ssize(exact));
  for (Index i = 0; i < found.size(); ++i)
    EXPECT_NEAR(found[i], exact[i], share * std::max(1.0, std::abs(exact[i]))) << "mode " << i + 1;
}

/// With no method named.
void expect_answer(const Problem& problem, const std::vector<double>& exact, double share = 1e-9) {
  const Comparison found = solve(problem);
  EXPECT_TRUE(found.trustworthy());
  expect_eigenvalues(found.summary, exact, share);
}

// det(K − λM) is a multiple of λ² − 112λ + 1008. Both functions are even, so the second root is far
// above 4π², and the gap must say so.
TEST(Modes, TheStringByHand) {
  const std::vector<Row> ladder = rows({.domain = unit_interval, .modes = 2},
                                       Ritz{.functions = {"x*(1 - x)", "x^2*(1 - x)^2"}});
  expect_eigenvalues(ladder[0].details, {10}, 1e-13);
  EXPECT_FALSE(ladder[0].gap || ladder[0].upper_bound);

  const Row& row = ladder[1];
  expect_eigenvalues(row.details, {56 - std::sqrt(2128.0), 56 + std::sqrt(2128.0)}, 1e-13);
  EXPECT_THAT(texts(row.details["worked"]["mass"][1]), ::testing::ElementsAre("1/140", "1/630"));
  const Vector polynomial = row.details["system"]["characteristic"].vector();
  EXPECT_TRUE((polynomial / polynomial[0]).isApprox(Eigen::Vector3d(1, -112, 1008), 1e-10));
  EXPECT_NEAR(*row.gap, 112 - 5 * pi * pi, 1e-9);
  EXPECT_NEAR(row.details["eigenvalue_errors"][0].number(), 56 - std::sqrt(2128.0) - pi * pi,
              1e-11);
}

// For x(1 − x), R = 10 and ε² = 120 − 100.
TEST(Modes, TemplesBoundHoldsTheFirstEigenvalueFromBelow) {
  const std::vector<Row> ladder =
      rows({.domain = unit_interval, .modes = 1}, Ritz{.degree = {0, 2, 4}});
  EXPECT_NEAR(ladder[0].details["temple_bound"].number(), 10 - 20 / (4 * pi * pi - 10), 1e-10);
  for (const Row& row : ladder) EXPECT_LT(row.details["temple_bound"].number(), pi * pi);
  EXPECT_GT(ladder[2].details["temple_bound"].number(), pi * pi - 1e-5);
}

TEST(Modes, TemplesBoundNeedsAFunctionInTheDomainOfTheOperator) {
  const auto bound = [](const Problem& problem, const Formula& function) {
    return last(problem, Ritz{.functions = {function}}).details["temple_bound"];
  };
  const Problem fixed{.domain = unit_interval, .modes = 1};
  EXPECT_FALSE(bound(fixed, "min(x, 1 - x)").defined());
  EXPECT_FALSE(bound(fixed, "x^1.25 * (1 - x)").defined());
  const Problem free_end{
      .domain = unit_interval, .boundary = {{"xmin", {0}}, {"xmax", insulated}}, .modes = 1};
  EXPECT_FALSE(bound(free_end, "x").defined());
  EXPECT_LT(bound(free_end, "x * (2 - x)").number(), pi * pi / 4);
}

TEST(Modes, BoundsFallAndKeepBothCopiesOfADoubleEigenvalue) {
  const std::vector<double> exact{5.783185962946785, 14.68197064212389, 14.68197064212389};
  const std::vector<Row> ladder =
      rows({.domain = Ellipse{{1, 1}}, .modes = 3}, Ritz{.degree = {1, 3, 5, 11}});
  expect_falls(ladder, exact[0] + 2 * exact[1]);
  expect_eigenvalues(ladder.back().details, exact, 1e-10);
  EXPECT_NEAR(ladder[1].details["eigenvalue_errors"][2].number(),
              ladder[1].details["eigenvalues"][2].number() - exact[2], 1e-9);
}

TEST(Modes, AreNormalisedAndStartUpwards) {
  const Row row = last({.domain = unit_interval, .modes = 3, .density = 2}, Ritz{.degree = {20}});
  for (int i = 0; i < 3; ++i) {
    const double wave = (i + 1) * pi;
    const Points jet = potential(row).mode(i)->jet(Points::Constant(1, 1, 0.1), 3);
    EXPECT_NEAR(jet(0), std::sin(0.1 * wave), 1e-10);
    EXPECT_NEAR(jet(3) / std::pow(wave, 3), -std::cos(0.1 * wave), 1e-7);
  }
  const Matrices matrices = *potential(row).matrices();
  const Vector first = row.details["coefficients"].vector();
  EXPECT_NEAR(first.dot(matrices.mass * first), 1, 1e-12);
  EXPECT_NEAR(first.dot(matrices.stiffness * first), pi * pi / 2, 1e-11);
}

TEST(Modes, AFreeRectangleStartsAtZero) {
  expect_answer({.domain = Box{{{0, 2}, {0, 1}}}, .boundary = all_free, .modes = 5},
                {0, pi * pi / 4, pi * pi, pi * pi, 1.25 * pi * pi});
}

// Trefethen and Betcke's value.
TEST(Modes, CornerTermsResolveTheLShapedDrum) {
  expect_eigenvalues(last({.domain = l_shape, .modes = 1}, Ritz{.degree = {8}}).details,
                     {9.6397238440}, 1e-4);
}

TEST(Modes, HydrogenHasNegativeEigenvalues) {
  expect_answer({.domain = Box{{{0, 80}}},
                 .functional = "integral(u'^2/2 - u^2/x) / integral(u^2)",
                 .modes = 3},
                {-0.5, -0.125, -1 / 18.0});
}

TEST(Modes, ATrialFormulaGivesTheFirstEigenvalue) {
  const Row row = last({.domain = Box{{{0, 20}}},
                        .functional = "integral(x^2*u'^2/2 - x*u^2) / integral(x^2*u^2)",
                        .conditions = {"u(20) = 0"}},
                       Ritz{.trial = "exp(-a*x^2)", .start = {{"a", 1}}});
  expect_eigenvalues(row.details, {-4 / (3 * pi)}, 1e-10);
  EXPECT_NEAR(*row.gap, 0.5 - 4 / (3 * pi), 1e-8);
}

TEST(Modes, AnyQuotientOfQuadraticFormsIsSolved) {
  // Steklov's problem on the disk has the modes rⁿ cos nθ.
  expect_answer({.domain = Ellipse{{1, 1}},
                 .functional = "integral(u_x^2 + u_y^2) / integral(u^2, boundary)",
                 .boundary = all_free,
                 .modes = 4},
                {0, 1, 1, 2});
  expect_answer(
      {.domain = unit_square,
       .functional = "2 * integral(u_x^2) / integral(u^2) + integral(u_y^2) / integral(u^2)",
       .modes = 2},
      {3 * pi * pi, 6 * pi * pi});
  // A rod with its own mass again at its end has k tan k = 1.
  expect_answer({.domain = unit_interval,
                 .functional = "integral(u'^2) / (integral(u^2) + u(1)^2)",
                 .conditions = {"u(0) = 0"}},
                {std::pow(0.8603335890193797, 2)});
}

TEST(Modes, DependentFunctionsAddNoMode) {
  const Row row = last({.domain = unit_interval, .modes = 3},
                       Ritz{.functions = {"x*(1 - x)", "x^2*(1 - x)", "x*(1 - x)*(0.3 + 0.7*x)"}});
  expect_eigenvalues(row.details, {10, 42}, 1e-10);
  EXPECT_FALSE(row.gap);
}

// The oscillator's modes all vanish at x = 8, so their residuals do not see a well there. That
// holds a mode near −9·10⁴.
TEST(Modes, ANarrowWellIsNotOverlooked) {
  const Problem wells{
      .domain = Box{{{-10, 10}}}, .reaction = "x^2 - 2e5 * exp(-((x - 8) / 0.003)^2)", .modes = 1};
  EXPECT_FALSE(LocalWaves(pose(wells), 1).followed_on_domain(64));
  const Problem oscillator{.domain = wells.domain, .reaction = "x^2", .modes = 1};
  EXPECT_TRUE(LocalWaves(pose(oscillator), 1).followed_on_domain(64));
}

TEST(Modes, AProblemThatIsNotHomogeneousIsRefused) {
  const auto expect_refused = [](const Problem& problem, const char* reason) {
    EXPECT_THAT([&] { (void)solve(problem); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(reason)));
  };
  expect_refused({.domain = unit_interval, .source = 1, .modes = 1}, "a source");
  expect_refused({.domain = unit_interval, .boundary = {{"rest", {2}}}, .modes = 1}, "the value 2");
  expect_refused({.domain = unit_interval, .modes = 1, .density = "x - 0.5"}, "must be positive");
  expect_refused({.domain = unit_interval, .modes = most_modes + 1}, "from 1 to");
  expect_refused({.domain = unit_square, .functional = "integral(u_x^2 + u_y^2) / u(0.5, 0.5)^2"},
                 "spike");
}

// −Δφ = cos πx with no flux has φ = cos(πx)/π² for mean zero.
TEST(Floating, EveryBasisGivesTheSolutionOfMeanZero) {
  const Problem floating{
      .domain = unit_square, .source = "cos(pi*x)", .boundary = all_free, .probes = {{0, 0.5}}};
  for (const Ritz& method :
       {Ritz{.degree = {12}}, Ritz{.terms = {2}, .basis = "sine"},
        Ritz{.degree = {10}, .basis = "monomial"}, Ritz{.functions = {"x", "1", "3 + cos(pi*x)"}},
        Ritz{.trial = "2 + a*cos(pi*x)", .start = {{"a", 1}}}}) {
    const Row row = last(floating, method);
    EXPECT_NEAR(probe(row), 1 / (pi * pi), 1e-8);
    EXPECT_NEAR(*row.functional, -0.5 / (pi * pi), 1e-12);
  }
}

// φ = 1/4 − r²/2 has the source 2, the flux −1 and mean zero on the unit disk.
TEST(Floating, OnADisk) {
  const Row row = last({.domain = Ellipse{{1, 1}},
                        .source = 2,
                        .boundary = {{"rest", {.value = -1, .natural = true}}},
                        .probes = {{0, 0}}},
                       Ritz{.degree = {4}});
  EXPECT_NEAR(probe(row), 0.25, 1e-12);
}

TEST(RitzSolution, EveryRowOfALadderSolvesItsOwnSystem) {
  const Problem plate{.domain = unit_square,
                      .conductivity = "1 + x",
                      .source = "y^2",
                      .boundary = {{"xmin", {"y"}}, {"rest", {1, true}}}};
  for (const Row& row : rows(plate, Ritz{.degree = {1, 2, 5}})) {
    const Matrices system = *potential(row).matrices();
    const Vector force = system.stiffness * row.details["coefficients"].vector();
    EXPECT_TRUE(force.isApprox(system.load, 1e-10)) << row.unknowns << " unknowns";
  }
}

// The torsion of an ellipse is solved by the first function: φ = (4/5)(1 − x²/4 − y²).
TEST(RitzSolution, HasSecondDerivativesAndItsSystem) {
  const Row row = last({.domain = Ellipse{{2, 1}}, .source = 2}, Ritz{.degree = {3}});
  const Points jet = potential(row).jet(Points::Constant(1, 2, 0.3), 2);
  EXPECT_TRUE(jet.rightCols(3).matrix().isApprox(Eigen::RowVector3d(-0.4, 0, -1.6), 1e-11));
  const Matrices matrices = *potential(row).matrices();
  EXPECT_TRUE((matrices.stiffness * row.details["coefficients"].vector()).isApprox(matrices.load));
}

}  // namespace
}  // namespace ritzkit::dirichlet::testing
