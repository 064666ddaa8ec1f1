#include "deterministic/support.hpp"

namespace ritzkit::dirichlet::testing {
namespace {

TEST(Trefftz, RisesToTheMinimumAndClosesTheIntervalWithRitz) {
  const Comparison both = solve(torsion, {Ritz{.degree = {24}}, Trefftz{.degree = {0, 4, 12, 24}}});
  double before = -HUGE_VAL;
  for (const Row& row : both["trefftz"].rows) {
    EXPECT_GT(*row.functional, before);
    before = *row.functional;
  }
  EXPECT_NEAR(*both["trefftz"].rows[0].functional, -8.0 / 3, 1e-13);  // φ = −(x² + y²)/2
  const Value::List& interval = both.summary["interval"].items();
  EXPECT_LE(interval.at(0).number(), torsion_minimum);
  EXPECT_GE(interval.at(1).number(), torsion_minimum);
  EXPECT_LT(interval[1].number() - interval[0].number(), 1e-6);
}

TEST(Trefftz, BoundsTheLShapeAndAFrameFromBelow) {
  const double bound = *last({.domain = l_shape, .source = 1}, Trefftz{.degree = {16}}).functional;
  EXPECT_LE(bound, l_shape_minimum);
  EXPECT_NEAR(bound, l_shape_minimum, 1e-5);

  const Polygon frame{{{-2, -2}, {2, -2}, {2, 2}, {-2, 2}}, {{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}}};
  const Comparison both = solve({.domain = frame, .boundary = {{"hole1", {1}}, {"rest", {}}}},
                                {Ritz{.degree = {10}}, Trefftz{.degree = {10}}});
  const double width = *both["ritz"].rows[0].functional - *both["trefftz"].rows[0].functional;
  EXPECT_GT(width, 0);
  EXPECT_LT(width, 1e-2);
}

TEST(Trefftz, ReproducesPolynomialSolutionsInEveryDimension) {
  for (const auto& [box, exact] : {std::pair{unit_interval, "x^4 + 2"},
                                   {unit_square, "x^3 * y + y^2 + 2"},
                                   {unit_cube, "x * y * z^2 + x^3 + 2"}}) {
    const Row row = last({.domain = box, .conductivity = 2, .exact = exact, .manufactured = true},
                         Trefftz{.degree = {4}});
    EXPECT_LT(*row.gap, 1e-22) << exact;
    EXPECT_LT(row.details["l2_error"].number(), 1e-11) << exact;
  }
}

// The load moves nothing, and takes 2Pg = 2 off F.
TEST(Trefftz, CountsALoadOnAFixedEnd) {
  const Problem bar{.domain = unit_interval, .loads = {{0, 1}}, .boundary = {{"rest", {1}}}};
  EXPECT_NEAR(*last(bar, Ritz{.degree = {2}}).functional, -2, 1e-13);
  EXPECT_NEAR(*last(bar, Trefftz{.degree = {2}}).functional, -2, 1e-13);
}

}  // namespace
}  // namespace ritzkit::dirichlet::testing
