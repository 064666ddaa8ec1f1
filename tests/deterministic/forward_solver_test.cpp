#include "deterministic/discretised.hpp"

#include <gtest/gtest.h>

#include <random>
#include <thread>

namespace ritzkit::forward::by_hand {
namespace {

using std::numbers::pi;

Points row_of(const std::vector<double>& numbers) {
  return Eigen::Map<const Points>(numbers.data(), 1, std::ssize(numbers));
}

Points scattered(Index rows, Index columns, unsigned seed) {
  std::mt19937 generator(seed);
  Points numbers(rows, columns);
  for (Index i = 0; i < numbers.size(); ++i)
    numbers(i) = 2.0 * static_cast<double>(generator()) / std::mt19937::max() - 1;
  return numbers;
}

void expect_close(const Points& found, const Points& expected, double tolerance, const char* what) {
  ASSERT_TRUE(found.allFinite() && expected.allFinite()) << what;
  EXPECT_LE((found - expected).abs().maxCoeff(), tolerance * expected.abs().maxCoeff())
      << what << ":\n"
      << found << "\nagainst\n"
      << expected;
}

/// Central differences with a step of 10⁻⁴ have errors of about 10⁻⁸. The three θ near the given
/// one are solved in the lanes, and the first also alone.
void expect_exact_derivatives(const ForwardMap& map, const Points& near, double tolerance = 2e-6) {
  constexpr double h = 1e-4;
  const Points theta = near.replicate(3, 1) + 0.02 * scattered(3, near.cols(), 1);
  const auto at = map.solve(theta);
  const Points v = scattered(3, theta.cols(), 2), w = scattered(3, at->values().cols(), 3);
  const auto ahead = map.solve(theta + h * v), behind = map.solve(theta - h * v);
  const Points tangent = at->tangent(v), curvature = at->curvature(w, v), adjoint = at->adjoint(w);
  expect_close(tangent, (ahead->values() - behind->values()) / (2 * h), tolerance, "tangent");
  expect_close((adjoint * v).rowwise().sum(), (tangent * w).rowwise().sum(), tolerance / 100,
               "adjoint");
  expect_close(curvature, (ahead->adjoint(w) - behind->adjoint(w)) / (2 * h), tolerance,
               "curvature");

  constexpr double rounding = 1e-11;
  constexpr Index many = 11;  // More rows than lanes.
  const auto single = map.solve(theta.row(0));
  const auto repeated = [&](const Points& rows) -> Points {
    return rows.row(0).replicate(many, 1);
  };
  expect_close(single->values(), at->values().row(0), rounding, "alone");
  expect_close(single->tangent(repeated(v)), repeated(tangent), rounding, "tangent alone");
  expect_close(single->curvature(repeated(w), repeated(v)), repeated(curvature), rounding,
               "curvature alone");
  expect_close(single->adjoint(repeated(w)), repeated(adjoint), rounding, "adjoint alone");
}

void read_at(Discretised& problem, const Basis& basis, const std::vector<double>& places) {
  for (const double x : places) problem.observables.push_back(alone(basis.point({x}), "u"));
}

Form eigenvalue(int mode) { return {{{.kind = Term::eigenvalue, .mode = mode}}, term(0)}; }

Formula test_jet(int component) { return Formula::variable(test_variable(component)); }

/// Each test runs on polynomials and on elements.
class ForwardRod : public testing::TestWithParam<bool> {
 protected:
  const Basis basis = GetParam() ? polynomials(16, 26) : Grid(1, 8, 5).basis();
};
INSTANTIATE_TEST_SUITE_P(Bases, ForwardRod, testing::Bool(),
                         [](const auto& each) { return each.param ? "Ritz" : "Elements"; });

// −(e^(bx) u′)′ = 1 has u = (x e^(−bx) − (1 − e^(−bx)) / (e^b − 1)) / b.
TEST_P(ForwardRod, HasTheDerivativesOfTheClosedForm) {
  Discretised problem = minimum_of("exp(b*x)*u_x^2 - 2*u", basis, {"b"});
  read_at(problem, basis, {0.3});
  const auto map = forward_map(problem);
  const auto solution = map->solve(row_of({1.7}));
  const Formula u = "(0.3*exp(-0.3*b) - (1 - exp(-0.3*b))/(exp(b) - 1))/b";
  const auto exact = [](const Formula& f) {
    return row_of({*substitute(f, {{"b", 1.7}}).constant()});
  };
  const Points one = row_of({1});
  expect_close(solution->values(), exact(u), 1e-7, "u");
  expect_close(solution->tangent(one), exact(derivative(u, "b")), 1e-7, "tangent");
  expect_close(solution->adjoint(one), exact(derivative(u, "b")), 1e-7, "adjoint");
  expect_close(solution->curvature(one, one), exact(derivative(derivative(u, "b"), "b")), 1e-6,
               "curvature");
  EXPECT_FALSE(map->is_linear());
}

TEST_P(ForwardRod, ParametersMayStandAnywhere) {
  Discretised problem =
      minimum_of("(if(x < 0.5, a, a*b) + c*x + sin(c*x)^2)*u_x^2 + b*u^2/c - 2*(a + exp(b*x))*u",
                 basis, {"a", "b", "c"});
  problem.prescribed = {"a*sin(b)", "c"};
  problem.equation.terms.push_back({.points = basis.point({0.4}), .f = "u"});
  problem.equation.outer =
      term(0) * Formula("1 + a^2") + Formula("b") * pow(term(1), 2) - Formula("c^2") * term(1);
  read_at(problem, basis, {0.2, 1});
  problem.observables.insert(
      problem.observables.end(),
      {alone(basis.point({0.7}), "a*u_x + b^2"),
       alone(basis.inside, "a*x*u + exp(b*u_x/9) + c"),
       alone(basis.inside, "u + a*sin(9*x)", Term::maximum),
       alone(basis.inside, "b*u^2", Term::minimum),
       {{{.points = basis.inside, .f = "u^2"}, {.points = basis.inside, .f = "u"}},
        term(0) / term(1) * Formula("c")},
       {.outer = "b"}});
  expect_exact_derivatives(*forward_map(problem), row_of({1.2, 0.8, 1.5}));
}

// With s = a + b x + c x² + …, −(eˢ u′)′ = 0 has u′ ∝ e⁻ˢ.
TEST_P(ForwardRod, ACoefficientMayBeASeries) {
  const Formula s = "x/3 + a + b*x - c*x^2/2 + 2*sin(3*x)*(d - b)";
  Discretised problem =
      minimum_of(call("exp", {s}) * Formula("u_x^2"), basis, {"a", "b", "c", "d"});
  problem.prescribed[1] = 1;
  problem.observables = {alone(basis.point({0.4}), "u_x"), alone(basis.inside, call("exp", {-s})),
                         alone(basis.inside, s * Formula("a*u"), Term::maximum)};
  const auto map = forward_map(problem);
  const Points theta = row_of({0.5, 0.3, -0.4, 0.4}), y = map->solve(theta)->values();
  EXPECT_NEAR(y(0) * y(1), std::exp(-(0.4 / 3 + 0.5 + 0.12 + 0.032 + 0.2 * std::sin(1.2))), 1e-6);
  expect_exact_derivatives(*map, theta);
}

// Bratu's −u″ = λ eᵘ has u(½) = 2 ln cosh(t/4) where t = √(2λ) cosh(t/4), and no solution
// past 3.5138.
TEST_P(ForwardRod, NewtonFindsTheMinimumWhileThereIsOne) {
  Discretised problem = minimum_of("u_x^2 - 2*lambda*exp(u)", basis, {"lambda"});
  read_at(problem, basis, {0.5});
  const auto map = forward_map(problem);
  const double t = 3, lambda = std::pow(t / std::cosh(t / 4), 2) / 2;
  const Points y = map->solve(row_of({lambda, 3.6, 0}).transpose())->values();
  EXPECT_NEAR(y(0), 2 * std::log(std::cosh(t / 4)), 1e-8);
  EXPECT_TRUE(std::isnan(y(1)));
  EXPECT_EQ(y(2), 0);
  expect_exact_derivatives(*map, row_of({2}));
}

// ∫ |u′|⁴/4 − f u has u(½) = ¾ f^(1/3) 2^(−4/3), which is not smooth; its tangent at u = 0 is zero.
TEST_P(ForwardRod, NewtonStartsFromASingularTangent) {
  Discretised problem = minimum_of("u_x^4/4 - f*u", basis, {"f"});
  read_at(problem, basis, {0.5});
  const Points y = forward_map(problem)->solve(row_of({1, 1e6}).transpose())->values();
  EXPECT_NEAR(y(0), 0.75 * std::pow(2, -4.0 / 3), 1e-2);  // The bases round off its tip.
  EXPECT_NEAR(y(1) / y(0), 100, 1e-8);
}

// F = t + t²/2 − P ∫u², with t = ∫u′², is least at u = A sin πx with t = P/π² − 1, once P > π².
TEST_P(ForwardRod, ABuckledRodLeavesTheSaddleAtZero) {
  Discretised problem = minimum_of("u_x^2", basis, {"P"});
  problem.equation.terms.push_back({.points = basis.inside, .f = "u^2"});
  problem.equation.outer = term(0) + pow(term(0), 2) / 2 - Formula("P") * term(1);
  problem.observables = {alone(basis.inside, "u_x^2")};
  const auto solution = forward_map(problem)->solve(row_of({20, 5}).transpose());
  EXPECT_NEAR(solution->values()(0), 20 / (pi * pi) - 1, 1e-9);
  EXPECT_EQ(solution->values()(1), 0);
  EXPECT_NEAR(solution->adjoint(Points::Ones(2, 1))(0), 1 / (pi * pi), 1e-9);
}

// −u″ + c u′ = 0 with u(0) = 0, u(1) = g has u = g (e^(cx) − 1) / (e^c − 1).
TEST_P(ForwardRod, AnEquationNeedsNoFunctional) {
  Discretised problem =
      minimum_of(Formula("u_x") * test_jet(1) + Formula("c*u_x") * test_jet(0), basis, {"c", "g"});
  problem.weak = true;
  problem.prescribed[1] = "g";
  read_at(problem, basis, {0.5, 0.8});
  const auto map = forward_map(problem);
  EXPECT_NEAR(map->solve(row_of({3, 2}))->values()(0), 2 * std::expm1(1.5) / std::expm1(3), 1e-8);
  expect_exact_derivatives(*map, row_of({3, 2}));
}

// −(e^(βu) u′)′ = f has e^(βu) = 1 + βf x(1 − x)/2.
TEST_P(ForwardRod, NewtonSolvesAnEquationWithNoFunctional) {
  Discretised problem = minimum_of(
      Formula("exp(beta*u)*u_x") * test_jet(1) - Formula("f") * test_jet(0), basis, {"beta", "f"});
  problem.weak = true;
  read_at(problem, basis, {0.5, 0.2});
  const auto map = forward_map(problem);
  const Points y = map->solve(row_of({1, 1, 1, 3, 60, -9}).reshaped(3, 2))->values();
  EXPECT_NEAR(y(0), std::log(1 + 3.0 / 8), 1e-7);
  EXPECT_NEAR(y(1), std::log(1 + 60.0 / 8), 1e-3);
  EXPECT_TRUE(std::isnan(y(2)));
  expect_exact_derivatives(*map, row_of({1, 3}));
}

// −(e^(βu) u′)′ = 0 makes e^(βu) linear. The catenary u = cosh(x − ½) turns a least surface.
TEST_P(ForwardRod, NewtonStartsFromTheBoundaryValues) {
  Discretised problem = minimum_of("u*sqrt(1 + u_x^2)", basis, {"a"});
  problem.prescribed = {"a", "a"};
  read_at(problem, basis, {0.5});
  EXPECT_NEAR(forward_map(problem)->solve(row_of({std::cosh(0.5)}))->values()(0), 1, 1e-9);

  problem.equation = alone(basis.inside, Formula("exp(2*u)*u_x") * test_jet(1));
  problem.weak = true;
  problem.prescribed[1] = "a + 1";
  const auto map = forward_map(problem);
  EXPECT_NEAR(map->solve(row_of({3}))->values()(0), std::log((std::exp(6) + std::exp(8)) / 2) / 2,
              1e-6);
  EXPECT_NEAR(map->solve(row_of({3}))->adjoint(row_of({1}))(0), 1, 1e-10);
}

// u″ = a u / (0.1 + u) with u = 1 at the ends has a solution in (0, 1), and another below −0.1.
TEST_P(ForwardRod, NewtonDoesNotLeapOverAPole) {
  Discretised problem = minimum_of(
      Formula("u_x") * test_jet(1) + Formula("a*u/(0.1 + u)") * test_jet(0), basis, {"a"});
  problem.weak = true;
  problem.prescribed = {1, 1};
  read_at(problem, basis, {0.5});
  const double centre = forward_map(problem)->solve(row_of({20}))->values()(0);
  EXPECT_GT(centre, 0);
  EXPECT_LT(centre, 1 / std::cosh(std::sqrt(20 / 1.1) / 2));  // That of u″ = a u / 1.1.
}

// u = 0 solves these but for round-off, as when a lift is the solution.
TEST_P(ForwardRod, NewtonStopsAtRoundOff) {
  Discretised problem = minimum_of("sqrt(1 + (u_x + s)^2)", basis, {"s"});
  read_at(problem, basis, {0.5});
  EXPECT_NEAR(forward_map(problem)->solve(row_of({0.7}))->values()(0), 0, 1e-13);
  problem.equation = alone(basis.inside, Formula("tanh(u_x + s)") * test_jet(1));
  problem.weak = true;
  EXPECT_NEAR(forward_map(problem)->solve(row_of({0.7}))->values()(0), 0, 1e-13);
}

TEST_P(ForwardRod, HasNoValueWhereThereIsNoSolution) {
  Discretised problem = minimum_of("(1 + a*x^20)*u_x^2 + c*u^2 - 2*u", basis, {"a", "c"});
  problem.positive = {{.points = basis.point({1}), .f = "1 + a*x^20"}};
  read_at(problem, basis, {0.5});
  const auto solution = forward_map(problem)->solve(
      row_of({0, -1.01, 0, NAN, 0, 0, -1.1 * pi * pi, 0}).reshaped(4, 2));
  const Points slopes = solution->adjoint(Points::Ones(4, 1));
  EXPECT_NEAR(solution->values()(0), 0.125, 1e-13);
  EXPECT_NEAR(slopes(0, 1), -5.0 / 384, 1e-13);
  for (const int row : {1, 2, 3})
    EXPECT_TRUE(std::isnan(solution->values()(row)) && slopes.row(row).isNaN().all()) << row;
}

TEST_P(ForwardRod, IsLinearExactlyWhenTheObservablesAreAffine) {
  const auto map = [&](const Formula& integrand, const Formula& end, const Formula& observed) {
    Discretised problem = minimum_of(integrand, basis, {"a", "b"});
    problem.prescribed[1] = end;
    problem.observables = {alone(basis.point({0.5}), observed)};
    return forward_map(problem);
  };
  const auto linear = map("(u_x + b)^2 - 2*(1 + a)*u", "3*b", "u + a");
  ASSERT_TRUE(linear->is_linear());
  const auto solution = linear->solve(row_of({2, 5}));
  expect_close(solution->values(), row_of({3.0 / 8 + 7.5 + 2}), 1e-13, "y");
  expect_close(solution->adjoint(row_of({1})), row_of({1.125, 1.5}), 1e-13, "J");
  EXPECT_TRUE(map("u_x^2 + u^4 - u", 0, "a*u^2 + b")->is_linear());
  EXPECT_FALSE(map("u_x^2 - a*u", 0, "b*u")->is_linear());
  EXPECT_FALSE(map("u_x^2 - a*b*u", 0, "u")->is_linear());
  EXPECT_FALSE(map("u_x^2 - a*u", "b^2", "u")->is_linear());
  EXPECT_FALSE(map("u_x^2 + b*u^2 - u", 0, "u")->is_linear());
  EXPECT_FALSE(map("u_x^2 - 20*u^2 - a*u", 0, "u")->is_linear());  // It has no minimum.
  expect_exact_derivatives(*map("u_x^2 - a*sin(b*x)*u", "b^2", "u^2"), row_of({1, 2}));
}

// −k u″ = λ ρ u has λₙ = n²π² k/ρ, and the first mode √(2/ρ) sin πx.
TEST_P(ForwardRod, EigenvaluesFollowHellmannAndFeynman) {
  Discretised problem = minimum_of("k*exp(b*x)*u_x^2", basis, {"k", "rho", "b"});
  problem.mass = alone(basis.inside, "(rho + b*x^2)*u^2");
  problem.orientation = -Vector::Ones(basis.free);
  problem.observables = {eigenvalue(0), eigenvalue(2), alone(basis.point({0.5}), "100*u^2")};
  const auto map = forward_map(problem);
  const auto solution = map->solve(row_of({2, 3, 0}));
  const double first = pi * pi * 2 / 3;
  expect_close(solution->values(), row_of({first, 9 * first, 200.0 / 3}), 1e-6, "λ");
  expect_close(solution->tangent(row_of({1, 0, 0})), row_of({first / 2, 4.5 * first, 0}), 1e-6,
               "∂λ/∂k");
  expect_exact_derivatives(*map, row_of({2, 3, 0.5}));
}

// −u″ + c u = λ u has λₙ = n²π² + c, of either sign.
TEST_P(ForwardRod, EigenvaluesMayBeNegativeOrCrowded) {
  Discretised problem = minimum_of("u_x^2 + c*u^2", basis, {"c"});
  problem.mass = alone(basis.inside, "u^2");
  problem.observables = {eigenvalue(0), eigenvalue(1)};
  const Points c = row_of({0, -30, -pi * pi, 1e4}).transpose();
  const auto solution = forward_map(problem)->solve(c);
  for (const int n : {1, 2})
    expect_close(solution->values().col(n - 1) - c, Points::Constant(4, 1, n * n * pi * pi), 1e-8,
                 "λ");
  expect_close(solution->tangent(Points::Ones(4, 1)), Points::Ones(4, 2), 1e-8, "∂λ/∂c");
}

// −k u″ = cos πx + s with no flux at the ends. s is balanced away, and u = cos πx / (k π²).
TEST(ForwardSolver, AFloatingSolutionHasMeanZero) {
  const Basis basis = polynomials(14, 20, true);
  Discretised problem =
      minimum_of("k*u_x^2 - 2*(cos(pi*x) + s + c*exp(c*x))*u", basis, {"k", "s", "c"});
  Floating floating{Vector::Zero(basis.free), basis.inside->cells[0].shapes->at(0).transpose() *
                                                  basis.inside->weights.matrix()};
  floating.constant.tail(2).setOnes();
  problem.floating = floating;
  read_at(problem, basis, {0, 0.75});
  const auto map = forward_map(problem);
  expect_close(map->solve(row_of({2, 5, 0}))->values(),
               row_of({1, -std::sqrt(0.5)}) / (2 * pi * pi), 1e-10, "u");
  expect_exact_derivatives(*map, row_of({2, 5, 1}));
}

// With k = 1 the centre of the unit square under a load of 1 sinks by 0.0736713533.
TEST(ForwardSolver, TiledMembraneScalesWithItsStiffness) {
  const auto map = forward_map(membrane(2, 8, 2, 4, 3));
  const auto solution = map->solve(Points::Constant(1, 16, std::log(10)));
  EXPECT_NEAR(solution->values()(4), 0.0736713533, 2e-6);
  expect_close(solution->tangent(Points::Ones(1, 16)), -solution->values(), 1e-12, "u ∝ 1/k");
  expect_exact_derivatives(*map, scattered(1, 16, 4));
}

TEST(ForwardSolver, EachTileActsWhereItLies) {
  const Basis basis = Grid(2, 6, 1).basis();
  Discretised problem = membrane(2, 6, 1, 3, 2);
  const Points theta = scattered(1, 9, 5);
  const Points tiled_values = forward_map(problem)->solve(theta)->values();
  const Formula k = [&](double x, double y) {
    return std::exp(theta(static_cast<int>(3 * x) + 3 * static_cast<int>(3 * y)));
  };
  problem.equation = alone(basis.inside, k * Formula("u_x^2 + u_y^2") - Formula("20*u"));
  expect_close(tiled_values, forward_map(problem)->solve(theta)->values(), 1e-13, "u");
}

TEST(ForwardSolver, SolvesInSpaceAndWithConvection) {
  expect_exact_derivatives(*forward_map(membrane(3, 4, 1, 2, 2)), scattered(1, 8, 6));
  const Basis basis = Grid(2, 9, 1).basis();
  Discretised problem =
      minimum_of(Formula("(1 + u^2)*u_x + a*u_y") * test_jet(1) + Formula("u_y") * test_jet(2) +
                     Formula("b*u_x - 9*exp(a*y)") * test_jet(0),
                 basis, {"a", "b"});
  problem.weak = true;
  problem.observables = {alone(basis.point({0.3, 0.6}), "u"), alone(basis.inside, "u^2")};
  expect_exact_derivatives(*forward_map(problem), row_of({0.5, 4}));
}

// On a square the second and third eigenvalues are 5π²k, whatever k is. The large grid is sparse.
TEST(ForwardSolver, ADoubleEigenvalueHasDerivatives) {
  for (const int cells : {3, 6}) {
    const Basis basis = Grid(2, cells, 2).basis();
    Discretised problem =
        minimum_of("exp(a + b*(x*(1 - x) + y*(1 - y)))*(u_x^2 + u_y^2)", basis, {"a", "b"});
    problem.mass = alone(basis.inside, "u^2");
    problem.observables = {eigenvalue(0), eigenvalue(1)};
    const auto map = forward_map(problem);
    const auto solution = map->solve(row_of({0, 0}));
    expect_close(solution->values(), row_of({2, 5}) * pi * pi, 2e-2, "λ");
    expect_close(solution->curvature(row_of({0, 1}), row_of({1, 0})).col(0),
                 solution->values().col(1), 1e-7, "λ ∝ eᵃ");
    expect_exact_derivatives(*map, row_of({0, 1}), 1e-4);
  }
}

TEST(ForwardSolver, ALaneDoesNotDependOnItsNeighbours) {
  const Basis basis = polynomials(6, 12);
  Discretised problem = minimum_of("u_x^2 + a*u^4 - 50*u", basis, {"a"});
  read_at(problem, basis, {0.3});
  const auto map = forward_map(problem);
  const auto easy = map->solve(row_of({2, 0}).transpose()),
             hard = map->solve(row_of({2, 1e6, -50}).transpose());
  EXPECT_EQ(easy->values()(0), hard->values()(0));
  EXPECT_EQ(easy->adjoint(Points::Ones(2, 1))(0), hard->adjoint(Points::Ones(3, 1))(0));
}

TEST(ForwardSolver, ThreadsShareAMap) {
  const auto map = forward_map(membrane(2, 6, 1, 2, 2));
  const Points theta = scattered(19, 4, 7), w = scattered(19, 4, 8);
  const Points expected = map->solve(theta)->adjoint(w);
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 3; ++thread) {
    threads.emplace_back([&, thread] {
      for (int round = 0; round < 10; ++round) {
        EXPECT_TRUE(map->solve(theta * NAN)->adjoint(w).isNaN().all());  // It leaves no trace.
        EXPECT_TRUE((map->solve(theta)->adjoint(w) == expected).all()) << thread;
      }
    });
  }
}

TEST(ForwardSolver, RefusesALargeDenseMatrix) {
  Discretised problem = minimum_of("u_x^2", Grid(1, 2100, 1).basis(), {"a"});
  problem.equation.outer = Formula("a") * pow(term(0), 2);
  EXPECT_THROW((void)forward_map(problem), InputError);
}

TEST(ForwardSolver, NeedsNoFreeFunction) {
  const Basis basis = polynomials(0, 2);
  Discretised problem = minimum_of("a*u_x^2", basis, {"a"});
  problem.prescribed[1] = "a^2";
  read_at(problem, basis, {0.5});
  expect_exact_derivatives(*forward_map(problem), row_of({3}));
}

}  // namespace
}  // namespace ritzkit::forward::by_hand
