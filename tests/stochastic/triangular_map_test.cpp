#include <ritzkit/stochastic/families/triangular_map.hpp>

#include <gtest/gtest.h>

namespace ritzkit::bayes {
namespace {

Normal tilted_frame() { return {Vector{{1, -2}}, Matrix{{2, 0}, {0.5, 0.7}}}; }

std::shared_ptr<const Model> plane() {
  return std::make_shared<Model>(pose({.parameters = {"a", "b"}, .energy = "a^2 + b^2"}));
}

Points few_points() { return Points{{0, 0}, {1, -0.5}, {-1.5, 2}, {0.3, 1.1}}; }

TEST(TriangularMap, DegreeOneGivesEveryGaussianAtEveryHigherDegreeToo) {
  const Normal q{Vector{{0.3, 4}}, Matrix{{0.5, 0}, {-1, 3}}};
  const TriangularMap linear(tilted_frame(), 1), cubic(tilted_frame(), 3);
  Vector coefficients = linear.coefficients(q);
  ASSERT_EQ(coefficients.size(), 2 + 3);  // A mean and a triangle.
  EXPECT_TRUE(linear.normal(coefficients).root.isApprox(q.root, 1e-14));

  ASSERT_EQ(cubic.size(), TriangularMap::count(2, 3));
  coefficients.conservativeResizeLike(Vector::Zero(cubic.size()));
  const auto [u, log_q] = cubic.density(plane(), coefficients)->image(few_points());
  EXPECT_TRUE(u.isApprox(q.colour(few_points()), 1e-13));
  EXPECT_TRUE(log_q.isApprox(q.log_density(u), 1e-13));
}

// h(s) = α + βs gives T(z) = a + e^α (e^(βz) − 1)/β, the map of a shifted log-normal.
TEST(TriangularMap, ALinearExponentGivesTheLogNormal) {
  constexpr double a = 0.2, alpha = -0.3, beta = 0.5;
  const TriangularMap map({Vector::Zero(1), Matrix::Identity(1, 1)}, 2);
  const Array z{{-2, -0.5, 0, 1, 3}};
  const MapAtPoints at(map, z);
  const Vector coefficients{{a, alpha, beta}};
  const MapAtPoints::Pieces exponents = at.exponents(coefficients);
  const Array u = at.points(coefficients, at.pieces(exponents));
  EXPECT_TRUE(u.isApprox(a + std::exp(alpha) * (beta * z).expm1() / beta, 1e-12));
  EXPECT_TRUE(
      at.log_density(exponents).isApprox(standard_log_density(z) - alpha - beta * z, 1e-14));
}

// q(T(z)) det ∇T(z) = N(z). Central differences give the determinant to h².
TEST(TriangularMap, ItsDensityObeysTheChangeOfVariables) {
  constexpr double h = 1e-4;
  const TriangularMap map(tilted_frame(), 3);
  const Vector coefficients = 0.1 * Array::LinSpaced(map.size(), 1, 40).sin();
  const auto density = map.density(plane(), coefficients);
  const Points z = few_points();
  const auto slope = [&](Index axis) -> Points {
    Points step = Points::Zero(z.rows(), 2);
    step.col(axis) = h;
    return (density->image(z + step).points - density->image(z - step).points) / (2 * h);
  };
  EXPECT_LT(slope(1).col(0).abs().maxCoeff(), 1e-10);  // It is triangular.
  const Array expected = standard_log_density(z) - (slope(0).col(0) * slope(1).col(1)).log();
  const auto [u, log_q] = density->image(z);
  EXPECT_TRUE(log_q.isApprox(expected, 10 * h * h));
  EXPECT_TRUE(density->log_density(u).isApprox(expected, 10 * h * h));
}

}  // namespace
}  // namespace ritzkit::bayes
