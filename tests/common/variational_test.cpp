#include <ritzkit/common/algebra/krylov.hpp>
#include <ritzkit/common/basis/polynomials.hpp>
#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/common/core/error.hpp>
#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/common/machine.hpp>
#include <ritzkit/common/variational/ladder.hpp>

#include <gtest/gtest.h>
#include <sched.h>

#include <cmath>

namespace ritzkit {
namespace {

/// F(x, y) from a formula.
class Surface : public StationaritySystem {
 public:
  explicit Surface(const Formula& f) {
    const std::vector<Formula> g = gradient(f, {"x", "y"});
    const Formula mixed = derivative(g[0], "y");
    program_ = Program({f, g[0], g[1], derivative(g[0], "x"), mixed, mixed, derivative(g[1], "y")},
                       {"x", "y"});
  }

  double functional(const Vector& a) const override { return all(a)(0); }

  Linearisation linearise(const Vector& a) const override {
    const Vector v = all(a);
    return with_hessian(v(0), v.segment(1, 2), [v] { return Matrix(v.tail(4).reshaped(2, 2)); });
  }

 private:
  Vector all(const Vector& a) const { return program_(Points(a.transpose())).transpose(); }
  Program program_;
};

Vector at(double x, double y) { return Vector{{x, y}}; }

TEST(Solve, BothSolversGoDownhillToTheEndOfRosenbrocksValley) {
  for (const Solver solver : {Solver::newton, Solver::descent}) {
    const Solution s =
        solve(Surface("1 + (1 - x)^2 + 100 * (y - x^2)^2"), at(-1.2, 1), {.solver = solver});
    EXPECT_TRUE(s.converged) << s.reason;
    EXPECT_LT((s.coefficients - at(1, 1)).norm(), solver == Solver::newton ? 1e-10 : 1e-5);
    for (std::size_t i = 1; i < s.history.size(); ++i)
      EXPECT_LE(s.history[i], s.history[i - 1] + 1e-12);
  }
}

TEST(Solve, LeavesASaddleOnWhichItStarts) {
  for (const Solver solver : {Solver::newton, Solver::descent}) {
    const Solution s = solve(Surface("x^2 + (y^2 - 1)^2"), at(0, 0), {.solver = solver});
    EXPECT_TRUE(s.converged) << s.reason;
    EXPECT_NEAR(std::abs(s.coefficients(1)), 1, 1e-6);
  }
}

TEST(Solve, NewtonDoesNotDependOnUnits) {
  const Solution s = solve(Surface("1e-20 * (cosh(x / 1e-6 - 1) + cosh(y / 1e6 - 2))"), at(0, 0));
  EXPECT_TRUE(s.converged) << s.reason;
  EXPECT_NEAR(s.coefficients(0), 1e-6, 1e-16);
  EXPECT_NEAR(s.coefficients(1), 2e6, 1e-4);
}

// On x² + y² a fixed step s multiplies A by 1 − 2s.
TEST(Solve, FixedStepsAreTakenAsGivenAndAreNotCalledConverged) {
  const Solution s =
      solve(Surface("x^2 + y^2"), at(1, 0),
            {.solver = Solver::descent, .iterations = 3, .step = 0.25, .keep_iterates = true});
  ASSERT_EQ(s.iterates.size(), 4);
  EXPECT_EQ(s.iterates[3](0), 0.125);
  EXPECT_FALSE(s.converged);
}

TEST(Solve, AFunctionalWithoutAMinimumNeverConverges) {
  for (const char* f : {"x + y^2", "y^2 - x^2", "y^2 - log(1 + x^2)", "sqrt(x - 2)"}) {
    EXPECT_FALSE(solve(Surface(f), at(1, 1)).converged) << f;
  }
}

TEST(Solve, StopsWhenAsked) {
  std::stop_source source;
  source.request_stop();
  EXPECT_THROW((void)solve(Surface("x^2 + y^2"), at(1, 1), {}, source.get_token()), Cancelled);
}

/// Gaps of h⁴ on halved cells, and a fourth rung that fails.
class Halving : public Ladder {
 public:
  std::optional<Rung> next(const Solution* last) override {
    if ((h_ /= 2) < 0.1) throw SolveError("too fine");
    return Rung{&system_, last ? last->coefficients : at(3, 3)};
  }
  void measure(const Solution&, Row& row, Series&) override {
    row.h = h_;
    row.gap = std::pow(h_, 4);
  }

 private:
  Surface system_{"1 + x^2 + y^2"};
  double h_ = 1;
};

TEST(Climb, StartsFromTheLastSolutionAndKeepsTheRowsBeforeAFailure) {
  Halving ladder;
  const Series series = climb(ladder, {.uniform = true});
  ASSERT_EQ(series.rows.size(), 3);
  EXPECT_EQ(series.rows[1].iterations, 0);
  EXPECT_NEAR(series.rows[2].rate.value(), 2, 1e-14);
  EXPECT_EQ(series.failure, "too fine");
  EXPECT_FALSE(series.succeeded());
}

// T = C⁻¹ S is symmetric in the inner product of C whenever S is symmetric.
TEST(ConjugateGradients, EndInAsManyStepsAsUnknownsOrAtNegativeCurvature) {
  const Vector c{{1, 2, 5}}, b{{1, -1, 2}};
  Matrix s{{4, 1, 0}, {1, 3, 1}, {0, 1, 2}};
  const SymmetricOperator t{
      [&](const Vector& v, const Vector&) -> Vector { return product(s, v).cwiseQuotient(c); },
      [&](const Vector& v) -> Vector { return c.cwiseProduct(v); }};
  const Krylov found = conjugate_gradients(t, b, 1e-12, 10);
  EXPECT_EQ(found.iterations, 3);
  EXPECT_LT((product(s, found.solution) - c.cwiseProduct(b)).norm(), 1e-13);
  s(1, 1) = -3;
  const Vector negative = conjugate_gradients(t, b, 1e-12, 10).negative.value();
  EXPECT_LT(inner(negative, product(s, negative))(0, 0), 0);
}

TEST(Quadrature, GaussRulesAreExactToTheirDegree) {
  for (const int n : {2, 3, 10, 65, 200}) {
    const auto moment = [](const Rule& rule, int k) {
      return (rule.weights * rule.points.col(0).pow(k)).sum();
    };
    EXPECT_NEAR(moment(gauss_legendre(n, 0, 1), 2 * n - 1) * 2 * n, 1, 1e-13) << n;
    EXPECT_NEAR(moment(gauss_lobatto(n, 0, 1), 2 * n - 3) * (2 * n - 2), 1, 1e-13) << n;
    const Rule normal = gauss_hermite(n);
    const Matrix weighted =
        hermite(normal.points.col(0), n - 1).values.colwise() * normal.weights.sqrt();
    EXPECT_LT((gram(weighted) - Matrix::Identity(n, n)).norm(), 1e-11) << n;
  }
}

TEST(Polynomials, LagrangeReproducesLegendreWithItsDerivative) {
  const Array nodes = gauss_lobatto(6).points.col(0), x = Array::LinSpaced(9, -1, 1);
  const Matrix nodal = legendre(nodes, 5).values;
  const Tabulation p = legendre(x, 5);
  EXPECT_LT(
      (product(lagrange(x, nodes).derivatives.matrix(), nodal) - p.derivatives.matrix()).norm(),
      1e-12);
  EXPECT_DOUBLE_EQ(p.derivatives(8, 5), 15);  // Pₙ′(1) = n(n + 1)/2
}

TEST(LinearAlgebra, LeastSquaresLeavesOutDependentColumns) {
  const Matrix a{{1, 2, 0}, {1, 2, 1}, {1, 2, 2}}, b{{1}, {3}, {5}};
  EXPECT_LT((product(a, least_squares(a, b)) - b).norm(), 1e-14);
}

TEST(LinearAlgebra, CholeskyByPanelsGivesTheFactor) {
  const Index n = 450;  // min(i, j) + 1 = L Lᵀ for the lower triangle of ones.
  Matrix a = Matrix::NullaryExpr(
      n, n, [](Index i, Index j) { return static_cast<double>(std::min(i, j) + 1); });
  EXPECT_EQ(cholesky(a).value(), Matrix(Matrix::Ones(n, n).triangularView<Eigen::Lower>()));
  a(400, 400) -= 2;
  EXPECT_FALSE(cholesky(a));
}

TEST(Threads, WorkInOrderIsDoneOnceAndLeavesEveryThreadAllItsCores) {
  const auto cores = [] {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 0;
  };
  const int all = cores();
  std::vector<int> seen(100'000);
  in_order(seen.size(), [&](std::size_t i) { seen[i] += cores(); }, [](std::size_t) {});
  EXPECT_EQ(std::ranges::count(seen, all), std::ssize(seen));
}

TEST(Threads, WorkInOrderEndsAtTheFirstFailure) {
  std::vector<std::size_t> finished;
  const auto work = [](std::size_t i) {
    if (i >= 3) throw SolveError(std::to_string(i));
  };
  try {
    in_order(50, work, [&](std::size_t i) { finished.push_back(i); });
  } catch (const SolveError& error) {
    finished.push_back(100 + std::stoi(error.what()));
  }
  EXPECT_EQ(finished, (std::vector<std::size_t>{0, 1, 2, 103}));
}

}  // namespace
}  // namespace ritzkit
