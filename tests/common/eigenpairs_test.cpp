#include <ritzkit/common/core/error.hpp>
#include <ritzkit/common/variational/eigenpairs.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

namespace ritzkit {
namespace {

/// The stiffness of n equal masses between n + 1 unit springs.
Matrix chain_of_springs(Index n) {
  Matrix k = 2 * Matrix::Identity(n, n);
  k.diagonal(1).setConstant(-1);
  k.diagonal(-1).setConstant(-1);
  return k;
}

double chain_eigenvalue(Index j, Index intervals) {
  return std::pow(2 * std::sin(std::numbers::pi * j / (2.0 * intervals)), 2);
}

// Two chains that do not touch have each eigenvalue twice. They are long enough for Lanczos.
TEST(Eigenpairs, NoCopyOfADoubleEigenvalueIsLost) {
  constexpr Index n = 90;
  Matrix k = Matrix::Zero(2 * n, 2 * n);
  k.topLeftCorner(n, n) = k.bottomRightCorner(n, n) = chain_of_springs(n);
  const Eigenpairs found = lowest_eigenpairs(k, Matrix::Identity(2 * n, 2 * n), 4);
  ASSERT_EQ(found.values.size(), 4);
  for (Index i = 0; i < 4; ++i)
    EXPECT_NEAR(found.values[i], chain_eigenvalue(i / 2 + 1, n + 1), 1e-14);
  EXPECT_TRUE(gram(found.vectors).isIdentity(1e-10));
}

TEST(Eigenpairs, TheStiffnessMayBeSingularOrIndefinite) {
  constexpr Index n = 70;
  Matrix k = chain_of_springs(n);
  k(0, 0) = k(n - 1, n - 1) = 1;  // Free ends.
  const Matrix m = Matrix::Identity(n, n);
  for (const double shift : {0.0, -0.3, -1e4}) {
    const Eigenpairs found = lowest_eigenpairs(k + shift * m, m, 3);
    ASSERT_EQ(found.values.size(), 3);
    for (Index i = 0; i < 3; ++i)
      EXPECT_NEAR(found.values[i], chain_eigenvalue(i, n) + shift, 1e-14 * (1 - shift));
  }
}

// A unit mass in the middle is held by two rows of 41 springs.
TEST(Eigenpairs, OneMassHasOneMode) {
  constexpr Index n = 81;
  Matrix m = Matrix::Zero(n, n);
  m(n / 2, n / 2) = 1;
  const Eigenpairs found = lowest_eigenpairs(chain_of_springs(n), m, 3);
  ASSERT_EQ(found.values.size(), 1);
  EXPECT_NEAR(found.values[0], 2.0 / 41, 1e-14);
  EXPECT_THROW((void)lowest_eigenpairs(-chain_of_springs(n), m, 3), SolveError);
}

// The string on xⁱ(1 − x), whose matrices are singular in double precision.
TEST(Eigenpairs, DependentFunctionsAddNoFalseMode) {
  constexpr Index n = 40;
  Matrix k(n, n), m(n, n);
  for (int i = 1; i <= n; ++i) {
    for (int j = 1; j <= n; ++j) {
      const double s = i + j;
      k(i - 1, j - 1) = 2.0 * i * j / ((s - 1) * s * (s + 1));
      m(i - 1, j - 1) = 2 / ((s + 1) * (s + 2) * (s + 3));
    }
  }
  const Eigenpairs found = lowest_eigenpairs(k, m, 3);
  for (Index i = 0; i < 3; ++i)
    EXPECT_NEAR(found.values[i] / std::pow((i + 1) * std::numbers::pi, 2), 1, 1e-9);

  const Eigen::Vector2d twice(1, 0.1);
  const Matrix same = twice * twice.transpose();
  EXPECT_EQ(lowest_eigenpairs(same / 3, same / 30, 2).values.size(), 1);
}

// The square of the chain's matrix is a beam's, with a condition number of 3·10⁸.
TEST(Eigenpairs, TheLowEigenvaluesOfAStiffProblemKeepTheirDigits) {
  constexpr Index n = 200;
  const Matrix k = product(chain_of_springs(n), chain_of_springs(n));
  const Eigenpairs found = lowest_eigenpairs(k, Matrix::Identity(n, n), 2);
  const double exact = std::pow(chain_eigenvalue(1, n + 1), 2);
  EXPECT_NEAR(found.values[0], exact, found.round_off[0]);
  EXPECT_NEAR(found.values[0] / exact, 1, 1e-8);
}

}  // namespace
}  // namespace ritzkit
