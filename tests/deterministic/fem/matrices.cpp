// The matrices of finite elements, and the singular one of fluxes alone.

#include "support.hpp"

namespace ritzkit::dirichlet {
namespace {

Row only_row(const Problem& problem, const Fem& method) {
  const Series series = fit(pose(problem), method).at(0).series;
  EXPECT_TRUE(series.succeeded()) << series.failure;
  return series.rows.at(series.rows.size() - 1);
}

Matrix tridiagonal(double diagonal, double beside) {
  return Matrix{{diagonal, beside, 0}, {beside, diagonal, beside}, {0, beside, diagonal}};
}

TEST(ElementMatrices, FourLinearElementsGiveTheTextbooksMatrices) {
  const Fem four{.degree = {1}, .cells = {4}};
  Problem loaded{.domain = interval, .reaction = -3, .source = 1, .boundary = {{"rest", {"x"}}}};
  const Matrix k = tridiagonal(8, -4), m = tridiagonal(4, 1) / 24;
  const Matrices found = potential(only_row(loaded, four)).matrices().value();
  EXPECT_TRUE(Matrix(found.stiffness).isApprox(k - 3 * m));
  EXPECT_TRUE(found.load.isApprox(Vector{{0.25, 0.25, 0.25 + 4 + 3.0 / 24}}));

  Problem string{.domain = interval};
  string.functional = "integral(u'^2) / (integral(u^2) + 2*u(0.25)^2)";
  const Matrices pencil = potential(only_row(string, four)).matrices().value();
  EXPECT_TRUE(Matrix(pencil.stiffness).isApprox(k));
  EXPECT_TRUE(Matrix(pencil.mass).isApprox(m + Matrix(Vector{{2, 0, 0}}.asDiagonal())));
}

// With no boundary values the least of AᵀKA − 2bᵀA is −bᵀK⁻¹b, hanging nodes or not.
TEST(ElementMatrices, TheyGiveTheRowsFunctionalOnAnAdaptiveMesh) {
  Problem anisotropic{.domain = l_shape};
  anisotropic.functional = "integral(u_x^2 + 3*u_y^2 - 2*u)";
  for (const Problem& problem : {Problem{.domain = l_shape, .source = 1}, anisotropic}) {
    const Row row = only_row(problem, {.adapt = 2e-2});
    const Matrices found = potential(row).matrices().value();
    EXPECT_EQ(found.load.size(), row.details["free_unknowns"].number());
    const Matrix dense = found.stiffness;
    const Vector solution = solve_cholesky(cholesky(dense).value(), found.load);
    EXPECT_NEAR(-found.load.dot(solution), *row.functional, 1e-12);
    const Vector spectrum = eigenvalues(dense);
    EXPECT_NEAR(row.details["condition"].number() * spectrum(0) / spectrum.maxCoeff(), 1, 0.02);
  }
}

// The eigenvalues of (−1, 2, −1) are 4 sin²(jπ/2n).
TEST(ElementMatrices, TheConditionNumberGrowsLikeTheSquareOfTheCells) {
  for (const auto& [n, tolerance] : {std::pair{2, 1e-12}, {16, 1e-7}, {4096, 2e-2}}) {
    const Row row = only_row({.domain = interval, .source = 1}, {.degree = {1}, .cells = {n}});
    EXPECT_NEAR(row.details["condition"].number() * std::pow(std::tan(pi / (2 * n)), 2), 1,
                tolerance);
  }
}

TEST(FluxesAlone, EveryKindOfMeshGivesTheSolutionOfMeanZero) {
  const Problem problem{
      .domain = square, .source = "cos(pi*x)", .boundary = {{"rest", {.natural = true}}}};
  for (const Fem& method : {Fem{{1}, {7}}, Fem{{4}, {2}}, Fem{.adapt = 1e-4},
                            Fem{.refine = {4}, .shape = CellShape::triangle}}) {
    const Row row = only_row(problem, method);
    EXPECT_NEAR(at(row, {0, 0.5})(0), 1 / (pi * pi), 1e-5);
    EXPECT_NEAR(*row.functional, -1 / (2 * pi * pi), 1e-5);
    EXPECT_LT(row.iterations, 30);
    EXPECT_FALSE(row.details["condition"].defined());
  }
}

// A unit flux through k = 1 and then 10⁶: φ′ = 1/k, and the mean of φ − φ(0) is 3/8 + 10⁻⁶/8.
TEST(FluxesAlone, AHighContrastDoesNotDisturbTheMean) {
  const Problem problem{
      .domain = square,
      .conductivity = "if(x < 0.5, 1, 1e6)",
      .boundary = {{"xmin", {-1, true}}, {"xmax", {1, true}}, {"rest", {0, true}}}};
  EXPECT_NEAR(at(only_row(problem, {.refine = {4}}), {0, 0.3})(0), -3.000001 / 8, 1e-9);
}

}  // namespace
}  // namespace ritzkit::dirichlet
