// Round holes, periodic sides and materials by group, by elements.

#include <ritzkit/common/core/files.hpp>
#include <ritzkit/deterministic/fem/mesh/groups.hpp>

#include "support.hpp"

namespace ritzkit::dirichlet {
namespace {

const Condition joined_side{.natural = true, .periodic = true};

TEST(RoundHoles, CostNoOrder) {
  const Perforated shape{Ellipse{{2, 1}}, {Circle{{0.5, 0.1}, 0.4}}};
  Problem problem = solved_by(shape, "exp(x) * sin(y + x)");
  for (const int degree : {1, 2, 3, 4}) {
    EXPECT_NEAR(*last_row(problem, {.degree = {degree}, .refine = {1, 2}}).rate, degree, 0.25);
  }
  const Fem triangles{.refine = {2, 3}, .shape = CellShape::triangle};
  EXPECT_NEAR(*last_row(problem, triangles).rate, 2, 0.25);
}

TEST(RoundHoles, AdaptivityFindsTheCapacitanceOfANearlyShortedCable) {
  const Problem cable{.domain = Perforated{Ellipse{{1, 1}}, {Circle{{0.69, 0}, 0.3}}},
                      .boundary = {{"hole1", {1}}, {"boundary", {0}}},
                      .probes = {{0.69, 0.3}, {0.6, 0.8}},
                      .reference = false};
  const Row row = last_row(cable, {.degree = {3}, .adapt = 1e-2});
  EXPECT_NEAR(*row.functional, 2 * pi / std::acosh((1.09 - 0.69 * 0.69) / 0.6), 2e-4);
  EXPECT_NEAR(row.details["probes"][0].number(), 1, 1e-12);
  EXPECT_NEAR(row.details["probes"][1].number(), 0, 1e-12);
}

/// −Δφ + φ = f, with all sides joined.
Problem on_torus(Domain domain, const char* exact) {
  Problem problem = solved_by(std::move(domain), exact);
  problem.reaction = 1;
  problem.boundary = {{"rest", joined_side}};
  return problem;
}

TEST(PeriodicSides, CostNoOrder) {
  const char* wave = "sin(2*pi*(x + y) + 1)";
  EXPECT_NEAR(*last_row(on_torus(interval, "sin(2*pi*x + 1)"), {.refine = {3, 4}}).rate, 2, 0.1);
  EXPECT_NEAR(*last_row(on_torus(square, wave), {.degree = {3}, .refine = {3, 4}}).rate, 3, 0.1);
  const Fem triangles{.refine = {3, 4}, .shape = CellShape::triangle};
  EXPECT_NEAR(*last_row(on_torus(square, wave), triangles).rate, 2, 0.15);
  Problem cell = on_torus(Perforated{square, {Circle{{0.3, 0.6}, 0.2}}}, wave);
  cell.boundary["hole1"] = {wave};
  EXPECT_NEAR(*last_row(cell, {.refine = {1, 2}}).rate, 2, 0.25);
}

// The peak is near a corner, so refinement reaches all sides, and unevenly.
TEST(PeriodicSides, StayJoinedUnderAdaptivity) {
  const char* peak = "exp(2 * (cos(2*pi*x - 0.5) + cos(2*pi*y + 0.9) - 2))";
  const char* solid_peak = "exp(cos(2*pi*x - 0.5) + cos(2*pi*y + 0.9) + cos(2*pi*z - 1) - 3)";
  for (const CellShape shape : {CellShape::quadrilateral, CellShape::triangle}) {
    const Row plane = last_row(on_torus(square, peak), {.adapt = 0.01, .shape = shape});
    EXPECT_LT(*plane.gap, 2e-4);
    EXPECT_NEAR(at(plane, {0, 0.93})[0], at(plane, {1, 0.93})[0], 1e-13);
    const Row solid = last_row(on_torus(cube, solid_peak), {.adapt = 0.05, .shape = shape});
    EXPECT_LT(*solid.gap, 5e-3);
    EXPECT_NEAR(at(solid, {0.11, 0.93, 0})[0], at(solid, {0.11, 0.93, 1})[0], 1e-13);
    EXPECT_NEAR(at(solid, {0, 0, 0.17})[0], at(solid, {1, 1, 0.17})[0], 1e-13);
  }
}

TEST(PeriodicSides, HoldForAnyFunctional) {
  Problem film{
      .domain = square,
      .functional = "integral(sqrt(1 + u_x^2 + u_y^2))",
      .boundary = {{"ymin", {"0.1 * sin(2*pi*x + 1)"}}, {"ymax", {0}}, {"rest", joined_side}},
      .reference = false};
  const double by_ritz = *solve(film, {Ritz{.degree = {12}}}).series[0].rows[0].functional;
  EXPECT_NEAR(*last_row(film, {.degree = {3}, .refine = {3}}).functional, by_ritz, 1e-5);
}

/// The bar (0, 2) × (0, 1): steel as two triangles, copper as a quadrilateral, and all of it again.
Mesh two_metals() {
  const TemporaryFolder folder;
  write_text(folder.path() / "a.msh",
             "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n3\n1 1 \"hot\"\n2 1 \"steel\"\n"
             "2 9 \"bar\"\n$EndPhysicalNames\n$Nodes\n6\n1 0 0 0\n2 1 0 0\n3 2 0 0\n4 0 1 0\n"
             "5 1 1 0\n6 2 1 0\n$EndNodes\n$Elements\n8\n1 1 2 1 1 1 4\n2 1 2 2 2 3 6\n"
             "3 2 2 1 1 1 2 5\n4 2 2 1 1 1 5 4\n5 3 2 4 2 2 3 6 5\n"
             "6 2 2 9 1 1 2 5\n7 2 2 9 1 1 5 4\n8 3 2 9 2 2 3 6 5\n$EndElements\n");
  return read_mesh(folder.path() / "a.msh");
}

Problem bar_of(const Mesh& mesh, const std::vector<GroupValue>& table) {
  return {.domain = mesh,
          .conductivity = by_group(mesh, table),
          .boundary = {{"hot", {1}}, {"2", {0}}, {"rest", {.natural = true}}},
          .probes = {{1, 0.5}},
          .reference = false};
}

// A unit flux along the bar gives φ = 1 − x, and free ends the modes cos(nπx/2).
TEST(FreeMesh, TakesBalancedFluxesAndHasModes) {
  Problem bar{.domain = two_metals(),
              .boundary = {{"hot", {1, true}}, {"2", {-1, true}}, {"rest", {.natural = true}}},
              .probes = {{0, 0.5}},
              .reference = false};
  EXPECT_NEAR(last_row(bar, {.refine = {1}}).details["probes"][0].number(), 1, 1e-10);
  bar.boundary["2"].value = -0.99;
  EXPECT_THAT([&] { std::ignore = solve(bar, {Fem{.refine = {1}}}); },
              ::testing::ThrowsMessage<InputError>(HasSubstr("imbalance of 0.01")));

  bar.boundary = {{"rest", {.natural = true}}};
  bar.modes = 2;
  const Vector found = last_row(bar, {.refine = {3}}).details["eigenvalues"].vector();
  EXPECT_NEAR(found(0), 0, 1e-9);
  EXPECT_NEAR(found(1), pi * pi / 4, 1e-5);
}

// F is the conductance, 1 / ∫ dx/k.
TEST(Materials, AreResistancesInSeries) {
  const Mesh mesh = two_metals();
  for (const char* other : {"4", "rest", "bar"}) {
    const Row row =
        last_row(bar_of(mesh, {{other, 10}, {"steel", 1}}), {.degree = {1}, .refine = {0}});
    EXPECT_NEAR(*row.functional, 10.0 / 11, 1e-13) << other;
    EXPECT_FALSE(row.details["probe_gradients"][0][0].defined());
  }
  const Row graded = last_row(bar_of(mesh, {{"steel", "1 + x"}, {"4", 10}}), {.refine = {4}});
  EXPECT_NEAR(*graded.functional, 1 / (std::log(2) + 0.1), 1e-7);
}

TEST(Materials, NeedAValueForEachCellAndAGroupForEachValue) {
  const Mesh mesh = two_metals();
  EXPECT_THAT([&] { std::ignore = by_group(mesh, {{"steel", 1}}); },
              refused("no value for the group \"4\""));
  EXPECT_THAT([&] { std::ignore = by_group(mesh, {{"stell", 1}}); },
              refused("Did you mean \"steel\""));
  EXPECT_THAT([&] { std::ignore = by_group(mesh, {{"hot", 1}}); }, refused("group of faces"));
  EXPECT_THAT([&] { std::ignore = by_group(mesh, {{"steel", 1}, {"1", 2}}); }, refused("both"));
}

TEST(Materials, AnExactSolutionMustBalanceItsFluxBetweenThem) {
  Problem bar = bar_of(two_metals(), {{"steel", 1}, {"rest", 10}});
  bar.exact = "1 - x/2";
  EXPECT_THAT([&] { std::ignore = pose(bar); }, refused("does not balance"));
  bar.exact = "if(x < 1, 1 - 10*x/11, (2 - x)/11)";
  EXPECT_LT(*last_row(bar, {.refine = {1}}).gap, 1e-20);
}

// By reciprocity, the heat that reaches one end is the potential of that end at the source.
TEST(Materials, APointSourceKeepsToItsOwn) {
  Problem bar = bar_of(two_metals(), {{"steel", 1}, {"rest", 10}});
  bar.boundary["hot"] = {0};
  bar.point_sources = {{{0.5, 0.5}, 1}};
  bar.outputs = {{"heat", "-flux(hot)"}};
  EXPECT_NEAR(last_row(bar, {.refine = {4}}).details["outputs"]["heat"].number(), 6.0 / 11, 1e-3);
}

// Two quadrilaterals meet in the parabola x = 1 + 4y(1 − y)/5.
TEST(Materials, FollowCurvedCells) {
  Mesh mesh{.nodes = Points(15, 2),
            .cells = {{0, 2, 12, 10, 1, 7, 11, 5, 6}, {2, 4, 14, 12, 3, 9, 13, 7, 8}}};
  for (int n = 0; n < 15; ++n) mesh.nodes.row(n) << 0.5 * (n % 5), 0.1 * (n - n % 5);
  mesh.nodes(7, 0) += 0.2;
  mesh.groups = {{"left", 1, {0}}};
  const Rule rule =
      tensor_product(std::vector{gauss_legendre(200, 0, 2), gauss_legendre(200, 0, 1)});
  const Array found = evaluate(in_group(mesh, "left").value(), mesh, rule.points);
  const Array y = rule.points.col(1);
  EXPECT_TRUE(((found == 1) == (rule.points.col(0) < 1 + 0.8 * y * (1 - y))).all());
}

TEST(Materials, ANarrowSourceInOneIsFound) {
  const Mesh mesh = two_metals();
  const Formula spot = "exp(-((x - 0.4)^2 + (y - 0.5)^2) / 1e-6)";
  EXPECT_LT(Features(mesh, {{by_group(mesh, {{"steel", spot}, {"rest", 0}})}}).finest(), 0.01);
  EXPECT_EQ(Features(mesh, {{by_group(mesh, {{"steel", 1}, {"rest", "x"}})}}).finest(), HUGE_VAL);
}

}  // namespace
}  // namespace ritzkit::dirichlet
