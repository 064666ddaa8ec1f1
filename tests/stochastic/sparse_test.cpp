#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/stochastic/sampler/bridge.hpp>
#include <ritzkit/stochastic/sparse/newton.hpp>

#include "stochastic/support.hpp"

#include <Eigen/LU>

namespace ritzkit::bayes {
namespace {

/// Twelve effects in 48 rows, with a sum, and with rows in which two unknowns are one input.
Model tangled_model() {
  const Array row = Array::LinSpaced(48, 0, 47);
  const Array group = 1 + (row / 4).floor(), other = 1 + row - 12 * (row / 12).floor();
  return pose({.parameters = {"m", "tau > 0", "a[12]"},
               .data = {{"g", group}, {"h", other}, {"y", Array(row.sin())}},
               .model = "m ~ normal(0, 3) \n tau ~ half_normal(1) \n a ~ student_t(4, m, tau) \n"
                        "y ~ normal(a[g] * a[h] + exp(mean(a)), 1)"});
}

Model arrow_model() {
  const Array y = Array::LinSpaced(30, 0, 29).sin();
  return pose({.parameters = {"m", "a[30]"},
               .data = {{"y", y}},
               .model = "m ~ normal(0, 3) \n a ~ normal(m, 2) \n y ~ normal(a, 1)"});
}

Matrix whole(const SparseMatrix& lower) {
  return Matrix(lower).selfadjointView<Eigen::Lower>().toDenseMatrix();
}

TEST(ReverseGradient, AgreesWithForwardModeAndIgnoresTheBranchNotTaken) {
  const Formula f("if(x > 0, sqrt(x) * y, y^2) + exp(x * y) * abs(y)");
  const auto gradient = reverse_gradient(f, [](const std::string&) { return true; });
  const Points points{{2, -1.5}, {-3, 0.5}};
  for (const char* name : {"x", "y"}) {
    const Points both = Program({gradient.at(name), derivative(f, name)}, {"x", "y"})(points);
    EXPECT_LT((both.col(0) - both.col(1)).abs().maxCoeff<Eigen::PropagateNaN>(), 1e-13) << name;
  }
}

TEST(SparseHessian, IsTheDerivativeOfTheGradient) {
  const Energy energy(tangled_model());
  const Vector x = Array::LinSpaced(14, 1, 14).cos() / 2;
  const Matrix hessian = whole(energy.sparse_hessian(x));
  constexpr double h = 1e-5;  // Central differences are then good to about 10⁻⁸.
  const Matrix steps = h * Matrix::Identity(14, 14);
  const Points differences = energy.gradient(steps.rowwise() + x.transpose()).gradient -
                             energy.gradient((-steps).rowwise() + x.transpose()).gradient;
  EXPECT_LT((hessian - differences.matrix() / (2 * h)).cwiseAbs().maxCoeff(), 1e-6);
}

TEST(Energy, GivesEightPointsWhatItGivesEachAlone) {
  const Energy energy(tangled_model());
  std::mt19937_64 random;
  const Points x = standard_normals(8, 14, random) / 2;
  const Jet together = energy.gradient(x);
  for (Index i = 0; i < x.rows(); ++i) {
    const Jet alone = energy.gradient(x.row(i));
    EXPECT_NEAR(together.value(i), alone.value(0), 1e-11);
    EXPECT_LT((together.gradient.row(i) - alone.gradient).abs().maxCoeff(), 1e-11);
  }
}

TEST(SparseNormal, AnArrowHasNoFillAndTheCovarianceOfItsInverse) {
  const Model model = arrow_model();
  const Energy energy(model);
  const Sparsity sparsity = sparsity_of(model, energy);
  EXPECT_EQ(sparsity.global, std::vector{0});
  EXPECT_EQ(sparsity.factor_entries, 31 + 30);

  const SparseMatrix precision = energy.sparse_hessian(Vector::Zero(31));
  const SparseNormal normal =
      SparseNormal::from_precision(Vector::Ones(31), precision, sparsity.order).value();
  const Matrix covariance = whole(precision).inverse();
  const Matrix axes = normal.deviations(Matrix::Identity(31, 31));
  EXPECT_LT((axes.transpose() * axes - covariance).cwiseAbs().maxCoeff(), 1e-12);
  EXPECT_LT((normal.sd().square() - covariance.diagonal().array()).abs().maxCoeff(), 1e-12);
  EXPECT_NEAR(normal.log_determinant(), std::log(covariance.determinant()) / 2, 1e-10);
  EXPECT_TRUE(normal.whiten(normal.colour(axes)).isApprox(axes.array()));
}

/// The arrow's posterior, which is Gaussian, with its ln Z and exact draws.
struct KnownArrow {
  Model model = arrow_model();
  Energy energy{model};
  SparseNormal posterior;
  double log_evidence;
  Points draws;

  KnownArrow() {
    const Sparsity sparsity = sparsity_of(model, energy);
    const Solution mode = solve(SparsePointSystem(model, energy, sparsity), Vector::Zero(31));
    posterior = SparseNormal::from_precision(
                    mode.coefficients, energy.sparse_hessian(mode.coefficients), sparsity.order)
                    .value();
    log_evidence = posterior.log_determinant() + 31 * ln_2pi / 2 - mode.functional;
    std::mt19937_64 random;
    draws = posterior.colour(standard_normals(1024, 31, random));
  }
};

TEST(Bridge, AnnealsBetweenDensitiesThatShareNoDraws) {
  const KnownArrow known;
  SparseNormal far = known.posterior;
  far.mean = far.colour(Points::Constant(1, 31, 1.5)).transpose();  // KL = 31 · 1.5² / 2 = 35.
  const Remainder remainder{known.energy, far};
  EXPECT_FALSE(bridge_evidence(remainder, known.draws, {.draws = 1024}));
  const Evidence evidence =
      bridge_evidence(remainder, known.draws, {.draws = 1024, .step = 0.8, .operations = 1e8})
          .value();
  EXPECT_LT(evidence.error, 0.3);
  EXPECT_NEAR(evidence.log, known.log_evidence, 2 * evidence.error);
}

TEST(Stein, TellsDrawsThatLackATailFromTrueOnes) {
  KnownArrow known;
  const Remainder remainder{known.energy, known.posterior};
  EXPECT_LT(stein_discrepancy(remainder, known.draws), 4);
  Points z = known.posterior.whiten(known.draws);
  z.col(0) = (z.col(0) < -1).select(-z.col(0), z.col(0));
  EXPECT_GT(stein_discrepancy(remainder, known.posterior.colour(z)), 6);
}

}  // namespace
}  // namespace ritzkit::bayes
