#include "stochastic/layered_rod.hpp"
#include "stochastic/support.hpp"

namespace ritzkit::bayes {
namespace {

/// The layers have the resistivities a and b, and one reading says that ln a = b² / 4.
Problem parabola(double noise) {
  return {.parameters = {"a > 0", "b"},
          .data = {{"noise", noise}},
          .model = R"(a ~ lognormal(0, 1)
                      b ~ normal(1, 0.5)
                      0 ~ normal(log(phi'(0.25)) - phi'(0.75)^2 / 4, noise))",
          .forward = LayeredRod{{"a", "b"}, "t"}.problem()};
}

Array normal_density(const Array& x, double variance) {
  return (-x.square() / (2 * variance)).exp() / std::sqrt(2 * pi * variance);
}

// Given b, ln a is normal, so that it integrates out and leaves a sum over b alone.
TEST(Ridge, StraighteningKeepsThePosteriorAndItsEvidence) {
  constexpr double noise = 1e-4, variance = 1 + noise * noise, h = 0.01;
  const Array b = Array::LinSpaced(1001, -4, 6), crest = b.square() / 4;
  const Array mass = h * normal_density(b - 1, 0.25) * normal_density(crest, variance);
  const Array a = ((crest + noise * noise / 2) / variance).exp();

  const Comparison result = solve(parabola(noise));
  EXPECT_THAT(result.notes, testing::Contains(testing::HasSubstr("thin curved ridge")));
  EXPECT_TRUE(result.trustworthy());
  const Row& exact = last(result, "exact");
  EXPECT_TRUE(exact.converged);
  EXPECT_NEAR(*exact.functional, -std::log(mass.sum()), 1e-5);
  EXPECT_NEAR(mean(exact, "a"), (mass * a).sum() / mass.sum(), 1e-5);
  EXPECT_NEAR(mean(exact, "b"), (mass * b).sum() / mass.sum(), 1e-5);
}

// In the logarithms this ridge turns from one axis to the other. The sum of the two is gamma(5, 1),
// and the share of a in it is beta(2, 3) whatever the sum is.
TEST(Ridge, AKnownSumLeavesItsSharesAsTheyWere) {
  const Comparison result = solve({.parameters = {"a > 0", "b > 0"},
                                   .model = R"(a ~ gamma(2, 1)
                                               b ~ gamma(3, 1)
                                               1 ~ normal(2 * drop, 0.0001))",
                                   .forward = LayeredRod{{"a", "b"}, "t"}.problem()});
  EXPECT_TRUE(result.trustworthy());
  const Row& exact = last(result, "exact");
  EXPECT_NEAR(*exact.functional, 1 + std::log(24), 1e-4);
  EXPECT_NEAR(mean(exact, "a"), 0.4, 1e-4);
  EXPECT_NEAR(sd(exact, "a"), 0.2, 1e-4);
}

TEST(Ridge, ABroadOneKeepsTheUsersCoordinates) {
  EXPECT_THAT(solve(parabola(0.3)).notes,
              testing::Not(testing::Contains(testing::HasSubstr("ridge"))));
}

}  // namespace
}  // namespace ritzkit::bayes
