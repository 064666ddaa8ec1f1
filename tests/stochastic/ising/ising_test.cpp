#include <ritzkit/stochastic/ising/blocks.hpp>
#include <ritzkit/stochastic/ising/ising.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

namespace ritzkit::ising {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

double magnetisation(const Row& row) { return row.details["magnetisation"].number(); }
Row exact(const Problem& problem) { return solve(problem, {Exact{}})["exact"].rows.at(0); }
Row mean_field(const Problem& problem) { return solve(problem)["mean_field"].rows.at(0); }

/// Couplings of both signs between all pairs, and a field that differs from spin to spin.
Problem spin_glass(int spins, double beta) {
  Problem problem{.beta = beta, .couplings = Matrix::Zero(spins, spins), .field = {}};
  for (int i = 0; i < spins; ++i) {
    problem.field.push_back(0.3 * std::cos(5.0 * i));
    for (int j = 0; j < i; ++j) problem.couplings(i, j) = std::sin(1.0 + i * i + 7.0 * j * i);
  }
  return problem;
}

Points all_states(Index spins) {
  return Points::NullaryExpr(1 << spins, spins,
                             [](Index state, Index i) { return state >> i & 1 ? 1.0 : -1.0; });
}

Array log_weights(const Model& model, const Points& states) {
  Array result = (states.matrix() * model.bias.matrix()).array();
  for (const auto& [i, j, strength] : model.bonds)
    result += strength * states.col(i) * states.col(j);
  return result;
}

TEST(Exact, TransferMatrixAgreesWithListingEveryState) {
  for (const Problem& problem :
       {spin_glass(11, 0.7),
        Problem{.lattice = {4, 3}, .beta = 0.5, .coupling = -1, .field = {0.2}},
        Problem{.lattice = {3, 2, 2}, .periodic = false, .beta = 0.3, .field = {-0.4}}}) {
    const Model model = pose(problem);
    const Points states = all_states(model.spins());
    const Array weights = log_weights(model, states).exp();
    const Row row = exact(problem);
    EXPECT_NEAR(*row.functional, -std::log(weights.sum()), 1e-12);
    EXPECT_NEAR(magnetisation(row), (weights * states.rowwise().mean()).sum() / weights.sum(),
                1e-12);
  }
}

// A field of 1e-300 changes nothing but the route.
TEST(Exact, KaufmansFormulaAgreesWithTheTransferMatrix) {
  for (const double beta : {0.0, 1e-6, 0.2, 0.44068679350977, 0.6, 5.0, 500.0}) {
    for (const auto& [lattice, coupling] :
         {std::pair(std::vector{5, 3}, 1.0), std::pair(std::vector{4, 6}, -1.0)}) {
      Problem problem{.lattice = lattice, .beta = beta, .coupling = coupling};
      const double closed_form = *exact(problem).functional;
      problem.field = {1e-300};
      EXPECT_NEAR(closed_form / *exact(problem).functional, 1, 1e-13) << beta;
    }
  }
}

TEST(Exact, AnOpenChainIsAProductOverItsBonds) {
  const Row row = exact({.lattice = {1000}, .periodic = false, .beta = 0.8});
  EXPECT_NEAR(*row.functional, -std::log(2) - 999 * std::log(2 * std::cosh(0.8)), 1e-9);
}

// A triangle of opposed spins has six ground states, each with one bond broken.
TEST(Exact, NoTemperatureIsTooLowForAFrustratedSum) {
  EXPECT_NEAR(*exact({.lattice = {3}, .beta = 1e4, .coupling = -1}).functional, -1e4 - std::log(6),
              1e-10);
}

TEST(Exact, ALargeTorusHasOnsagersFreeEnergy) {
  for (const double beta : {0.3, 0.6}) {
    const double phases = beta > 0.44 ? 2 : 1;
    EXPECT_NEAR(*exact({.lattice = {128, 128}, .beta = beta}).functional,
                128 * 128 * onsager_functional(beta) - std::log(phases), 1e-8);
  }
}

TEST(Onsager, TheCriticalFreeEnergyHoldsCatalansConstant) {
  const double critical = std::asinh(1.0) / 2, catalan = 0.915965594177219;
  EXPECT_NEAR(onsager_functional(critical), -std::log(2) / 2 - 2 * catalan / std::numbers::pi,
              1e-12);
  EXPECT_EQ(onsager_magnetisation(0.999 * critical), 0);
  EXPECT_NEAR(onsager_magnetisation(std::asinh(2.0) / 2), std::pow(15.0 / 16, 0.125), 1e-14);
}

TEST(MeanField, LeavesTheSaddleForTheRootOfTheCurieWeissEquation) {
  for (const double beta : {0.2501, 0.3, 1.0, 300.0}) {
    const Row row = mean_field({.lattice = {6, 6}, .beta = beta});
    const double m = magnetisation(row);
    EXPECT_TRUE(row.converged);
    EXPECT_GT(m, 0.03);
    EXPECT_NEAR(m, std::tanh(4 * beta * m), 1e-10) << beta;
  }
}

TEST(MeanField, IsDisorderedDownToTheCriticalTemperature) {
  for (const double beta : {0.0, 0.2, 0.25}) {
    const Row row = mean_field({.lattice = {6, 6}, .beta = beta});
    EXPECT_TRUE(row.converged);
    EXPECT_EQ(magnetisation(row), 0);
    EXPECT_NEAR(*row.functional, -36 * std::log(2), 1e-12);
  }
}

TEST(MeanField, FollowsAWeakFieldAndNotTheMetastableState) {
  EXPECT_LT(magnetisation(mean_field({.lattice = {6, 6}, .beta = 1, .field = {-1e-3}})), -0.99);
}

TEST(MeanField, AnAntiferromagnetOnAnEvenLatticeIsAFerromagnetInDisguise) {
  const Row row = mean_field({.lattice = {8, 8}, .beta = 0.5, .coupling = -1});
  EXPECT_NEAR(*row.functional, *mean_field({.lattice = {8, 8}, .beta = 0.5}).functional, 1e-11);
  EXPECT_NEAR(magnetisation(row), 0, 1e-12);
}

TEST(MeanField, AColdSpinGlassFindsItsGroundState) {
  const Row row = mean_field(spin_glass(16, 50));
  EXPECT_TRUE(row.converged);
  EXPECT_LT(*row.gap, 1e-3);
}

// Just below the critical temperature D − K is nearly a Laplacian, whose condition grows like L².
TEST(MeanField, MultigridTakesNoMoreStepsOnALargerLattice) {
  for (const auto& [side, coupling] : {std::pair{32, 1.0}, {128, 1.0}, {99, -1.0}}) {
    const Model model =
        pose({.lattice = {side, side}, .periodic = false, .beta = 0.25, .coupling = coupling});
    Multigrid multigrid(model.spins(), model.bonds);
    ASSERT_TRUE(multigrid.set_diagonal(Vector::Ones(model.spins())));
    const Vector b = Array::LinSpaced(model.spins(), 0, 1e3).square().sin() + 1;
    const Krylov found = conjugate_gradients(
        ConjugateGradients::Operators{
            .times = [&](Vector& v, Vector& image) { image = v.array() - exerted(model.bonds, v); },
            .precondition = [&](Vector& r, Vector& z) { z = multigrid.cycle(r); }},
        b, 1e-8, 100);
    EXPECT_LE(found.iterations, 16) << side;
    const Array x = found.solution;
    EXPECT_LT((x - exerted(model.bonds, x) - b.array()).abs().maxCoeff(), 1e-4) << side;
  }
}

TEST(BlockMeanField, FreeEnergyFallsToTheExactOneAsTheBlocksGrow) {
  for (const Problem& problem :
       {Problem{.lattice = {4, 4}, .beta = 0.2, .field = {0.5}}, spin_glass(8, 1.5),
        Problem{.lattice = {8, 5}, .periodic = false, .beta = 0.5}}) {
    const Comparison result = solve(problem, {MeanField{.block = {1, 2, 4, 8}}});
    double before = INFINITY;
    for (const Row& row : result["mean_field"].rows) {
      EXPECT_TRUE(row.converged);
      EXPECT_LE(*row.functional, before + 1e-12);
      before = *row.functional;
    }
    EXPECT_NEAR(before, *result["exact"].rows.at(0).functional, 1e-12);
    EXPECT_TRUE(result["mean_field"].rows.back().round_off);
  }
}

TEST(BlockMeanField, TheGapIsTheDivergenceOfTheTrialDensity) {
  const Problem problem{.lattice = {3, 3}, .beta = 0.4, .field = {0.1}};
  const Row row = solve(problem, {MeanField{.block = {2}}})["mean_field"].rows.at(0);
  const Points states = all_states(9);
  const Array q = (*row.trial)(states), weights = log_weights(pose(problem), states).exp();
  EXPECT_NEAR(q.sum(), 1, 1e-13);
  EXPECT_NEAR((q * (q / weights * weights.sum()).log()).sum(), *row.gap, 1e-12);
}

TEST(BlockMeanField, TheResidualIsTheDerivativeOfF) {
  const Problem problem = spin_glass(7, 0.9);
  for (const int side : {1, 3}) {
    const BlockSystem system(std::make_shared<Model>(pose(problem)), blocks_of(problem, side));
    const Vector a = Vector::LinSpaced(7, -1, 0.7), residual = system.linearise(a).residual;
    for (int i = 0; i < 7; ++i) {
      const Vector h = 1e-5 * Vector::Unit(7, i);
      EXPECT_NEAR(residual[i], (system.functional(a + h) - system.functional(a - h)) / 2e-5, 1e-8);
    }
  }
}

TEST(BlockMeanField, NewtonStartedOnTheSaddleLeavesIt) {
  const Problem problem{.lattice = {4, 4}, .beta = 0.35};
  BlockSystem system(std::make_shared<Model>(pose(problem)), blocks_of(problem, 2));
  system.look_for_saddles(Array::LinSpaced(16, -1, 2));
  const Solution solution = ritzkit::solve(system, Vector::Zero(16));
  EXPECT_TRUE(solution.converged);
  EXPECT_NEAR(solution.functional,
              *solve(problem, {MeanField{.block = {2}}})["mean_field"].rows.at(0).functional,
              1e-11);
}

TEST(IsingInput, IsRefusedWithTheReason) {
  const auto refuses = [](const Problem& problem, const Method& method, const char* words) {
    EXPECT_THAT([&] { check(problem, {method}); }, ThrowsMessage<InputError>(HasSubstr(words)));
  };
  refuses({}, MeanField{}, "either a lattice");
  refuses({.lattice = {4, 4}, .beta = -1}, MeanField{}, "cannot be negative");
  refuses({.lattice = {4}, .field = {1, 2}}, MeanField{}, "2 values for 4 spins");
  refuses({.lattice = {100'000, 100'000}}, MeanField{}, "[2048, 2048]");
  refuses({.couplings = Matrix{{0, 1}, {2, 0}}}, MeanField{}, "symmetric");
  refuses({.couplings = Matrix::Zero(2, 3)}, MeanField{}, "square");
  refuses({.lattice = {64, 64}}, MeanField{.block = {32}}, "largest side that fits");
}

TEST(IsingInput, TheExactSumReachesTheSizesThatItsRefusalNames) {
  const auto fits = [](const Problem& problem) {
    try {
      return check(problem, {Exact{}}), true;
    } catch (const InputError&) {
      return false;
    }
  };
  for (const int more : {0, 1}) {
    EXPECT_EQ(fits(spin_glass(26 + more, 1)), !more);
    EXPECT_EQ(fits({.lattice = {12 + more, 12 + more}, .field = {1}}), !more);
    EXPECT_EQ(fits({.lattice = {23 + more, 23 + more}, .periodic = false}), !more);
  }
}

}  // namespace
}  // namespace ritzkit::ising
