#include <ritzkit/deterministic/fem/module/solver/aggregation.hpp>

#include <gmock/gmock.h>

namespace ritzkit::dirichlet::fem {
namespace {

/// Row i has up to six entries, of which some fall in one column; every seventh row has none.
Sparse scattered(int rows, int columns, Matrix& dense) {
  const auto entries = [&](int i, const auto& add) {
    for (int k = 0; k < i % 7; ++k) add((i + k * k) % columns, 1 + (i + k) % 5);
  };
  dense.setZero(rows, columns);
  for (int i = 0; i < rows; ++i) entries(i, [&](int j, double value) { dense(i, j) += value; });
  return {rows, columns, [&](int i, Sparse::Sum& sum) {
            entries(i, [&](int j, double value) { sum.add(j, value); });
          }};
}

// Whole numbers make every sum exact, and 5,000 rows fill several blocks.
TEST(Sparse, ItsOperationsAreThoseOfTheDenseMatrix) {
  Matrix dense_a, dense_b;
  const Sparse a = scattered(5000, 8, dense_a), b = scattered(8, 5, dense_b);
  EXPECT_TRUE(a.dense() == dense_a);
  EXPECT_TRUE(a.transposed().dense() == dense_a.transpose());
  EXPECT_TRUE(a.transposed().transposed().dense() == dense_a);
  EXPECT_TRUE((a * b).dense() == product(dense_a, dense_b));

  const Vector x = Vector::LinSpaced(8, 1, 8);
  Vector y = Vector::Ones(5000);
  a.add(-2, x, y);
  EXPECT_TRUE(y == Vector::Ones(5000) - 2 * product(dense_a, x));
}

TEST(Sparse, OccurrencesListThePlacesOfEachKey) {
  const Occurrences found({2, 0, 2, 3}, 4);
  EXPECT_THAT(found.starts, testing::ElementsAre(0, 1, 1, 3, 4));
  EXPECT_THAT(found.places, testing::ElementsAre(1, 0, 2, 3));
}

/// The levels for five-point differences of −uₓₓ − `along_y` u_yy on n × n inner nodes.
std::unique_ptr<Level> levels_on_grid(int n, double along_y) {
  Sparse matrix(n * n, n * n, [&](int i, Sparse::Sum& sum) {
    sum.add(i, 2 + 2 * along_y);
    if (i % n > 0) sum.add(i - 1, -1);
    if (i % n < n - 1) sum.add(i + 1, -1);
    if (i >= n) sum.add(i - n, -along_y);
    if (i < n * n - n) sum.add(i + n, -along_y);
  });
  const NodalSpace nodes{.nodes = {.size = n * n}, .owned = n * n};
  return algebraic_levels(std::move(matrix), std::make_shared<NodalSpace>(nodes));
}

Vector cycled(Level& level, Vector r) {
  Vector x = Vector::Zero(r.size());
  level.cycle(r, x);
  return x;
}

// Conjugate gradients rely on this.
TEST(Aggregation, ACycleIsASymmetricPositiveMap) {
  const std::unique_ptr<Level> level = levels_on_grid(40, 1);
  const Vector a = Vector::Random(level->size()), b = Vector::Random(level->size());
  ASSERT_TRUE(level->coarser && level->coarser->coarser);
  EXPECT_NEAR(a.dot(cycled(*level, b)), b.dot(cycled(*level, a)), 1e-10);
  EXPECT_GT(a.dot(cycled(*level, a)), 0);
}

// With no load the iterate is the error. Smoothing alone would leave most of so smooth a one.
TEST(Aggregation, EachCycleHalvesTheEnergyOfTheErrorWhateverTheSizeOrTheAnisotropy) {
  for (const auto& [n, along_y] : {std::pair{20, 1.0}, {120, 1.0}, {120, 1e-3}, {120, 1e3}}) {
    const std::unique_ptr<Level> level = levels_on_grid(n, along_y);
    Vector error = Vector::Ones(level->size()), r = Vector::Zero(level->size());
    level->subtract(error, r);
    for (int cycle = 0; cycle < 10; ++cycle) {
      const double energy = -error.dot(r);
      level->cycle(r, error, true);
      EXPECT_LT(-error.dot(r), energy / 2) << n << ", " << along_y << ", cycle " << cycle;
    }
  }
}

}  // namespace
}  // namespace ritzkit::dirichlet::fem
