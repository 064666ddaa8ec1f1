#include "support.hpp"

namespace ritzkit::dirichlet {
namespace {

/// The estimated energy errors over the true ones, with the exact solution hidden from one run.
std::vector<double> effectivities(const Problem& problem, const Fem& method) {
  PosedProblem posed = pose(problem);
  const std::vector<Row> exact = compare(posed, {method}, {}).series.at(0).rows;
  posed.exact.reset();
  std::vector<double> ratios;
  for (const Row& row : std::vector(compare(posed, {method}, {}).series.at(0).rows)) {
    EXPECT_EQ(row.gap_kind, GapKind::estimate);
    ratios.push_back(std::sqrt(row.gap.value() / exact.at(ratios.size()).gap.value()));
  }
  return ratios;
}

auto all_near_one(double tolerance) {
  return testing::AllOf(testing::Not(testing::IsEmpty()),
                        testing::Each(testing::DoubleNear(1, tolerance)));
}

TEST(FemEstimate, IsWithinAFewPercentForASmoothSolution) {
  const Problem problem = solved_by(square, "sin(pi*x) * sinh(pi*y)");
  for (const int degree : {1, 2, 5}) {
    EXPECT_THAT(effectivities(problem, {{degree}, {1, 3, 4}}), all_near_one(0.06));
  }
  EXPECT_THAT(effectivities(problem, {.refine = {2, 4}, .shape = CellShape::triangle}),
              all_near_one(0.06));
  EXPECT_THAT(effectivities(problem, {.degree = {1, 2, 3, 8}, .cells = {1}}), all_near_one(0.06));
  EXPECT_THAT(
      effectivities(solved_by(Box{{{0, 50}, {0, 1}}}, "sin(x/9) * exp(y)"), {.cells = {16}}),
      all_near_one(0.06));
}

TEST(FemEstimate, AllowsForACornerThatTheHigherDegreeDoesNotResolveEither) {
  const Problem problem = solved_by(l_shape, corner_solution);
  for (const int degree : {1, 2, 4}) {
    EXPECT_THAT(effectivities(problem, {{degree}, {2, 3, 4}}), all_near_one(0.15));
  }
}

TEST(FemEstimate, IsExtrapolatedFromCoarserMeshesOnAVeryFineOne) {
  EXPECT_THAT(effectivities(solved_by(square, "sin(x + 2*y)"), {.degree = {1}, .cells = {616}}),
              all_near_one(0.03));
}

TEST(FemAdapt, ReachesTheToleranceAtTheFullOrderWithACalibratedEstimate) {
  for (const int degree : {1, 2, 3}) {
    const double tolerance = degree == 1 ? 1e-2 : 3e-4;
    const auto all =
        rows(solved_by(l_shape, corner_solution), {.degree = {degree}, .adapt = tolerance});
    for (const Row& row : all) {
      EXPECT_NEAR(std::log(row.details["estimate"].number() / std::sqrt(*row.gap)), 0, std::log(2));
      EXPECT_EQ(row.details["estimate"].number() < tolerance, &row == &all.back());
    }
    const Row &before = all.end()[-4], &last = all.back();
    const double order =
        std::log(*before.gap / *last.gap) / std::log(1.0 * last.unknowns / before.unknowns);
    EXPECT_GT(order, 0.9 * degree);  // Uniform refinement gives 2/3.
  }
}

TEST(FemAdapt, HangingNodesKeepTheSpacesNestedInThreeDimensions) {
  const Problem problem{.domain = cube,
                        .source = "exp(-40 * ((x - 0.2)^2 + y^2 + (z - 0.6)^2))",
                        .boundary = {{"ymin", {0, true}}, {"rest", {0}}}};
  const std::vector<Row> all = rows(problem, {.adapt = 6e-5});
  ASSERT_GE(all.size(), 3U);
  for (std::size_t i = 1; i < all.size(); ++i) {
    // Galerkin's orthogonality: F falls by as much as the gap does.
    const double fall = *all[i - 1].functional - *all[i].functional;
    EXPECT_NEAR(fall / (*all[i - 1].gap - *all[i].gap), 1, 0.25);
  }
}

TEST(FemAdapt, AToleranceOutOfReachFailsAndKeepsTheRows) {
  const Series series =
      fit(pose({.domain = square, .source = 1}), Fem{.degree = {1}, .adapt = 1e-9}).at(0).series;
  EXPECT_THAT(series.failure, HasSubstr("more unknowns"));
  EXPECT_GE(series.rows.size(), 3U);
}

}  // namespace
}  // namespace ritzkit::dirichlet
