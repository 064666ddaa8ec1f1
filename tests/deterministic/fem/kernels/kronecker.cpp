#include <ritzkit/deterministic/fem/module/integrals/kronecker.hpp>

#include <gtest/gtest.h>

namespace ritzkit::dirichlet::fem {
namespace {

/// … ⊗ M₁ ⊗ M₀, from the definition.
Matrix written_out(const std::vector<Matrix>& factors) {
  Matrix whole = Matrix::Ones(1, 1);
  for (const Matrix& factor : factors) {
    const Index rows = whole.rows(), columns = whole.cols();
    Matrix next(rows * factor.rows(), columns * factor.cols());
    for (Index i = 0; i < factor.rows(); ++i) {
      for (Index j = 0; j < factor.cols(); ++j) {
        next.block(i * rows, j * columns, rows, columns) = factor(i, j) * whole;
      }
    }
    whole = next;
  }
  return whole;
}

/// Each lane has a vector of its own: a row of these matrices.
void expect_the_whole_product(const std::vector<Matrix>& factors) {
  const Matrix whole = written_out(factors), x = Matrix::Random(lanes, whole.cols());
  const Matrix expected = product(x, whole.transpose());
  Buffer from(whole.cols()), to(whole.rows(), Lanes(7));
  Buffer scratch(2 * std::max(whole.rows(), whole.cols()));
  std::copy_n(x.data(), x.size(), numbers(from.data()));
  const Eigen::Map<const Matrix> found(numbers(to.data()), lanes, whole.rows());

  const Kronecker kronecker(factors);
  kronecker.apply(from.data(), to.data(), scratch.data());
  EXPECT_TRUE(found.isApprox(expected, 1e-13)) << whole.rows() << " × " << whole.cols();
  kronecker.apply(from.data(), to.data(), scratch.data(), true);
  EXPECT_TRUE(found.isApprox(2 * expected, 1e-13)) << whole.rows() << " × " << whole.cols();
}

// Sizes up to 10 have kernels of their own, and square factors others again.
TEST(Kronecker, AxisByAxisGivesTheWholeProductAtEverySize) {
  for (int n = 1; n <= 11; ++n) {
    for (const int rows : {n, n + 1}) {
      std::vector<Matrix> factors;
      for (int axes = 1; axes <= (n <= 5 ? 3 : 2); ++axes) {
        factors.emplace_back(Matrix::Random(rows, n));
        expect_the_whole_product(factors);
        expect_the_whole_product(transposed(factors));
      }
    }
  }
}

TEST(Kronecker, IdentitiesAreSkippedWithoutChangingTheProduct) {
  const Matrix identity = Matrix::Identity(3, 3), other = Matrix::Random(3, 3);
  expect_the_whole_product({identity, other, identity});
  expect_the_whole_product({other, identity, other});
  expect_the_whole_product({identity, identity});
}

}  // namespace
}  // namespace ritzkit::dirichlet::fem
