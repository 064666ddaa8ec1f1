#include <ritzkit/common/algebra/lobpcg.hpp>

#include <gtest/gtest.h>

#include <numbers>

namespace ritzkit {
namespace {

/// Equal strings that do not touch, each of n springs' joints between two walls.
Matrix strings(Index count, Index n) {
  Matrix k = 2 * Matrix::Identity(count * n, count * n);
  for (Index i = 1; i < k.rows(); ++i) {
    if (i % n > 0) k(i, i - 1) = k(i - 1, i) = -1;
  }
  return k;
}

double string_eigenvalue(int mode, int n) {
  return 2 - 2 * std::cos(mode * std::numbers::pi / (n + 1));
}

Pencil::Map times_matrix(Matrix a) {
  return [a = std::move(a)](Vector& from, Vector& to) { to += a * from; };
}

/// The preconditioner is the inverse of a matrix that is only near K.
Pencil dense_pencil(const Matrix& k, const Matrix& m) {
  const Matrix identity = Matrix::Identity(k.rows(), k.rows());
  const Matrix near = strings(1, k.rows()) / 20 + (k + identity / 100);
  return {
      .size = k.rows(),
      .stiffness = times_matrix(k),
      .mass = times_matrix(m),
      .precondition = times_matrix(solve_cholesky(cholesky(near).value_or(identity), identity))};
}

TEST(Lobpcg, EveryCopyOfATripleEigenvalueIsFound) {
  const Matrix k = strings(3, 30);
  const EigenBlock found = lobpcg(dense_pencil(k, Matrix::Identity(90, 90)), {7});
  ASSERT_EQ(found.outcome, EigenBlock::Outcome::converged);
  for (int i = 0; i < 7; ++i) {
    EXPECT_NEAR(found.values(i) / string_eigenvalue(1 + i / 3, 30), 1, 1e-12) << i;
  }
  EXPECT_TRUE(gram(found.vectors).isIdentity(1e-10));
}

TEST(Lobpcg, AGuardFindsTheModeThatTheStartLacks) {
  Matrix start(40, 3);  // Modes 2, 3 and 4, which have no residual.
  for (int j = 0; j < 3; ++j) {
    start.col(j) = (Array::LinSpaced(40, 1, 40) * (j + 2) * std::numbers::pi / 41).sin();
  }
  const Pencil pencil = dense_pencil(strings(1, 40), Matrix::Identity(40, 40));
  const EigenBlock found = lobpcg(pencil, {2}, start);
  EXPECT_NEAR(found.values(0) / string_eigenvalue(1, 40), 1, 1e-12);
  EXPECT_NEAR(found.values(1) / string_eigenvalue(2, 40), 1, 1e-12);
}

// A unit mass at joint j of 20 has springs of stiffness 1/j and 1/(21 − j) on its two sides.
TEST(Lobpcg, OnePointMassHasOneEigenvalue) {
  Matrix m = Matrix::Zero(20, 20);
  m(6, 6) = 1;
  const EigenBlock found = lobpcg(dense_pencil(strings(1, 20), m), {3});
  ASSERT_EQ(found.outcome, EigenBlock::Outcome::converged);
  ASSERT_EQ(found.values.size(), 1);
  EXPECT_NEAR(found.values(0), 1.0 / 7 + 1.0 / 14, 1e-13);
}

TEST(Lobpcg, ASpaceSmallerThanTheBlockGivesAllThatItHas) {
  const EigenBlock found = lobpcg(dense_pencil(strings(1, 2), Matrix::Identity(2, 2)), {5});
  ASSERT_EQ(found.outcome, EigenBlock::Outcome::converged);
  ASSERT_EQ(found.values.size(), 2);
  EXPECT_NEAR(found.values(0), 1, 1e-14);
  EXPECT_NEAR(found.values(1), 3, 1e-14);
}

TEST(Lobpcg, AFailureIsNeverCalledConverged) {
  const Matrix k = strings(1, 40), m = Matrix::Identity(40, 40);
  const EigenBlock cut = lobpcg(dense_pencil(k, m), {.most_iterations = 1});
  EXPECT_EQ(cut.outcome, EigenBlock::Outcome::slow);
  EXPECT_GT(cut.values(0), string_eigenvalue(1, 40));

  const Matrix lowered = k - 1.5 * string_eigenvalue(1, 40) * m;
  EXPECT_EQ(lobpcg(dense_pencil(lowered, m), {}).outcome, EigenBlock::Outcome::indefinite);
}

}  // namespace
}  // namespace ritzkit
