#include <ritzkit/deterministic/bending/basis.hpp>
#include <ritzkit/deterministic/bending/system.hpp>

#include "bending.hpp"

#include <cmath>

namespace ritzkit::dirichlet::testing {
namespace {

using ::testing::HasSubstr;

const Condition clamped_edge{.clamped = true}, supported_edge{.supported = true};
const Ellipse unit_disk_plate{{1, 1}};

/// Twice the bending energy for D = 1 and ν = 0.3.
const std::string plate_energy = "integral(laplacian(w)^2 - 1.4*(w_xx*w_yy - w_xy^2))";

/// Most of these tests know F*, and spare the solve for it.
Problem plate(const Domain& domain, const std::string& functional, const Condition& edges) {
  return {.domain = domain,
          .functional = functional,
          .boundary = {{"rest", edges}},
          .reference = false};
}

double sag(const Row& row, double x, double y) { return potential(row)(Points{{x, y}})[0]; }

/// Navier's series for a supported unit square: Σ term(m, n) / (π⁴(m² + n²)²) over odd m and n.
double navier(const std::function<double(double m, double n)>& term, int most = 199) {
  double sum = 0;
  for (int m = 1; m <= most; m += 2) {
    for (int n = 1; n <= most; n += 2) sum += term(m, n) / std::pow(pi * pi * (m * m + n * n), 2);
  }
  return sum;
}

TEST(Plate, ASupportedSquareAgreesWithNaviersSeries) {
  const Problem problem = plate(unit_square, plate_energy + " - 2*integral(w)", supported_edge);
  const auto energy = [](double m, double n) { return -64 / std::pow(pi * pi * m * n, 2); };
  EXPECT_NEAR(*last(problem, Ritz{.terms = {5}, .basis = "sine"}).functional, navier(energy, 5),
              1e-16);
  EXPECT_NEAR(*last(problem, Ritz{.degree = {12}}).functional, navier(energy), 1e-12);

  const std::vector<Row> meshes = rows(problem, Fem{.cells = {8, 16}});
  expect_falls(meshes, navier(energy));
  const auto gap = [&](int i) { return *meshes[i].functional - navier(energy); };
  EXPECT_NEAR(std::log2(gap(0) / gap(1)), 4, 0.1);
}

TEST(Plate, AdaptiveElementsGiveTrueGapsUnderAPointLoad) {
  Problem problem = plate(unit_square, plate_energy + " - 2*w(0.5, 0.5)", supported_edge);
  problem.reference = true;
  const double minimum = -navier([](double, double) { return 4; }, 999);
  for (const Row& row : rows(problem, Fem{.cells = {2, 4}}))
    EXPECT_NEAR(row.gap.value_or(0) / (*row.functional - minimum), 1, 0.02);
}

TEST(Plate, SumsAxisByAxisAgreeWithThoseOverATable) {
  const PosedProblem problem = pose(
      plate(Box{{{0, 2}, {0, 1}}},
            plate_energy + " + integral((1 + x*y)*(w_x*w_yy + w^4 + w_xy*w) - w)", clamped_edge));
  const auto global =
      bending::product_basis(problem, 0, bending::Family::legendre, bending::Family::legendre, 3);
  for (const auto& basis :
       {global, bending::hermite_basis(problem, {{0, 0.7, 1.2, 2}, {0, 0.4, 1}}, 4)}) {
    const DomainRule rule = basis->rule(problem, 0).rule;
    const FormulaSpace space(basis->written().functions, {"x", "y"}, 2);
    const LinearTrial trial(0, space, 2);
    const GeneralSystem tabulated(trial, *problem.functional, rule);
    const bending::BendingSystem fast(*basis, *problem.functional, rule);
    const Vector at = Vector::LinSpaced(basis->size(), -1, 2);
    EXPECT_TRUE(fast.residual(at).isApprox(tabulated.linearise(at).residual, 1e-11));
    EXPECT_TRUE(Matrix(2 * fast.stiffness(at)).isApprox(tabulated.hessian(at), 1e-11));
  }
}

TEST(Plate, TheFirstFunctionSolvesAClampedEllipse) {
  const Problem problem = plate(Ellipse{{2, 1}}, plate_energy + " - 2*integral(w)", clamped_edge);
  const Row row = last(problem, Ritz{.degree = {0}});
  const double centre = 1 / (24.0 / 16 + 16.0 / 4 + 24);
  EXPECT_NEAR(sag(row, 0, 0), centre, 1e-14);
  EXPECT_NEAR(row.details["coefficients"][0].number(), centre, 1e-14);
}

TEST(Plate, ASupportedDiskFeelsPoissonsRatio) {
  const Problem problem = plate(unit_disk_plate, plate_energy + " - 2*integral(w)", supported_edge);
  EXPECT_NEAR(sag(trusted(problem), 0, 0), 5.3 / 1.3 / 64, 1e-13);
}

// Michell's solution: a clamped disk sinks by (1 − b²)²/16π under a unit load at the radius b.
TEST(Plate, TheSingularTermOfAPointLoadSpeedsConvergence) {
  const Problem problem = plate(unit_disk_plate, plate_energy + " - 2*w(0.3, 0)", clamped_edge);
  const double exact = std::pow(1 - 0.09, 2) / (16 * pi);
  EXPECT_NEAR(sag(last(problem, Ritz{.degree = {8}}), 0.3, 0), exact, 1e-4 * exact);
  EXPECT_LT(sag(last(problem, Ritz{.degree = {8}, .corners = false}), 0.3, 0), 0.99 * exact);
}

// A supported equilateral triangle of height a sinks by qa⁴/972D at its centre.
TEST(Plate, PolynomialsOnATriangleStayIndependent) {
  const Polygon triangle{{{0, -1}, {std::sqrt(3), 0}, {0, 1}}};
  const Problem problem = plate(triangle, plate_energy + " - 2*integral(w)", supported_edge);
  for (const Row& row : rows(problem, Ritz{.degree = {2, 16}}))
    EXPECT_NEAR(sag(row, 1 / std::sqrt(3), 0), 9.0 / 972, 1e-13);
}

// A supported convex polygon has the squares of the eigenvalues of the membrane.
TEST(Plate, CornerTermsFindTheHexagonsFrequency) {
  Polygon hexagon;
  for (int k = 0; k < 6; ++k)
    hexagon.vertices.push_back({std::cos(k * pi / 3), std::sin(k * pi / 3)});
  const Problem problem = plate(hexagon, plate_energy + " / integral(w^2)", supported_edge);
  EXPECT_NEAR(std::sqrt(*last(problem, Ritz{.degree = {4}}).functional), 7.155339133926, 1e-4);
}

// The root of a cantilever plate has the singularity r^(2.07 + 0.44i) at its corners.
TEST(Plate, CornerTermsAgreeWithGradedElements) {
  Problem box = plate(unit_square, plate_energy + " - integral(w)", insulated), polygon = box;
  polygon.domain = Polygon{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
  box.boundary["ymin"] = polygon.boundary["edge1"] = clamped_edge;
  const double minimum = *last(box, Fem{.adapt = 2e-4}).functional;
  const auto error = [&](bool corners) {
    return std::abs(*last(polygon, Ritz{.degree = {6}, .corners = corners}).functional / minimum -
                    1);
  };
  EXPECT_LT(error(true), 1e-5);
  EXPECT_GT(error(false), 1e-4);
}

// With ν = 0, a plate that is free along its sides bends like a beam.
TEST(Plate, AFreeSidedStripIsABeam) {
  Problem problem =
      plate(unit_square, "integral(w_xx^2 + w_yy^2 + 2*w_xy^2)/2 - integral(w, xmax)", insulated);
  problem.boundary["xmin"] = clamped_edge;
  for (const Method& method : {Method(Ritz{.degree = {2}}), Method(Fem{.cells = {3}})})
    EXPECT_NEAR(sag(last(problem, method), 1, 0.2), 1.0 / 3, 1e-12);
}

TEST(Plate, RitzAndElementsAgreeOnChladnisPlate) {
  Problem problem = plate(unit_square, plate_energy + " / integral(w^2)", insulated);
  problem.modes = 8;
  const Vector ritz = potential(last(problem, Ritz{.degree = {12}})).eigenvalues();
  const Vector elements = potential(last(problem, Fem{.cells = {10}})).eigenvalues();
  for (int i = 0; i < 3; ++i) EXPECT_NEAR(ritz[i], 0, 1e-9);
  for (int i = 3; i < 8; ++i) EXPECT_NEAR(elements[i] / ritz[i], 1, 3e-4);
  EXPECT_NEAR(ritz[6], ritz[7], 1e-9 * ritz[7]);  // A mode and its quarter turn.
}

// Pressed along its length, a supported plate of 2 by 1 buckles in two square half waves.
TEST(Plate, ALongPlateBucklesAtFourPiSquared) {
  const Problem problem =
      plate(Box{{{0, 2}, {0, 1}}}, plate_energy + " / integral(w_x^2)", supported_edge);
  EXPECT_NEAR(*last(problem, Ritz{.degree = {10}}).functional, 4 * pi * pi, 1e-7);
}

// Shear does no work on a function that is even in x, so one function has no mode.
TEST(Plate, ShearNeedsMoreThanOneFunction) {
  const Problem problem =
      plate(unit_square, plate_energy + " / integral(2*w_x*w_y)", supported_edge);
  const std::vector<Row> ladder = rows(problem, Ritz{.terms = {1, 2}, .basis = "sine"});
  ASSERT_EQ(ladder.size(), 1);
  EXPECT_NEAR(*ladder[0].functional, 9 * std::pow(pi, 4) / 8, 1e-10);
}

TEST(Plate, WhatIsNotSolvedIsRefused) {
  const std::string loaded = plate_energy + " - integral(w)";
  Problem hinged = plate(unit_square, loaded, insulated);
  hinged.boundary["xmin"] = supported_edge;
  EXPECT_THAT(bending_refusal(hinged), HasSubstr("mechanism"));
  Problem no_poisson = plate(unit_square, "integral(laplacian(w)^2 - w)", clamped_edge);
  no_poisson.boundary["xmax"] = insulated;
  EXPECT_THAT(bending_refusal(no_poisson), HasSubstr("Poisson's ratio"));
  EXPECT_THAT(bending_refusal(plate(l_shape, loaded, clamped_edge)), HasSubstr("re-entrant"));
  EXPECT_THAT(bending_refusal(plate(unit_disk_plate, loaded, clamped_edge), Fem{}),
              HasSubstr("rectangle"));
  EXPECT_THAT(bending_refusal(plate(unit_square, loaded, clamped_edge), Fem{.cells = {5000}}),
              HasSubstr("largest that fits"));
  EXPECT_THAT(bending_refusal(plate(unit_square, loaded, clamped_edge),
                              Ritz{.functions = {"sin(pi*x)*sin(pi*y)"}}),
              HasSubstr("on the clamped edge"));
}

}  // namespace
}  // namespace ritzkit::dirichlet::testing
