#include <ritzkit/common/formula/typeset.hpp>

#include <gmock/gmock.h>

namespace ritzkit {
namespace {

std::string for_terminal(const char* formula) { return typeset(parse(formula)).text; }

TEST(Typeset, TheTerminalGetsMathematicsAndNotTheSource) {
  EXPECT_EQ(for_terminal("sin(2*pi*x) * x^2"), "sin(2πx) x²");
  EXPECT_EQ(for_terminal("integral(u''^2 - 2*theta*u)"), "∫_Ω (u″² − 2θu)");
  EXPECT_EQ(for_terminal("sqrt(1 + abs(z[3])) * 1e-9"), "√(1 + |z[3]|)·10⁻⁹");
  EXPECT_EQ(for_terminal("if(x < 1, 1, 10)"), "{1 if x < 1; 10 otherwise}");
  EXPECT_EQ(for_terminal("x * x"), "x²");
  EXPECT_EQ(for_terminal("gamma(alpha, beta)"), "gamma(α, β)");
  EXPECT_EQ(for_terminal("-div(k*grad(u)) + laplacian(w)^2"), "−∇·(k ∇u) + (Δw)²");
  EXPECT_EQ(for_terminal("-(2*x) + w'''"), "−2x + w‴");
}

TEST(Typeset, ALineOfTextKeepsWhatAFractionBarOrARaisedPlaceWouldGroup) {
  EXPECT_EQ(for_terminal("(a + b) / (2*c)"), "(a + b) / (2c)");
  EXPECT_EQ(for_terminal("a / b * c"), "(a/b) c");
  EXPECT_EQ(for_terminal("a / (b / c)"), "a/(b/c)");
  EXPECT_EQ(for_terminal("x^(2/3) * y"), "x^(2/3) y");
  EXPECT_EQ(for_terminal("sqrt(2) * x"), "√2 x");
}

TEST(Typeset, AChainOfComparisonsStaysAChain) {
  const Math chain = typeset(parse("0 < w <= 1"));
  EXPECT_EQ(chain.text, "0 < w ≤ 1");
  EXPECT_THAT(chain.latex + chain.mathml, testing::Not(testing::HasSubstr("and")));
  EXPECT_EQ(for_terminal("0 < x and y < 1"), "0 < x and y < 1");
}

}  // namespace
}  // namespace ritzkit
