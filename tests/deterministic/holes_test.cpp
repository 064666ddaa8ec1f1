#include <ritzkit/deterministic/domain/bent.hpp>
#include <ritzkit/deterministic/domain/cubature.hpp>

#include "deterministic/support.hpp"

namespace ritzkit::dirichlet::testing {
namespace {

const Ellipse unit_disk{{1, 1}};
const std::vector<Vertex> small_square{{-0.6, -0.1}, {-0.4, -0.1}, {-0.4, 0.1}, {-0.6, 0.1}};

Problem cable(double offset, double radius) {
  return {.domain = Perforated{unit_disk, {Circle{{offset, 0}, radius}}},
          .boundary = {{"hole1", {1}}, {"boundary", {0}}},
          .reference = false};
}

/// By bipolar coordinates.
double capacitance(double offset, double radius) {
  return 2 * pi / std::acosh((1 + radius * radius - offset * offset) / (2 * radius));
}

TEST(Holes, FollowTheOutlinesPartsInTheOrderGiven) {
  const Perforated plate{Box{{{-1, 1}, {-1, 1}}}, {Circle{{0.5, 0}, 0.2}, small_square}};
  EXPECT_THAT(parts(plate),
              ::testing::ElementsAre("xmin", "xmax", "ymin", "ymax", "hole1", "hole2"));
  std::vector<double> lengths(6);
  for (const Piece& piece : boundary_rule(plate, {}))
    lengths[piece.part] += piece.rule.weights.sum();
  EXPECT_NEAR(lengths[4], 0.4 * pi, 1e-14);
  EXPECT_NEAR(lengths[5], 0.8, 1e-14);
}

// The moment ∫ x² of an ellipse is πa³b/4, and of a disk about c it is πr²(c² + r²/4).
TEST(Holes, CubatureHasTheMomentsOfTheShape) {
  for (const auto& [c, r] : {std::pair{1.0, 0.3}, {0.2, 1e-6}, {1.699, 0.3}}) {
    const Perforated shape{Ellipse{{2, 1}}, {Circle{{c, 0}, r}, small_square}};
    const Rule rule = interior_rule(checked(shape), {.points = 24})[0].rule;
    const double square = 0.04 * (0.25 + 0.04 / 12);
    EXPECT_NEAR((rule.weights * rule.points.col(0).square()).sum(),
                2 * pi - pi * r * r * (c * c + r * r / 4) - square, 1e-11)
        << c;
  }
}

TEST(Holes, BendingHasAnInverse) {
  const Perforated shape{Ellipse{{3, 1}}, {Circle{{1, 0.3}, 0.5}}};
  const BentMesh mesh(shape, {});
  const Points points = interior_rule(shape, {.points = 4})[0].rule.points;
  const Points straight = mesh.inverse(points);
  EXPECT_THAT(contains(mesh.straight(), straight), ::testing::Each(true));
  EXPECT_LT((mesh.forward(straight).leftCols(2) - points).abs().maxCoeff(), 1e-13);
}

// Some of these triangles are so flat that their sides, continued, run into their neighbours.
TEST(Holes, EachChordIsBentOntoItsArc) {
  for (const double x : {0.33, 0.36, 0.4, 0.45, 0.5}) {
    const BentMesh mesh(Perforated{unit_square, {Circle{{x, 0.55}, 0.3}}}, {});
    const Array t = Array::LinSpaced(20, 0, 1);
    for (const Mesh::Face& face : mesh.straight().boundary) {
      if (face.part != 4) continue;
      const Points ends = mesh.straight().nodes(face.nodes, Eigen::all);
      const Points bent = mesh.forward(ends.row(0).replicate(t.size(), 1).colwise() * (1 - t) +
                                       ends.row(1).replicate(t.size(), 1).colwise() * t);
      const Array radius = ((bent.col(0) - x).square() + (bent.col(1) - 0.55).square()).sqrt();
      EXPECT_LT((radius - 0.3).abs().maxCoeff(), 1e-14) << x;
    }
  }
}

TEST(Holes, RitzFallsToTheCapacitanceOfAnEccentricCable) {
  for (const auto& [offset, radius] : {std::pair{0.4, 0.3}, {0.5, 1e-3}}) {
    const std::vector<Row> ladder = rows(cable(offset, radius), Ritz{.degree = {0, 2, 4, 8}});
    const double exact = capacitance(offset, radius);
    expect_falls(ladder, exact, 1e-8);
    EXPECT_NEAR(*ladder.back().functional, exact, 1e-5 * exact) << radius;
  }
}

TEST(Holes, TrefftzRisesToIt) {
  const Row row = last(cable(0.4, 0.3), Trefftz{.degree = {12}});
  EXPECT_LE(*row.functional, capacitance(0.4, 0.3) + 1e-9);
  EXPECT_NEAR(*row.functional, capacitance(0.4, 0.3), 1e-6);
}

// Ideal flow past a cylinder of radius 1/2 has the potential x (1 + 1/4r²).
TEST(Holes, AFreeHoleHasItsDipoleInTheBasis) {
  const Problem flow{.domain = Perforated{Box{{{-1, 1}, {-1, 1}}}, {Circle{{0, 0}, 0.5}}},
                     .boundary = {{"hole1", insulated}},
                     .exact = "x * (1 + 0.25 / (x^2 + y^2))",
                     .manufactured = true};
  const std::vector<Row> ladder = rows(flow, Ritz{.degree = {4, 10}});
  EXPECT_LT(*ladder[1].gap, 1e-5);
  EXPECT_LT(*ladder[1].gap, *ladder[0].gap / 100);
}

TEST(Holes, MustLieInsideAndApart) {
  const auto refusal = [](const Perforated& shape) -> std::string {
    try {
      std::ignore = checked(shape);
    } catch (const InputError& error) {
      return error.message();
    }
    return "accepted";
  };
  using ::testing::HasSubstr;
  const Circle middle{{0, 0}, 0.3};
  EXPECT_THAT(refusal({unit_disk, {Circle{{2, 0}, 0.3}}}), HasSubstr("hole1 lies outside"));
  EXPECT_THAT(refusal({unit_disk, {Circle{{0.7, 0}, 0.3}}}), HasSubstr("hole1 touches boundary"));
  EXPECT_THAT(refusal({Ellipse{{2, 1}}, {Circle{{1, 0.6}, 0.3}}}), HasSubstr("overlaps boundary"));
  EXPECT_THAT(refusal({unit_square, {Circle{{0.9, 0.5}, 0.2}}}), HasSubstr("hole1 overlaps xmax"));
  EXPECT_THAT(refusal({unit_disk, {middle, Circle{{0.5, 0}, 0.3}}}),
              HasSubstr("hole2 overlaps hole1"));
  EXPECT_THAT(refusal({unit_disk, {Circle{{0, 0}, 0.9}, small_square}}), HasSubstr("hole2"));
  EXPECT_THAT(refusal({Ellipse{{0.5, 1}}, {small_square}}), HasSubstr("hole1 overlaps boundary"));
  EXPECT_THAT(refusal({unit_disk, {Circle{{0, 0}, 0}}}), HasSubstr("radius 0"));
  EXPECT_THAT(refusal({unit_cube, {middle}}), HasSubstr("plane"));
}

}  // namespace
}  // namespace ritzkit::dirichlet::testing
