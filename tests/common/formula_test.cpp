#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/common/formula/scope.hpp>

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cmath>
#include <cstdlib>
#include <numbers>

namespace ritzkit {
namespace {

using testing::HasSubstr;

double value(const Formula& f, double x = 0, double y = 0) {
  return substitute(f, {{"x", x}, {"y", y}}).constant().value();
}

std::string refusal(const std::string& text) {
  Scope scope;
  for (const char* name : {"x", "y"}) scope.declare(name, Formula::variable(name), "a coordinate");
  try {
    (void)scope.formula(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

/// Checks a property on the same random cases at every run.
template <class Property>
void expect_for_all(Property property) {
  setenv("RC_PARAMS", "seed=1 max_success=300", 0);
  EXPECT_TRUE(rc::check(property));
}

/// Fully bracketed text made of the patterns, in which each @ is another such text.
std::string random_text(const std::vector<std::string>& patterns, int depth) {
  if (depth == 0) return *rc::gen::element<std::string>("x", "y", "0.5", "2");
  std::string text;
  for (const char c : *rc::gen::elementOf(patterns)) {
    text +=
        c == '@' ? "(" + random_text(patterns, *rc::gen::inRange(0, depth)) + ")" : std::string{c};
  }
  return text;
}

bool same_tree(const Syntax& a, const Syntax& b) {
  return a.kind == b.kind && a.text == b.text &&
         std::ranges::equal(a.arguments, b.arguments, same_tree);
}

TEST(Formula, OperatorsBindAsInATextbook) {
  EXPECT_EQ(value("-x^2", 3), -9);
  EXPECT_EQ(value("2^3^2"), 512);
  EXPECT_EQ(value("2*-3+1"), -5);
  EXPECT_EQ(value("2**-1*4"), 2);
  EXPECT_EQ(value("8/4/2 - 1 - 1"), -1);
  EXPECT_EQ(value("not 1 > 2 and 3 >= 3 or 0"), 1);
  EXPECT_EQ(value("0 < x < 1", 2), 0);
  EXPECT_EQ(value("0 < x < 1", 0.5), 1);
  EXPECT_EQ(value("min(3, x, 2) + max(x, 4) + abs(-x)", 1), 6);
}

TEST(Formula, PastedSymbolsMeanWhatTheyLookLike) {
  EXPECT_DOUBLE_EQ(value("−π² × 2 · x⁻¹ ÷ √4", 2), -std::numbers::pi * std::numbers::pi / 2);
}

TEST(Formula, PrintsAsTextThatParsesBackToItself) {
  expect_for_all([] {
    const Syntax tree = parse(random_text({"@+@", "@-@", "@*@", "@/@", "@^@", "-@", "@<@", "@==@",
                                           "@ and @", "@ or @", "not @", "if(@, @, @)", "`a b`[@]"},
                                          5));
    RC_ASSERT(same_tree(parse(to_text(tree)), tree));
  });
}

// A central difference with h = 1e-5 is off by about h² f‴ + ε f / h.
TEST(Formula, FirstAndSecondDerivativesMatchDifferences) {
  expect_for_all([] {
    const Formula f =
        random_text({"@+@", "@-@", "@*@", "@/(2+@^2)", "(2+sin(@))^sin(@)", "sqrt(1+@^2)",
                     "exp(cos(@))", "log(2+tanh(@))", "tan(atan(@)/2)", "asin(sin(@)/2)",
                     "acos(erf(@)/2)", "atan2(@, 2+cos(@))", "sinh(sin(@))", "cosh(logistic(@))",
                     "lgamma(1+softplus(@))", "log1p(@^2)"},
                    3);
    constexpr double h = 1e-5, x = 0.3, y = -0.7;
    for (const Formula& g : {f, derivative(f, "y")}) {
      const double exact = value(derivative(g, "x"), x, y);
      const double difference = (value(g, x + h, y) - value(g, x - h, y)) / (2 * h);
      RC_ASSERT(std::abs(exact - difference) < 1e-6 * (1 + std::abs(exact)));
    }
  });
}

TEST(Formula, ABranchNotTakenLeaksNoNan) {
  const Formula f = "if(x > 0, sqrt(x) * log(x), x^2)";
  const Formula slope = derivative(f, "x");
  const Points values =
      Program({f, slope, derivative(slope, "x")}, {"x"})(Points::Constant(20, 1, -3));
  EXPECT_EQ(values(19, 0), 9);
  EXPECT_EQ(values(19, 1), -6);
  EXPECT_EQ(values(19, 2), 2);
}

TEST(Program, AgreesWithTheCLibraryEvenAtTheEdges) {
  const std::vector<double> xs{0,   -0.0, 1,   -1,   0.3, -0.3,   2,     -2,       3.5,       17,
                               -40, 700,  800, -800, 1e9, 1e-300, 1e300, HUGE_VAL, -HUGE_VAL, NAN};
  Points points(xs.size() * xs.size(), 2);
  for (Index i = 0; i < points.rows(); ++i) points.row(i) << xs[i % xs.size()], xs[i / xs.size()];

  for (const Formula f :
       {"exp(x)",  "log(x)",      "log1p(x)",    "sin(x)",      "cos(x)",  "tan(x)",
        "asin(x)", "acos(x)",     "atan(x)",     "sinh(x)",     "cosh(x)", "tanh(x)",
        "erf(x)",  "lgamma(x)",   "logistic(x)", "softplus(x)", "x^y",     "x^3",
        "x^-2",    "atan2(y, x)", "min(x, y)"}) {
    // Each point alone in its block, so that no neighbour sends it to the C library.
    const Program program({f}, {"x", "y"});
    for (Index i = 0; i < points.rows(); ++i) {
      const double got = program(points.row(i).replicate(8, 1))(7),
                   wanted = value(f, points(i, 0), points(i, 1));
      const bool same = got == wanted || (std::isnan(got) && std::isnan(wanted)) ||
                        std::abs(got - wanted) <= 1e-12 * std::abs(wanted) + 1e-300;
      ASSERT_TRUE(same) << f.text() << " at " << points.row(i) << " is " << got << ", not "
                        << wanted;
    }
  }
}

TEST(Program, SharesSubexpressionsAndServesManyPoints) {
  const Program program({"sin(x*y) + 1", "2 * sin(y*x)", 7}, {"x", "y"});
  EXPECT_EQ(program.operations(), 4);
  const Points points = Points::Random(300'001, 2), values = program(points);
  EXPECT_LT((values.col(1) - 2 * (points.col(0) * points.col(1)).sin()).abs().maxCoeff(), 1e-15);
  EXPECT_TRUE((values.col(2) == 7).all());
}

TEST(Formula, ASharedNodeIsWalkedOnce) {
  Formula f = "x";
  for (int i = 0; i < 60; ++i) f = f + f;  // 2⁶⁰ x, along as many paths.
  EXPECT_EQ(nodes(std::vector{f, f.arguments()[0]}).size(), 61U);
  EXPECT_EQ(derivative(f, "x").constant(), 0x1p60);
  EXPECT_EQ(substitute(f, {{"x", 3}}).constant(), 0x3p60);
  EXPECT_EQ(Program({f}, {"x"}).operations(), 60);
}

TEST(Formula, ALambdaHasDerivativesToTenDigits) {
  const Formula f = [](double x, double y) { return std::sin(x) * y; };
  EXPECT_NEAR(value(derivative(f, "x"), 1, 2), 2 * std::cos(1), 1e-10);
}

TEST(Formula, MistakesGetAPlaceAndACure) {
  EXPECT_THAT(refusal("1 + 2x"), AllOf(HasSubstr(":1:6:"), HasSubstr("2*x")));
  EXPECT_THAT(refusal("xy"), HasSubstr("x*y"));
  EXPECT_THAT(refusal("x(1 - x)"), HasSubstr("x*("));
  EXPECT_THAT(refusal("sin x"), HasSubstr("sin(x)"));
  EXPECT_THAT(refusal("sqr(x)"), HasSubstr("\"sqrt\"?"));
  EXPECT_THAT(refusal("1,5 * x"), HasSubstr("1.5"));
  EXPECT_THAT(refusal("π * (1 - x"), AllOf(HasSubstr(":1:5:"), HasSubstr("never closed")));
  EXPECT_THAT(refusal("|x|"), HasSubstr("abs(x)"));
  EXPECT_THAT(refusal("if(x = 1, 1, 0)"), HasSubstr("=="));
  EXPECT_THAT(refusal("atan2(x)"), HasSubstr("2 arguments"));
  EXPECT_THAT(refusal(std::string(100'000, '(')), HasSubstr("limit"));
  std::string sum = "x";
  for (int i = 0; i < 5000; ++i) sum += "+x";
  EXPECT_THAT(refusal(sum), HasSubstr("limit"));
}

TEST(Model, ALineGoesOnInsideBracketsAndAfterAnOperator) {
  const std::vector<Statement> lines =
      parse_statements("m = a +  # why\n b\n\ny ~ normal(m,\n 1);");
  ASSERT_EQ(lines.size(), 2);
  EXPECT_EQ(to_text(lines[0].right), "a + b");
  EXPECT_TRUE(lines[1].random);
  EXPECT_EQ(lines[1].text.location.line(), 4);
}

}  // namespace
}  // namespace ritzkit
