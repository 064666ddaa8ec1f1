#include <ritzkit/common/algebra/lanczos.hpp>
#include <ritzkit/common/basis/polynomials.hpp>
#include <ritzkit/common/basis/refinement.hpp>
#include <ritzkit/common/formula/typeset.hpp>
#include <ritzkit/common/variational/general.hpp>
#include <ritzkit/common/variational/language.hpp>
#include <ritzkit/common/variational/solve.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

namespace ritzkit {
namespace {

const DomainRule unit_interval_rule{gauss_legendre(30, 0, 1)};

/// F[u] on (0, 1).
double functional_of(const Text& text, const Formula& u, const FunctionalNames& names = {}) {
  const FormulaSpace space({u}, {"x"});
  const LinearTrial trial(0, space);
  return GeneralSystem(trial, read_functional(text, names), unit_interval_rule)
      .functional(Vector::Ones(1));
}

std::string functional_refusal(const Text& text, int dimension = 1) {
  try {
    (void)read_functional(text, {.dimension = dimension});
  } catch (const InputError& error) {
    return error.message();
  }
  return "accepted";
}

/// Central differences with this step are good to its square, and to 1e-16 over it.
void expect_derivatives_match_differences(const GeneralSystem& system, const Vector& at) {
  constexpr double step = 1e-5, tolerance = 1e-7;
  const Vector gradient = system.linearise(at).residual;
  const Matrix hessian = system.hessian(at);
  for (Index i = 0; i < at.size(); ++i) {
    const Vector h = step * Vector::Unit(at.size(), i);
    const Linearisation after = system.linearise(at + h), before = system.linearise(at - h);
    EXPECT_NEAR(gradient[i], (after.functional - before.functional) / (2 * step), tolerance);
    const Vector column = (after.residual - before.residual) / (2 * step);
    EXPECT_LT((hessian.col(i) - column).norm(), tolerance);
  }
}

TEST(Language, IntegralsPointValuesAndDerivativesHaveTheirMeanings) {
  EXPECT_NEAR(functional_of("integral(u'^2)", "x^2"), 4.0 / 3, 1e-14);
  EXPECT_NEAR(functional_of("integral(u_x * u(x))", "x^2"), 0.5, 1e-14);
  EXPECT_NEAR(functional_of("integral((x*u)′)", "x^2"), 1, 1e-14);
  EXPECT_NEAR(functional_of("u(0.5) + u'(1) / integral(u)", "x^2"), 6.25, 1e-14);
}

TEST(Language, DefinedNamesMayHoldTheUnknownAndItsIntegrals) {
  FunctionalNames names{.unknown = "y"};
  names.scope.define("g", parse("x^3"));
  names.scope.define("mean", parse("integral(g' * y)"));
  EXPECT_NEAR(functional_of("mean^2", "x", names), 9.0 / 16, 1e-14);
  EXPECT_EQ(find_unknown({parse("mean + integral(g'*w_x)")}, names.scope), "w");
  EXPECT_EQ(find_unknown({parse("sin(1) + w(0)")}, names.scope), "w");
  EXPECT_EQ(find_unknown({parse("integral(g')")}, names.scope), std::nullopt);
}

// The residual of the minimal surface equation for u = xy at (1, 2) is −2 u_x u_y / (1 +
// |∇u|²)^1.5.
TEST(Language, TakesTheDivergenceOfAFlux) {
  const Formula residual =
      read_pointwise(parse("div(grad(u) / sqrt(1 + grad(u)^2))"), {.dimension = 2});
  EXPECT_NEAR(*at_jet(residual, jet_variables(2, 2), {2, 2, 1, 0, 1, 0}).constant(),
              -4 / std::pow(6, 1.5), 1e-15);
  EXPECT_EQ(read_functional("integral(laplacian(u)^2)", {.dimension = 2}).order, 2);
}

TEST(Language, RefusesWhatIsNoFunctional) {
  using ::testing::HasSubstr;
  EXPECT_THAT(functional_refusal("integral((u'')'^2)"), HasSubstr("order 3"));
  EXPECT_THAT(functional_refusal("integral(u_xxy)", 2), HasSubstr("order 3"));
  EXPECT_THAT(functional_refusal("integral(grad(u))", 2), HasSubstr("vector"));
  EXPECT_THAT(functional_refusal("integral(u')", 2), HasSubstr("u_x"));
  EXPECT_THAT(functional_refusal("integral(u_z)", 2), HasSubstr("no axis z"));
  EXPECT_THAT(functional_refusal("u'^2"), HasSubstr("inside integral"));
  EXPECT_THAT(functional_refusal("integral(u * u(0))"), HasSubstr("in front of"));
  EXPECT_THAT(functional_refusal("u(0.5)", 2), HasSubstr("2 coordinates"));
  EXPECT_THAT(functional_refusal("integral(u, 0, 1)"), HasSubstr("limits"));
}

TEST(Language, PrimesSurviveBeingWrittenOut) {
  for (const char* text : {"u'^2", "u'(1) + (x * u)''"}) EXPECT_EQ(to_text(parse(text)), text);
  EXPECT_THAT(typeset(parse("integral(u'^2)")).latex, ::testing::HasSubstr("\\prime"));
}

TEST(Functional, KnowsWhenItIsQuadratic) {
  EXPECT_TRUE(is_quadratic(read_functional("integral(sin(x)*u'^2 - u) + integral(u) * u(1)")));
  EXPECT_FALSE(is_quadratic(read_functional("integral(u'^2) * u(1)")));
  EXPECT_FALSE(is_quadratic(read_functional("integral(abs(u))")));
  EXPECT_TRUE(is_quotient_of_quadratics(read_functional("integral(u'^2) / integral(u^2)")));
}

const char* const tangled = "integral(exp(u) * u'^2) / integral(1 + u^2) + u(0.3)^3 * u'(1)";

TEST(GeneralSystem, DerivativesOfALinearTrialFunctionAreExact) {
  const FormulaSpace space({"x", "x^2", "sin(x)"}, {"x"});
  const LinearTrial trial("0.2", space);
  expect_derivatives_match_differences({trial, read_functional(tangled), unit_interval_rule},
                                       Vector{{0.3, -0.2, 0.4}});
}

TEST(GeneralSystem, DerivativesOfANonlinearTrialFunctionAreExact) {
  const FormulaTrial trial("a * exp(-b*x^2) + a*b*x", 1, {"a", "b"});
  expect_derivatives_match_differences({trial, read_functional(tangled), unit_interval_rule},
                                       Vector{{0.5, 0.7}});
}

// With u = A x(1 − x), F = A²/6 − A/6.
TEST(GeneralSystem, OneNewtonStepMinimisesAQuadratic) {
  const FormulaSpace space({"x * (1 - x)"}, {"x"});
  const LinearTrial trial(0, space);
  const Solution found =
      solve(GeneralSystem(trial, read_functional("integral(u'^2/2 - u)"), unit_interval_rule),
            Vector::Zero(1));
  EXPECT_EQ(found.iterations, 1);
  EXPECT_NEAR(found.coefficients[0], 0.5, 1e-14);
  EXPECT_NEAR(found.functional, -1.0 / 24, 1e-15);
}

// ∫ Pₖ² = 2 / (2k + 1), and the others are orthogonal to it.
TEST(Space, LegendresFormulasAreOrthogonal) {
  const FormulaSpace space(ultraspherical("x", 6, 0), {"x"});
  const Rule rule = gauss_legendre(6);
  const Array p4 = space.combine(rule.points, Vector::Unit(5, 4)).topRows(6);
  const Vector products = space.integrate(rule.points, rule.weights * p4);
  EXPECT_LT((products - 2.0 / 9 * Vector::Unit(6, 4)).norm(), 1e-14);
}

TEST(Space, LagrangesFormulasInterpolateACubicAndItsSlope) {
  const Array nodes{{0, 0.2, 0.7, 1}};
  const FormulaSpace space(lagrange_formulas("x", nodes), {"x"});
  const Matrix jet = space.combine(Points::Constant(1, 1, 0.5), nodes.cube().matrix());
  EXPECT_NEAR(jet(0), 0.125, 1e-14);
  EXPECT_NEAR(jet(1), 0.75, 1e-14);
}

// n Gauss points are exact to degree 2n − 1, so four are the first that five confirm on x⁶.
TEST(Refinement, StopsAtTheFirstRuleThatTheNextConfirms) {
  const auto sum = [](int level) {
    const Rule rule = gauss_legendre(level + 1);
    return (rule.weights * rule.points.col(0).pow(6)).sum();
  };
  const int points = refine_until_agreed(sum, [](double coarse, double fine, int level) {
    return std::abs(coarse - fine) < 1e-14 ? std::optional(level + 1) : std::nullopt;
  });
  EXPECT_EQ(points, 4);
}

// The second difference on n points has the eigenvalues 2 − 2 cos(kπ / (n + 1)).
TEST(Lanczos, FindsTheLargestEigenvalueToTwoDigitsFromBelow) {
  constexpr Index n = 200;
  const auto second_difference = [](const Vector& v) {
    Vector image = 2 * v;
    image.head(n - 1) -= v.tail(n - 1);
    image.tail(n - 1) -= v.head(n - 1);
    return image;
  };
  const double largest = 2 + 2 * std::cos(std::numbers::pi / (n + 1));
  EXPECT_LE(largest_eigenvalue(second_difference, n), largest);
  EXPECT_GT(largest_eigenvalue(second_difference, n), 0.99 * largest);
}

}  // namespace
}  // namespace ritzkit
