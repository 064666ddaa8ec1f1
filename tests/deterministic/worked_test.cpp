#include "deterministic/support.hpp"

namespace ritzkit::dirichlet::testing {
namespace {

using ::testing::ElementsAre;

TEST(Worked, TwoTermTorsionHasTheTextbooksFractions) {
  const Formula w = "(1 - x^2) * (1 - y^2)";
  const Value worked =
      last(torsion, Ritz{.functions = {w, w * Formula("x^2 + y^2")}}).details["worked"];
  EXPECT_THAT(texts(worked["matrix"].items().at(1)), ElementsAre("1024/525", "11264/4725"));
  EXPECT_THAT(texts(worked["rhs"]), ElementsAre("32/9", "64/45"));
  EXPECT_THAT(texts(worked["coefficients"]), ElementsAre("1295/2216", "525/4432"));
  EXPECT_EQ(worked["functional"].text(), "-5600/2493");
}

// Φ = xy(1 − x − y) has ∫ |∇Φ|² = 1/90 and ∫ Φ = 1/120.
TEST(Worked, TriangleUsesTheProductOfItsEdgeEquations) {
  const Problem problem{.domain = Polygon{{{0, 0}, {0, 1}, {1, 0}}}, .source = 1};
  const Row row = last(problem, Ritz{.degree = {0}});
  EXPECT_THAT(texts(row.details["worked"]["coefficients"]), ElementsAre("3/4"));
  EXPECT_NEAR(row.details["coefficients"].items().at(0).number(), 0.75, 1e-14);
}

TEST(Worked, FractionsAgreeWithQuadratureOnEveryKindOfTerm) {
  const Problem bar{.domain = Box{{{0.5, 2}}},
                    .conductivity = "if(x < 1.2, 2, x)",
                    .reaction = "-1/7",
                    .source = "x^2",
                    .loads = {{0.9, 1.5}},
                    .boundary = {{"xmin", {3}}, {"xmax", {0.25, true, 2}}}};
  const Row row = last(bar, Ritz{.degree = {0}, .basis = "monomial"});
  const std::string fraction = row.details["worked"]["functional"].text();
  ASSERT_FALSE(fraction.empty());
  EXPECT_NEAR(*Formula(fraction).constant(), *row.functional, 1e-13);
}

TEST(Worked, IrrationalDataGiveDecimalsOnly) {
  const Row row = last({.domain = unit_interval, .source = "pi * x"}, Ritz{.degree = {0}});
  EXPECT_FALSE(row.details["worked"].defined());
  EXPECT_NEAR(row.details["system"]["rhs"].items().at(0).number(), pi / 12, 1e-15);
}

// On elements of length h = 1/3, the diagonal is 2/h + 2h/3 and its neighbour −1/h + h/6.
TEST(Worked, ThreeLinearElementsHaveTheTextbooksFractions) {
  if (!fem_available()) GTEST_SKIP();
  const Problem problem{.domain = unit_interval, .reaction = 1, .source = 1};
  const Value worked = last(problem, Fem{.degree = {1}, .cells = {3}}).details["worked"];
  EXPECT_THAT(texts(worked["matrix"].items().at(0)), ElementsAre("56/9", "-53/18"));
  EXPECT_THAT(texts(worked["coefficients"]), ElementsAre("6/59", "6/59"));
}

}  // namespace
}  // namespace ritzkit::dirichlet::testing
