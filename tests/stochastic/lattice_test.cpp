#include <ritzkit/stochastic/density/lattice.hpp>

#include <gtest/gtest.h>

#include <numbers>

namespace ritzkit::bayes {
namespace {

Chart unit_chart(int d) { return {{Vector::Zero(d), Matrix::Identity(d, d)}}; }

Lattice flooded(const LogDensity& log_density, int d, double spacing, double seed = 0) {
  return flood(log_density, unit_chart(d), Array::Constant(d, spacing),
               Points::Constant(1, d, seed), {})
      .value();
}

double mass_of(const Lattice& lattice) { return std::exp(log_sum_exp(lattice.log_mass)); }

// The chart knows nothing of this Gaussian, and the seed is not at its mean.
TEST(Lattice, GivesTheMassAndMomentsOfAGaussianToRoundOff) {
  const Normal normal{Vector{{1, -0.5}}, Matrix{{1, 0}, {0.6, 0.8}}};
  const Lattice lattice = flooded([&](const Points& u) { return normal.log_density(u); }, 2, 0.15);
  const Cloud cloud = lattice.cloud(lattice.log_mass);
  const Array x = cloud.points.col(0) - 1, y = cloud.points.col(1) + 0.5;
  EXPECT_NEAR(mass_of(lattice), 1, 1e-12);
  EXPECT_NEAR((cloud.weights * x).sum(), 0, 1e-12);
  EXPECT_NEAR((cloud.weights * y * y).sum(), 1, 1e-12);
  EXPECT_NEAR((cloud.weights * x * y).sum(), 0.6, 1e-12);
  const Eigen::ArrayX<bool> inside = lattice.contains(Points{{1, -0.5}, {9, -9}});
  EXPECT_TRUE(inside(0));
  EXPECT_FALSE(inside(1));
}

// ∫ du / (1 + u²) = π. The poles are at t = ±i c asin(1/c), so the error is of the order
// exp(−2π c asin(1/c) / h): halving the spacing squares it.
TEST(Lattice, ConvergesExponentiallyOnAPowerLawTail) {
  const LogDensity cauchy = [](const Points& u) -> Array { return -u.col(0).square().log1p(); };
  const double pole = Chart::c * std::asin(1 / Chart::c);
  const auto error = [&](double h) { return 2 * std::exp(-2 * std::numbers::pi * pole / h); };
  for (const double h : {1.0, 0.5, 0.25}) {
    const Lattice lattice = flooded(cauchy, 1, h);
    EXPECT_NEAR(mass_of(lattice) / std::numbers::pi - 1, error(h), 0.01 * error(h)) << h;
    EXPECT_NEAR(lattice.roughness()(0), error(2 * h), 0.01 * error(2 * h)) << h;
  }
}

// ∫ exp(a − u) du = 1 over u > a. The wall is 0.9 of a step before the first point, whose cell
// reaches only half a step.
TEST(Lattice, CellsFittedToAWallMakeTheErrorSecondOrder) {
  for (const double h : {0.1, 0.05, 0.025}) {
    const double wall = 0.1 * h;
    const LogDensity exponential = [=](const Points& u) -> Array {
      return (u.col(0) > wall).select(wall - u.col(0), -HUGE_VAL);
    };
    Lattice lattice = flooded(exponential, 1, h, 1);
    EXPECT_NEAR(mass_of(lattice), 1 - 0.4 * h, h * h);
    fit_cells_to_walls(exponential, lattice);
    EXPECT_NEAR(mass_of(lattice), 1, h * h);
  }
}

TEST(Lattice, KeepsAPeakThatIsNarrowerThanItsSpacing) {
  const Chart chart{{Vector::Zero(1), Matrix::Identity(1, 1)}};
  const auto spike = [](const Points& u) -> Array { return (u.col(0) == 0).cast<double>().log(); };
  const Lattice lattice = flood(spike, chart, Array::Ones(1), Points::Zero(1, 1), {}).value();
  ASSERT_EQ(lattice.size(), 1);
  EXPECT_EQ(lattice.share_on_thin_ridges(), 1);
}

TEST(Lattice, IsRefusedWhereItWouldTakeTooManyPoints) {
  EXPECT_FALSE(flood(standard_log_density, unit_chart(2), Array::Constant(2, 0.1),
                     Points::Zero(1, 2), {.most_points = 1000}));
}

}  // namespace
}  // namespace ritzkit::bayes
