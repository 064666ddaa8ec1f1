#include <ritzkit/common/formula/interval.hpp>
#include <ritzkit/common/formula/program.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace ritzkit {
namespace {

Interval bounds_on(const Formula& f, Interval x, Interval y = {}) {
  return IntervalProgram({f}, {"x", "y"}, 2)(std::vector{x, y})[0];
}

TEST(Interval, HoldsEveryValueOfEveryFunctionOnRandomBoxes) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> place(-4, 4), digits(-3, 1);
  for (const char* text :
       {"x*y - x^2 + y^3", "x / (y - 1)", "sqrt(x) + log(y) + log1p(x)", "x^y + x^-2 + y^0.3",
        "sin(3*x) * cos(x*y) + tan(y)", "asin(x) + acos(y/3) + atan(x*y)", "atan2(y, x)",
        "sinh(x) - cosh(y) + tanh(x - y)", "erf(x) + logistic(y) + softplus(x) + exp(-x*x)",
        "lgamma(x + y)", "abs(x - y) + min(x, y^2) - max(x, 1)",
        "if(x < y and y <= 1, x, 5 - y)"}) {
    const Program values({text}, {"x", "y"});
    for (int trial = 0; trial < 200; ++trial) {
      const Eigen::Array2d from(place(random), place(random));
      const Eigen::Array2d size(std::pow(10, digits(random)), std::pow(10, digits(random)));
      const Interval found =
          bounds_on(text, {from[0], from[0] + size[0]}, {from[1], from[1] + size[1]});
      const Points unit = (Points::Random(20, 2) + 1) / 2;
      const Array inside = values((unit.rowwise() * size.transpose()).rowwise() + from.transpose());
      for (const double value : inside) {
        const double rounding = 1e-12 * (1 + std::abs(value));
        ASSERT_FALSE(value < found.low - rounding || value > found.high + rounding) << text;
      }
    }
  }
}

TEST(Interval, FindsAPeakThatNoSampleWould) {
  const Interval found = bounds_on("exp(-((x - 0.3)^2 + (y - 0.4)^2) / 1e-18)", {0, 1}, {0, 1});
  EXPECT_EQ(found.low, 0);
  EXPECT_EQ(found.high, 1);
}

// x − x² varies by h² within h of ½, where plain interval arithmetic would give a width of 4h.
TEST(Interval, TheExcessFallsAsTheSquareOfTheBox) {
  for (const double h : {1e-2, 1e-4}) {
    EXPECT_LT(bounds_on("x - x^2", {0.5 - h, 0.5 + h}).width(), 4.01 * h * h);
  }
}

}  // namespace
}  // namespace ritzkit
