#include "parameters.hpp"

#include <ritzkit/common/formula/lists.hpp>

namespace ritzkit::dirichlet::parametric {
namespace {

using std::numbers::pi;
using ::testing::HasSubstr;

TEST(Parameters, RitzOnARodWithParametersEverywhere) {
  const Reading rod{{.domain = Box{{{1, 3}}},
                     .conductivity = "exp(b*x)",
                     .reaction = "c^2",
                     .source = "q*x",
                     .boundary = {{"xmin", {"g"}}, {"xmax", {"h*g", true, "h"}}},
                     .outputs = {{"left", "flux(xmin)"}, {"heat", "c*integral(phi^2) + phi(2)"}},
                     .variable_loads = {{{1.7}, "P"}}},
                    {"b", "c", "q", "g", "h", "P"},
                    {0.3, 0.8, 2, 1.5, 0.7, -1},
                    {value_at({1.4}), value_at({2.5}, 1), value_at({3}), output(0), output(1)}};
  expect_as_ordinary(rod, Ritz{.degree = {0}});
  expect_as_ordinary(rod, Ritz{.degree = {2, 7}, .basis = "monomial"});
  expect_as_ordinary(rod, Ritz{.terms = {5}, .basis = "sine"});
  expect_as_ordinary(rod, Ritz{.functions = {"x - 1", "(x - 1)^2"}, .lift = "g*x"});
  expect_as_ordinary(rod, WeightedResidual{.basis = {.degree = {3}}});
}

TEST(Parameters, OnlyThoseThatTheProblemHasAreListedAndACoordinateHidesOne) {
  const Problem problem{.domain = unit_interval,
                        .conductivity = "1 + y*x",
                        .source = Formula::variable("u[2]"),
                        .outputs = {{"scaled", "s*phi(0.5)"}}};
  const auto forward = forward_problem(problem, {"sigma", "x", "u[1]", "u[2]", "y", "s"});
  EXPECT_THAT(forward->parameters, ::testing::ElementsAre("u[2]", "y", "s"));
}

// A scalar called u is not the unknown, though that has the name inside.
TEST(Parameters, ASolutionThatIsLinearInThemIsKnownToBe) {
  const Reading linear{{.domain = unit_interval, .source = "u", .boundary = {{"rest", {"v*x"}}}},
                       {"u", "v"},
                       {2, 3},
                       {value_at({0.5})}};
  expect_automatic(linear, 0, {0.25 + 1.5}, 1e-13);
  EXPECT_TRUE(
      linear.map_on(*forward_problem(linear.problem, linear.names)->automatic(0))->is_linear());
}

TEST(Parameters, RitzInThePlane) {
  Reading plane{
      {.domain = unit_square,
       .conductivity = "1 + k*x*y",
       .source = "q",
       .boundary = {{"xmin", {"a"}},
                    {"xmax", {"b"}},
                    {"ymin", {"a + (b - a)*x"}},
                    {"ymax", {"q*x", true, "k"}}},
       .outputs = {{"mean", "integral(if(x < 0.3, phi, 0))"}, {"edge", "integral(phi, ymax)"}}},
      {"k", "q", "a", "b"},
      {0.5, 2, 1, 3},
      {value_at({0.3, 0.6}), value_at({0.7, 0.2}, 2), output(0), output(1)}};
  expect_as_ordinary(plane, Ritz{.degree = {4}});
  plane.problem.boundary = {{"rest", {"a*sin(b*x) + y"}}};
  expect_as_ordinary(plane, Ritz{.degree = {4}});
  plane.problem.boundary = {{"xmin", {"a*b"}}, {"rest", {0}}};  // It jumps at two corners.
  plane.observables.resize(2);
  plane.problem.outputs.clear();
  expect_as_ordinary(plane, Ritz{.degree = {4}}, 1e-4);
}

TEST(Parameters, RitzOnADiskAndWithCornerTerms) {
  Reading shape{{.domain = Ellipse{{1, 1}},
                 .conductivity = "exp(k*x)",
                 .source = 1,
                 .boundary = {{"rest", {"a + b*y"}}}},
                {"k", "a", "b"},
                {0.5, 1, 2},
                {value_at({-0.3, 0.4}), value_at({-1, 0})}};
  expect_as_ordinary(shape, Ritz{.degree = {5}});
  shape.problem.domain = Polygon{{{-1, -1}, {0, -1}, {0, 0}, {1, 0}, {1, 1}, {-1, 1}}};
  expect_as_ordinary(shape, Ritz{.degree = {3}}, 1e-5);
}

TEST(Parameters, WithFluxesAloneTheMeanIsZero) {
  const Reading bar{{.domain = unit_interval,
                     .conductivity = "k",
                     .boundary = {{"xmin", {"-q", true}}, {"xmax", {"q", true}}}},
                    {"k", "q"},
                    {2, 3},
                    {value_at({0.9})}};
  expect_automatic(bar, 0, {1.5 * 0.4}, 1e-12);
  expect_as_ordinary(bar, Ritz{.degree = {3}});
  expect_as_ordinary(bar, Ritz{.functions = {"exp(x)", "x^3"}});
}

TEST(Parameters, APointSourceInThePlane) {
  const Reading well{
      {.domain = unit_square, .conductivity = "k", .variable_loads = {{{0.4, 0.5}, "q"}}},
      {"k", "q"},
      {2, 3},
      {value_at({0.7, 0.6})}};
  expect_as_ordinary(well, Ritz{.degree = {6}}, 1e-6);
  const Reading moving{{.domain = unit_square, .variable_loads = {{{"a", "b"}, 1}}},
                       {"a", "b"},
                       {0.35, 0.55},
                       {value_at({0.7, 0.6})}};
  expect_as_ordinary(moving, Ritz{.degree = {6}}, 1e-6);
}

TEST(Parameters, ATypedFunctionalThatIsNotQuadratic) {
  const Reading film{{.domain = unit_interval,
                      .functional = "T*integral(sqrt(1 + u'^2)) - integral(p*u) + s*u(1)^2",
                      .conditions = {"u(0) = a"}},
                     {"T", "p", "s", "a"},
                     {2, 1, 0.5, 0.3},
                     {value_at({0.5}), value_at({1}, 1)}};
  expect_as_ordinary(film, Ritz{.degree = {6}}, 1e-7);
}

// −u″ + bu′ = 1 has u = (x − (e^{bx} − 1)/(e^b − 1))/b.
TEST(Parameters, AnEquationThatIsNotSelfAdjoint) {
  const Reading flow{
      {.domain = unit_interval, .equation = "-u'' + b*u' = 1"}, {"b"}, {4}, {value_at({0.7})}};
  expect_automatic(flow, 2, {(0.7 - std::expm1(2.8) / std::expm1(4)) / 4}, 1e-10);
  expect_as_ordinary(flow, WeightedResidual{.basis = {.degree = {2}}});
  expect_as_ordinary(flow, Ritz{.degree = {2}});
}

// u″ + w²u = 0 with u(0) = 0 and u′(1) + hu(1) = 1. Past w = 2.3 it has no minimum.
TEST(Parameters, AnEquationIsSolvedPastItsFirstResonance) {
  const Reading wave{{.domain = unit_interval,
                      .conditions = {"u(0) = 0", "u'(1) + h*u(1) = 1"},
                      .equation = "u'' + w^2*u = 0"},
                     {"w", "h"},
                     {4, 2},
                     {value_at({0.5})}};
  expect_automatic(wave, 2, {std::sin(2) / (4 * std::cos(4) + 2 * std::sin(4))}, 1e-10);
}

// The linearised equation grows by a factor of exp(16).
TEST(Parameters, LogisticGrowthIsFollowedToItsLimit) {
  const Reading growth{
      {.domain = Box{{{0, 10}}}, .conditions = {"y(0) = a"}, .equation = "y' = r*y*(1 - y)"},
      {"r", "a"},
      {1.6, 0.02},
      {value_at({3})}};
  expect_automatic(growth, 5, {1 / (1 + 49 * std::exp(-4.8))}, 1e-7);
}

TEST(Parameters, InitialValueProblems) {
  const Reading growth{
      {.domain = Box{{{0, 2}}}, .conditions = {"y(0) = a"}, .equation = "y' = r*y*(1 - y)"},
      {"r", "a"},
      {1.5, 0.2},
      {value_at({1.2})}};
  expect_automatic(growth, 2, {1 / (1 + 4 * std::exp(-1.8))}, 1e-8);
  const Reading spring{{.domain = Box{{{0, 2}}},
                        .conditions = {"y(0) = a", "y'(0) = v"},
                        .equation = "y'' + w^2*y = 0"},
                       {"w", "a", "v"},
                       {3, 1, 2},
                       {value_at({1.5})}};
  expect_automatic(spring, 2, {std::cos(4.5) + 2 * std::sin(4.5) / 3}, 1e-8);
}

// A cantilever under q and an end load P, whose root has settled by s.
TEST(Parameters, ABeam) {
  const Reading beam{{.domain = Box{{{0, 2}}},
                      .conditions = {"w(0) = s", "w'(0) = 0", "w''(2) = 0", "w'''(2) = 0"},
                      .equation = "(EI*w'')'' = q",
                      .outputs = {{"moment", "EI*w''(0)"}},
                      .variable_loads = {{{2}, "P"}}},
                     {"EI", "q", "s", "P"},
                     {3, 1, 0.1, 0.5},
                     {value_at({2}), output(0), value_at({0.7}, 3)}};
  expect_automatic(beam, 0, {0.1 + 2.0 / 3 + 4.0 / 9, 3, -1.8 / 3}, 1e-10);
  expect_as_ordinary(beam, Ritz{.degree = {1}});
  expect_as_ordinary(beam, Fem{.cells = {3}});
}

TEST(Parameters, Plates) {
  Reading plate{{.domain = unit_square,
                 .boundary = {{"rest", {.clamped = true}}},
                 .equation = "D*laplacian(laplacian(w)) = 100*(1 + g*x)",
                 .variable_loads = {{{0.5, 0.5}, "g"}}},
                {"D", "g"},
                {2, 0.5},
                {value_at({0.3, 0.6}), value_at({0.3, 0.6}, 3)}};
  expect_as_ordinary(plate, Ritz{.degree = {3}});
  expect_as_ordinary(plate, Fem{.cells = {4}});
  plate.problem.domain = Ellipse{{1, 1}};
  plate.problem.variable_loads.clear();
  expect_as_ordinary(plate, Ritz{.degree = {4}});
}

// Navier's series gives the deflection under a central load: 0.01160084 P a²/D.
TEST(Parameters, ThePlatesOwnMeshIsGradedTowardsALoad) {
  const Reading plate{{.domain = unit_square,
                       .boundary = {{"rest", {.supported = true}}},
                       .equation = "D*laplacian(laplacian(w)) = 0",
                       .point_sources = {{{0.5, 0.5}, 200}}},
                      {"D"},
                      {2},
                      {value_at({0.5, 0.5})}};
  expect_automatic(plate, 2, {1.160084}, 1e-5);
}

TEST(Parameters, Eigenvalues) {
  const Reading string{{.domain = unit_interval, .conductivity = "T", .modes = 3, .density = "m"},
                       {"T", "m"},
                       {2, 0.5},
                       {eigenvalue(0), eigenvalue(2), value_at({0.5})}};
  expect_automatic(string, 2, {4 * pi * pi, 36 * pi * pi, 2}, 1e-10);
  const Reading tip_mass{{.domain = unit_interval,
                          .functional = "E*integral(w''^2) / (integral(w^2) + M*w(1)^2)",
                          .conditions = {"w(0) = 0", "w'(0) = 0"},
                          .modes = 2,
                          .outputs = {{"f", "sqrt(eigenvalues[2])/(2*pi)"}}},
                         {"E", "M"},
                         {2, 0.5},
                         {eigenvalue(0), output(0)}};
  expect_as_ordinary(tip_mass, Ritz{.degree = {4}});
  expect_as_ordinary(tip_mass, Fem{.cells = {4}});
  const Reading column{{.domain = unit_interval,
                        .conditions = {"w(0) = 0", "w''(0) = 0", "w(1) = 0", "w''(1) = 0"},
                        .equation = "EI*w'''' + P*w'' = 0",
                        .eigenvalue = "P"},
                       {"EI"},
                       {3},
                       {eigenvalue(0)}};
  expect_automatic(column, 1, {3 * pi * pi}, 1e-10);
}

TEST(Parameters, AnExtremeIsFoundToTheSquareOfAFineGrid) {
  const Reading rod{
      {.domain = unit_interval, .source = "q*x", .outputs = {{"top", "maximum(phi)"}}},
      {"q"},
      {6},
      {output(0)}};
  expect_automatic(rod, 0, {2 / (3 * std::sqrt(3))}, 1e-6);
}

// Resistances in series: φ(x) = R(x)/R(1), with R = ∫ dx/k.
TEST(Parameters, TilesOnARodAreSolvedExactly) {
  const Reading layers{{.domain = unit_interval,
                        .conductivity = tiles("k", unit_interval, {4}),
                        .boundary = {{"rest", {"x"}}}},
                       element_names("k", 4),
                       {1, 2, 4, 8},
                       {value_at({0.5}), value_at({0.625})}};
  expect_automatic(layers, 0, {1.5 / 1.875, 1.625 / 1.875}, 1e-12);
  const Reading typed{{.domain = unit_interval,
                       .conditions = {"u(0) = 0", "u(1) = 1"},
                       .equation = "(tiles(k, 4)*u')' = 0"},
                      layers.names,
                      layers.theta,
                      layers.observables};
  expect_automatic(typed, 0, {1.5 / 1.875, 1.625 / 1.875}, 1e-12);
}

TEST(Tiles, XRunsFastestInABalancedTree) {
  const Box box{{{0, 3}, {0, 2}, {-1, 1}}};
  std::vector<Formula> values;
  for (int i = 0; i < 12; ++i) values.emplace_back(i);
  const Formula field = tiles(values, box, {3, 2, 2});
  EXPECT_EQ(substitute(field, {{"x", 1.5}, {"y", 0.5}, {"z", -0.5}}).constant(), 1);
  EXPECT_EQ(substitute(field, {{"x", 3}, {"y", 2}, {"z", 0.5}}).constant(), 11);
  EXPECT_EQ(switches(field).size(), 4U);
  EXPECT_THAT(tile_counts(field, box), ::testing::ElementsAre(3, 2, 2));
  EXPECT_THROW((void)tiles(values, box, {3, 2, 3}), InputError);
}

TEST(Tiles, AFormulaInVectorsIsTakenElementByElementOrSummed) {
  Scope scope = with_field_functions({}, unit_interval);
  scope.declare("x", Formula::variable("x"), "a coordinate");
  scope.declare_vector("a", {1, 2, 3}, "a vector");
  scope.define("k", parse("10*a"));
  const auto at = [&](const char* text) { return substitute(scope.formula(text), {{"x", 0.5}}); };
  EXPECT_EQ(at("tiles(k + a^2, 3)").constant(), 24);
  EXPECT_EQ(at("sum(a[n]*x^n, n, 1, 3)").constant(), 0.5 + 0.5 + 0.375);
  EXPECT_THROW((void)at("tiles(a, 2)"), InputError);
  EXPECT_THROW((void)at("tiles(2, 1)"), InputError);
  EXPECT_THROW((void)at("sum(a[n], n, 1, 4)"), InputError);
  EXPECT_THROW((void)at("sum(sum(1, m, 1, 1000), n, 1, 1000)"), InputError);
}

TEST(Tiles, AListOfDefinitionsIsAVector) {
  Scope scope = with_field_functions({}, unit_interval);
  scope.define("v", list_of({parse("1"), parse("2*k")}, {}));
  scope.define("k", parse("3"));
  scope.define("field", parse("tiles(v, 2) + v[1]"));
  scope.check_definitions();
  EXPECT_EQ(substitute(scope.formula("field"), {{"x", 0.7}}).constant(), 7);
  EXPECT_THROW((void)scope.formula("v + 1"), InputError);
  scope.define("circle", list_of({parse("circle")}, {}));
  EXPECT_THROW(scope.check_definitions(), InputError);
}

// The steps between many tiles are no features, but what is narrow within a tile is.
TEST(Tiles, ANarrowPeakOnOneIsStillFound) {
  std::vector<Formula> values;
  for (int i = 1; i <= 9; ++i) values.emplace_back(i);
  const Formula field = tiles(values, unit_square, {3, 3});
  EXPECT_EQ(Features(unit_square, {{field}}).finest(), HUGE_VAL);
  const Formula peak = "1 + exp(-((x - 0.8)^2 + (y - 0.2)^2)/1e-6)";
  EXPECT_LT(Features(unit_square, {{field * peak}}).finest(), 0.01);
}

// A layer from 0.3 to 0.5 with the conductivity 4, however it is typed.
TEST(MovingBreaks, ALayerWithTwoSides) {
  for (const char* inside : {"abs(x - a) < r", "(x - a)^2 < r^2", "a - r < x < a + r"}) {
    const Reading wall{{.domain = unit_interval,
                        .conductivity = select(inside, 4, 1),
                        .boundary = {{"rest", {"x"}}}},
                       {"a", "r"},
                       {0.4, 0.1},
                       {value_at({0.35}), value_at({0.6})}};
    expect_automatic(wall, 0, {0.3125 / 0.85, 0.45 / 0.85}, 1e-10);
  }
}

TEST(MovingBreaks, AnInterfaceOnEitherSideOfAReadingOrOutsideTheRod) {
  Reading wall{{.domain = unit_interval,
                .conductivity = "if(x < a, 1, k)",
                .boundary = {{"rest", {"x"}}},
                .outputs = {{"heat", "flux(xmax)"}}},
               {"a", "k"},
               {},
               {value_at({0.5}), value_at({0.5}, 1), output(0)}};
  for (const double a : {0.3, 0.8, 1.4}) {
    wall.theta = {a, 4};
    const auto resistance = [&](double x) { return std::min(x, a) + std::max(x - a, 0.0) / 4; };
    const double heat = 1 / resistance(1);
    expect_automatic(wall, 0, {heat * resistance(0.5), a < 0.5 ? heat / 4 : heat, heat}, 1e-6);
  }
}

// Green's function of a rod of two materials is R(x<)(R(1) − R(x>))/R(1).
TEST(MovingBreaks, ALoadPassesAFixedInterface) {
  Reading rod{{.domain = unit_interval,
               .conductivity = "if(x < 0.5, 1, 2)",
               .variable_loads = {{{"a"}, 1}}},
              {"a"},
              {0.4},
              {value_at({0.2})}};
  expect_automatic(rod, 0, {0.2 * 0.35 / 0.75}, 1e-10);
  expect_as_ordinary(rod, Ritz{.degree = {5}});
  expect_as_ordinary(rod, Ritz{.terms = {4}, .basis = "sine"});
  rod.theta = {0.7};
  expect_automatic(rod, 0, {0.2 * 0.15 / 0.75}, 1e-10);
}

TEST(MovingBreaks, ALoadOutsideTheDomainHasNoSolution) {
  const Problem rod{.domain = unit_interval, .variable_loads = {{{"a"}, 1}}};
  const auto map = forward_problem(rod, {"a"})->automatic(0)->discretise({value_at({0.2})}, {});
  const Points values = map->solve(Points{{-0.1}, {0.6}, {1.0}, {1.3}})->values();
  EXPECT_TRUE(std::isnan(values(0)));
  EXPECT_NEAR(values(1), 0.2 * 0.4, 1e-10);
  EXPECT_NEAR(values(2), 0, 1e-10);
  EXPECT_TRUE(std::isnan(values(3)));
}

// A load at a on a simply supported beam gives w = bx(1 − b² − x²)/6 before it, with b = 1 − a.
TEST(MovingBreaks, ALoadOnABeam) {
  const Reading beam{{.domain = unit_interval,
                      .boundary = {{"rest", {.supported = true}}},
                      .equation = "w'''' = 0",
                      .variable_loads = {{{"a"}, 60}}},
                     {"a"},
                     {0.6},
                     {value_at({0.3})}};
  expect_automatic(beam, 0, {10 * 0.4 * 0.3 * (1 - 0.16 - 0.09)}, 1e-10);
  expect_as_ordinary(beam, Ritz{.degree = {4}});
}

// Far from a narrow source of unit strength, φ is Green's function.
TEST(MovingBreaks, ANarrowSourceIsSeenWhereverItGoes) {
  for (const char* source :
       {"exp(-((x - a)/0.005)^2)/(0.005*sqrt(pi))", "exp(-((x/a - 1)/0.02)^2)/(0.02*a*sqrt(pi))"}) {
    const auto map = forward_problem({.domain = unit_interval, .source = source}, {"a"})
                         ->automatic(1)
                         ->discretise({value_at({0.1})}, Points::Constant(1, 1, 0.5));
    for (const double a : {0.2345, 0.5, 0.87})
      EXPECT_NEAR(map->solve(Points::Constant(1, 1, a))->values()(0), 0.1 * (1 - a), 1e-7)
          << source;
  }
}

TEST(Parameters, TheChecksAreMadeWhereTheProblemIsWellPosed) {
  const Problem rod{.domain = unit_interval, .conductivity = "k", .source = 8};
  for (const Points& typical : {Points(), Points(Points::Constant(1, 1, -1))}) {
    const auto map =
        forward_problem(rod, {"k"})->automatic(0)->discretise({value_at({0.5})}, typical);
    EXPECT_NEAR(map->solve(Points::Constant(1, 1, 2))->values()(0), 0.5, 1e-13);
    EXPECT_TRUE(std::isnan(map->solve(Points::Constant(1, 1, -2))->values()(0)));
  }
}

TEST(Parameters, TheReferenceIsFarMoreAccurateThanACoarseBasis) {
  const Reading rod{
      {.domain = unit_interval, .conductivity = "exp(b*x)", .boundary = {{"rest", {"x"}}}},
      {"b"},
      {2},
      {value_at({0.5})}};
  const ForwardBasis basis =
      forward_problem(rod.problem, rod.names, {Ritz{.degree = {0}}})->named[0];
  EXPECT_NEAR(basis.reference(rod.observables, rod.point(), {}).value()[0],
              std::expm1(-1) / std::expm1(-2), 1e-12);
}

TEST(Parameters, WhatIsNotSolvedIsRefused) {
  Reading rod{
      {.domain = unit_interval, .conductivity = "k", .source = 1}, {"k"}, {1}, {value_at({0.5})}};
  EXPECT_THAT(refusal_of(rod, {Trefftz{}}), HasSubstr("the methods are"));
  EXPECT_THAT(refusal_of(rod, {Fem{.adapt = 1e-3}}), HasSubstr("likelihood jump"));
  EXPECT_THAT(refusal_of(rod, {Ritz{.trial = "a*x*(1 - x)", .start = {{"a", 1}}}}),
              HasSubstr("linear in its"));
  EXPECT_THAT(refusal_of(rod, {Ritz{.functions = {"x^k*(1 - x)"}}}), HasSubstr("only the lift"));
  rod.problem.conductivity = "-1 - k^2";
  EXPECT_THAT(refusal_of(rod), HasSubstr("must be positive"));
  rod.problem.conductivity = "if(sin(x) < k, 1, 2)";
  EXPECT_THAT(refusal_of(rod), HasSubstr("smooth step"));
  rod.problem.conductivity = "if(x < k, 1, 2)";
  EXPECT_THAT(refusal_of(rod, {Ritz{.degree = {4}}}), HasSubstr("no method named"));
  rod.observables = {value_at({1.5})};
  EXPECT_THAT(refusal_of(rod), HasSubstr("outside the domain"));
  rod.problem.domain = unit_square;
  rod.observables.clear();
  EXPECT_THAT(refusal_of(rod), HasSubstr("only in one dimension"));
}

}  // namespace
}  // namespace ritzkit::dirichlet::parametric
