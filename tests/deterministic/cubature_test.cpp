#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/deterministic/domain/cubature.hpp>

#include <gmock/gmock.h>

#include <numbers>

namespace ritzkit::dirichlet {
namespace {

using std::numbers::pi;

const Polygon framed_square{{{0, 0}, {3, 0}, {3, 3}, {0, 3}}, {{{1, 1}, {2, 1}, {2, 2}, {1, 2}}}};

double integral(const Domain& domain, const Formula& f, const Resolution& resolution = {}) {
  double sum = 0;
  for (const Piece& piece : interior_rule(domain, resolution)) {
    sum += (Program({f}, coordinates(domain))(piece.rule.points).col(0) * piece.rule.weights).sum();
  }
  return sum;
}

TEST(Cubature, PolynomialsHaveTheirIntegralsOnEveryDomain) {
  EXPECT_NEAR(integral(Box{{{0, 2}, {-1, 1}, {0, 1}}}, "x^3 * y^2 * z"), 4 * 2.0 / 3 / 2, 1e-13);
  // On the unit triangle ∫ xᵃyᵇ = a! b! / (a + b + 2)!.
  EXPECT_NEAR(integral(Polygon{{{0, 0}, {1, 0}, {0, 1}}}, "x^3 * y^2"), 12.0 / 5040, 1e-15);
  EXPECT_NEAR(integral(framed_square, "x^2"), 27 - 7.0 / 3, 1e-12);
  EXPECT_NEAR(integral(Ellipse{{2, 1}}, "x^2"), pi * 8 / 4, 1e-13);
  EXPECT_NEAR(integral(Ellipse{{1, 2, 3}}, "z^2"), 4 * pi * 2 * 27 / 15, 1e-11);
  EXPECT_NEAR(integral(Annulus{1, 2}, "x^2 + y^2", {.points = 12}), pi / 2 * 15, 1e-12);
}

// ∮ x³ nₓ = ∫ 3x², which ties the normals and the weights of the boundary to those inside.
TEST(Cubature, TheDivergenceTheoremHolds) {
  const Resolution fine{.points = 24};
  for (const Domain& domain :
       std::vector<Domain>{Box{{{1, 2}}}, Box{{{0, 2}, {-1, 1}, {0, 1}}}, framed_square,
                           Ellipse{{2, 1}, {1, 3}}, Annulus{1, 2, {0.5, 0}}, Ellipse{{1, 2, 3}}}) {
    double flux = 0;
    for (const Piece& piece : boundary_rule(domain, fine)) {
      flux += (piece.rule.points.col(0).cube() * piece.normals.col(0) * piece.rule.weights).sum();
    }
    EXPECT_NEAR(flux, integral(domain, "3 * x^2", fine), 1e-11) << domain.index();
  }
}

// A product rule of as many points is off in the third digit.
TEST(Cubature, ARuleThatKnowsAJumpKeepsItsDigits) {
  const Box square{{{0, 1}, {0, 1}}};
  const Formula in_disk = "if((x - 0.5)^2 + (y - 0.4)^2 < 0.09, 1, 0)";
  EXPECT_NEAR(integral(square, in_disk, {.points = 24, .switches = switches(in_disk)}), 0.09 * pi,
              1e-9);
  EXPECT_GT(std::abs(integral(square, in_disk, {.points = 24}) - 0.09 * pi), 1e-4);
}

// Over the unit square ∫ 1/r = 2 ln(1 + √2), with r from a corner.
TEST(Cubature, ARuleThatKnowsASingularCornerKeepsItsDigits) {
  const Polygon square{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
  EXPECT_NEAR(integral(square, "1 / sqrt(x^2 + y^2)", {.points = 16, .singularities = {{{0, 0}}}}),
              2 * std::log(1 + std::sqrt(2.0)), 1e-10);
}

}  // namespace
}  // namespace ritzkit::dirichlet
