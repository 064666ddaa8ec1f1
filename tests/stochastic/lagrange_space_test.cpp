#include <ritzkit/stochastic/families/lagrange_space.hpp>

#include <gtest/gtest.h>

namespace ritzkit::bayes {
namespace {

TEST(LagrangeSpace, IsNodalAndReproducesPolynomialsOfItsDegree) {
  const LagrangeSpace space(Array{{-1, 0}}, Array{{2, 1}}, 3, 2);
  ASSERT_EQ(space.size(), 7 * 7);
  EXPECT_TRUE(space.table(space.nodes(), space.size()).isIdentity(1e-13));

  const auto biquadratic = [](const Points& p) -> Vector {
    return (p.col(0).square() - p.col(0)) * (p.col(1).square() + 1);
  };
  const Points inside{{-0.9, 0.1}, {0.4, 0.77}, {2, 1}};
  EXPECT_TRUE(
      space.combine(inside, biquadratic(space.nodes())).isApprox(biquadratic(inside), 1e-13));
  EXPECT_TRUE(space.table(Points{{2.1, 0.5}}, space.size()).isZero());
}

}  // namespace
}  // namespace ritzkit::bayes
