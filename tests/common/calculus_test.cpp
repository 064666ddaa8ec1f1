#include <ritzkit/common/formula/antiderivative.hpp>
#include <ritzkit/common/formula/products.hpp>
#include <ritzkit/common/variational/root.hpp>

#include <gtest/gtest.h>

#include <cmath>

namespace ritzkit {
namespace {

double value_at(const Formula& f, double u, double x = 0.7) {
  return *substitute(f, {{"u", u}, {"x", x}}).constant();
}

TEST(Calculus, AnIdentityIsToldFromANearMiss) {
  const IdentityTest test;
  EXPECT_TRUE(test.vanishes("sin(u)^2 + cos(u)^2 - 1"));
  EXPECT_FALSE(test.vanishes("sin(u)^2 + cos(u)^2 - 1 + 1e-8*x"));
  EXPECT_FALSE(test.vanishes("u + exp(-5000/u^2) - u"));
  EXPECT_FALSE(test.vanishes("u + if(300 < u < 301, 1, 0) - u"));
  EXPECT_FALSE(test.vanishes("exp(-(u - 300)^2)"));
  EXPECT_FALSE(test.varies_with("x*u/u", "u"));
  EXPECT_TRUE(test.varies_with("if(u < 1, 2, 3)", "u"));
}

TEST(Calculus, FactorsCancelAndLikeTermsCollect) {
  EXPECT_EQ(simplified("(x^2 - 1 + 1)*x/x^2").text(), "x");
  EXPECT_DOUBLE_EQ(value_at(simplified("sqrt(u^2)*x/x"), -2), 2);
}

// Each pair is a function and its integral over u from −0.5 to 2, at x = 0.7.
TEST(Calculus, AntiderivativesGiveTheDefiniteIntegral) {
  const std::pair<const char*, double> table[] = {
      {"x*u^3 - 1", 0.7 * (4 - 1.0 / 64) - 2.5},
      {"exp(x*u)", (std::exp(1.4) - std::exp(-0.35)) / 0.7},
      {"u/(1 + u)", 2.5 - std::log(6)},
      {"u/sqrt(1 + u^2)", std::sqrt(5) - std::sqrt(1.25)},
      {"abs(u)*u", (8 - 0.125) / 3},
      {"sin(u)*cos(u)", (std::cos(1) - std::cos(4)) / 4}};
  for (const auto& [f, integral] : table) {
    const std::optional<Formula> found = antiderivative(f, "u", IdentityTest());
    ASSERT_TRUE(found) << f;
    EXPECT_NEAR(value_at(*found, 2) - value_at(*found, -0.5), integral, 1e-12) << f;
  }
  EXPECT_FALSE(antiderivative("sin(u^2)", "u", IdentityTest()));
  // u times the step has the right slope on either side, but jumps.
  if (const auto found = antiderivative("if(u < 1, 2, 3)", "u", IdentityTest())) {
    EXPECT_NEAR(value_at(*found, 2) - value_at(*found, 0), 5, 1e-12);
  }
}

TEST(Calculus, OnlyAFieldWithoutCurlHasAPotential) {
  const auto found = potential_of({"2*u*x", "u^2 + 1"}, {"u", "x"}, IdentityTest());
  ASSERT_TRUE(found);
  EXPECT_NEAR(value_at(*found, 2, 3) - value_at(*found, 0, 0), 15, 1e-13);
  EXPECT_FALSE(potential_of({"x", "-u"}, {"u", "x"}, IdentityTest()));
}

/// atan A = c, from which Newton's full steps diverge if they start far out.
class Arctangent : public ResidualSystem {
 public:
  explicit Arctangent(double c) : c_(c) {}
  [[nodiscard]] Vector residuals(const Vector& a) const override { return a.array().atan() - c_; }
  [[nodiscard]] Matrix jacobian(const Vector& a) const override {
    return Matrix::Constant(1, 1, 1 / (1 + a[0] * a[0]));
  }

 private:
  double c_;
};

TEST(Root, DampingFindsARootFromAfarAndInventsNone) {
  const Solution found = find_root(Arctangent(0.5), Vector::Constant(1, 30));
  EXPECT_TRUE(found.converged);
  EXPECT_NEAR(found.coefficients[0], std::tan(0.5), 1e-14);
  EXPECT_FALSE(find_root(Arctangent(2), Vector::Zero(1)).converged);
}

}  // namespace
}  // namespace ritzkit
