// Finite elements for any functional.

#include <ritzkit/deterministic/plan.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>

#include "support.hpp"

namespace ritzkit::dirichlet {
namespace {

Mesh mesh_file(const std::string& name) {
  return read_mesh(RITZKIT_SOURCE_DIR "/tests/deterministic/fem/meshes/" + name + ".msh");
}

/// The problem with its Dirichlet integral as a functional like any other.
PosedProblem as_general(PosedProblem problem) {
  problem.functional = as_functional(problem);
  problem.conductivity = 1;
  problem.reaction = problem.source = 0;
  problem.loads.clear();
  for (Condition& condition : problem.conditions) {
    if (condition.natural) condition.value = condition.transfer = 0;
  }
  return problem;
}

/// Both paths minimise one F over one space.
void expect_both_paths_agree(const Problem& problem, const Fem& method) {
  constexpr double round_off = 1e-11, estimate_accuracy = 0.02;
  const PosedProblem posed = pose(problem);
  const Series fast = fit(posed, method).at(0).series;
  const Series general = fit(as_general(posed), method).at(0).series;
  ASSERT_TRUE(general.succeeded()) << general.failure;
  ASSERT_EQ(general.rows.size(), fast.rows.size());
  for (std::size_t i = 0; i < fast.rows.size(); ++i) {
    const Row &a = general.rows[i], &b = fast.rows[i];
    EXPECT_EQ(a.unknowns, b.unknowns);
    EXPECT_NEAR(a.functional.value(), *b.functional, round_off * std::abs(*b.functional));
    EXPECT_NEAR(a.gap.value(), *b.gap, estimate_accuracy * *b.gap);
    EXPECT_EQ(a.upper_bound, b.upper_bound);
  }
}

Problem with_all_terms(Domain domain, const std::string& natural_part) {
  return {.domain = std::move(domain),
          .conductivity = "2 + x^2",
          .reaction = "1",
          .source = "cos(x)",
          .boundary = {{natural_part, {.value = "x + nx", .natural = true, .transfer = "3 + x"}},
                       {"rest", {"sin(x)"}}}};
}

constexpr CellShape triangles = CellShape::triangle;

TEST(GeneralPath, AgreesWithTheFastOneOnBoxes) {
  Problem bar = with_all_terms(interval, "xmin");
  bar.loads = {{0.3, 2}};
  expect_both_paths_agree(bar, {.degree = {1, 2, 5}, .cells = {4}});
  for (const char* part : {"xmax", "ymin"}) {
    for (const Box& box : {square, cube}) {
      expect_both_paths_agree(with_all_terms(box, part), {.cells = {3}});
      expect_both_paths_agree(with_all_terms(box, part), {.cells = {2}, .shape = triangles});
    }
  }
  expect_both_paths_agree(with_all_terms(square, "ymax"), {.degree = {3}, .cells = {20}});
}

TEST(GeneralPath, AgreesWithTheFastOneOnRoundDomains) {
  expect_both_paths_agree(with_all_terms(Annulus{1, 2}, "inner"), {.refine = {0, 1}});
  expect_both_paths_agree(with_all_terms(Annulus{1, 2}, "outer"),
                          {.refine = {1}, .shape = triangles});
  Problem ball = with_all_terms(Ellipse{{1, 1.5, 1}}, "boundary");
  ball.boundary.erase("rest");
  expect_both_paths_agree(ball, {.refine = {0}});
}

// The group "ground" lies inside these.
TEST(GeneralPath, AgreesWithTheFastOneOnMeshFiles) {
  for (const char* name : {"quadrilaterals", "tetrahedra", "hexahedra"}) {
    Problem problem = with_all_terms(mesh_file(name), "bottom");
    problem.boundary["ground"] = {"sin(x)"};
    expect_both_paths_agree(problem, {.refine = {1}});
  }
}

/// One cell of second order, which is bent.
Mesh curved_cell(const Points& straight, const std::vector<std::vector<int>>& faces) {
  Mesh mesh{.nodes = straight, .cells = {{}}, .parts = {"first", "rest"}, .part_numbers = {1, 0}};
  mesh.nodes.col(0) += 0.3 * straight.col(1).square();
  mesh.nodes.col(1) += 0.2 * straight.col(0) * straight.col(1);
  for (int node = 0; node < straight.rows(); ++node) mesh.cells[0].push_back(node);
  for (const std::vector<int>& face : faces)
    mesh.boundary.push_back({face, mesh.boundary.empty() ? 0 : 1});
  return mesh;
}

TEST(GeneralPath, AgreesWithTheFastOneOnCurvedCells) {
  const Points triangle{{0, 0}, {1, 0}, {0, 1}, {0.5, 0}, {0.5, 0.5}, {0, 0.5}};
  const Points quadrilateral{{0, 0},   {1, 0},   {1, 1},   {0, 1},
                             {0.5, 0}, {1, 0.5}, {0.5, 1}, {0, 0.5}};
  const Points tetrahedron{{0, 0, 0},     {1, 0, 0},   {0, 1, 0},   {0, 0, 1},     {0.5, 0, 0},
                           {0.5, 0.5, 0}, {0, 0.5, 0}, {0, 0, 0.5}, {0, 0.5, 0.5}, {0.5, 0, 0.5}};
  for (const Mesh& mesh :
       {curved_cell(triangle, {{1, 2}, {0, 1}, {2, 0}}),
        curved_cell(quadrilateral, {{1, 2}, {0, 1}, {2, 3}, {3, 0}}),
        curved_cell(tetrahedron, {{1, 2, 3}, {0, 1, 2}, {0, 1, 3}, {0, 2, 3}})}) {
    expect_both_paths_agree(with_all_terms(mesh, "first"), {.refine = {2}});
  }
}

// u is 0 below and rises to a on the line y = ½ within, so F = a² + a⁴/4 − 3a, or without the
// quartic a² − 3a. The first is least at a = 1.
TEST(GeneralPath, AnIntegralOverInnerFacesCountsEachOnce) {
  const Mesh strips{.nodes = Points{{0, 0}, {1, 0}, {1, 0.5}, {0, 0.5}, {1, 1}, {0, 1}},
                    .cells = {{0, 1, 2, 3}, {3, 2, 4, 5}},
                    .boundary = {{{0, 1}, 0},
                                 {{2, 3}, 1},
                                 {{1, 2}, 2},
                                 {{2, 4}, 2},
                                 {{4, 5}, 2},
                                 {{5, 3}, 2},
                                 {{3, 0}, 2}},
                    .parts = {"bottom", "wire", "rest"},
                    .part_numbers = {1, 2, 0}};
  const auto least = [&](const std::string& on_wire) {
    const Problem problem{
        .domain = strips,
        .functional = "integral((u_x^2 + u_y^2)/2) + integral(" + on_wire + ", wire)",
        .boundary = {{"bottom", {0}}, {"rest", {.natural = true}}}};
    return last_row(problem, {.refine = {2}}).functional.value();
  };
  EXPECT_NEAR(least("u^4/4 - 3*u"), -1.75, 1e-12);
  EXPECT_NEAR(least("-3*u"), -2.25, 1e-12);
  EXPECT_THAT([&] { least("u_y^2"); }, refused("differ on the two sides"));
}

TEST(GeneralPath, AgreesWithTheFastOneOnAdaptiveMeshes) {
  expect_both_paths_agree({.domain = l_shape, .source = "1"}, {.adapt = 1e-2});
}

// Scherk's surface.
const Problem soap_film{.domain = Box{{{-1, 1}, {-1, 1}}},
                        .functional = "integral(sqrt(1 + u_x^2 + u_y^2))",
                        .boundary = {{"rest", {"log(cos(y) / cos(x))"}}},
                        .exact = "log(cos(y) / cos(x))"};

TEST(GeneralPath, ANonlinearFunctionalHasTheOrdersOfItsDegree) {
  for (const CellShape shape : {CellShape::quadrilateral, triangles}) {
    for (const int degree : {1, 2}) {
      const std::vector<Row> all =
          rows(soap_film, {.degree = {degree}, .refine = {4, 5}, .shape = shape});
      EXPECT_NEAR(all[1].rate.value(), degree, 0.1);
      EXPECT_NEAR(
          std::log2(all[0].details["l2_error"].number() / all[1].details["l2_error"].number()),
          degree + 1, 0.2);
    }
  }
}

TEST(GeneralPath, TheEstimateIsTheExactGap) {
  Problem unknown = soap_film;
  unknown.exact.reset();
  const Fem method{.refine = {4}};
  EXPECT_NEAR(last_row(unknown, method).gap.value() / last_row(soap_film, method).gap.value(), 1,
              0.05);
}

TEST(GeneralPath, AMeshThatStartsFromTheLastSolutionTakesFewerSteps) {
  EXPECT_LT(last_row(soap_film, {.refine = {4, 5}}).iterations,
            last_row(soap_film, {.refine = {5}}).iterations);
}

// The p-Laplacian on the unit disk has F* = −π (p − 1)/p · 2^(1 − q) / (q + 2) with q = p/(p − 1).
// At the start its second derivative is zero for p = 4 and infinite for p = 3/2.
TEST(GeneralPath, ADegenerateStartIsLeft) {
  for (const double p : {4.0, 1.5}) {
    const std::string power = std::to_string(p);
    const Problem problem{
        .domain = Ellipse{{1, 1}},
        .functional = "integral((u_x^2 + u_y^2)^(" + power + "/2) / " + power + " - u)"};
    const double q = p / (p - 1), least = -pi / q * std::pow(2, 1 - q) / (q + 2);
    const Row row = last_row(problem, {.adapt = 1e-3});
    EXPECT_NEAR(*row.functional - least, *row.gap, *row.gap / 2) << p;
    EXPECT_LT(*row.gap, 1e-6);
  }
}

// The logarithm of Rayleigh's quotient is undefined at the start. Its second derivative is sparse
// plus rank two, and is singular at the minimum.
TEST(GeneralPath, AQuotientFallsToTheLowestEigenvalue) {
  const Row row = last_row(
      {.domain = square, .functional = "log(integral(u_x^2 + u_y^2)) - log(integral(u^2))"},
      {.refine = {3, 5}});
  EXPECT_NEAR(*row.functional - std::log(2 * pi * pi), *row.gap, 0.05 * *row.gap);
  EXPECT_LT(*row.gap, 1e-5);
}

// With u = a x, F = a²/2 + a⁴/4 − 10a, which is least at a = 2.
TEST(GeneralPath, APointValueMayEnterInAnyWay) {
  const Row row = last_row({.domain = interval,
                            .functional = "integral(u'^2/2) + u(1)^4/4 - 10*u(1)",
                            .conditions = {"u(0) = 0"}},
                           {.cells = {3}});
  EXPECT_NEAR(*row.functional, -14, 1e-12);
  EXPECT_NEAR(at(row, {0.5})(0), 1, 1e-10);
}

// u = 0 is stationary. The minimum has two layers like tanh(50x/√2), each with F = 50√2/3.
TEST(GeneralPath, ASaddleIsNeverTheAnswer) {
  const Row row =
      last_row({.domain = interval, .functional = "integral(u'^2/2 + 2500*(1 - u^2)^2/4)"},
               {.degree = {4}, .cells = {64}});
  EXPECT_NEAR(*row.functional, 2 * std::sqrt(2.0) / 3 * 50, 1e-5);
}

// The cycloid to its lowest point takes √2 · π√r, here with r = 1. The integrand is infinite at the
// start.
TEST(GeneralPath, TheBrachistochroneIsACycloid) {
  const Comparison found = solve({.domain = Box{{{0, pi}}},
                                  .functional = "integral(sqrt((1 + y'^2) / y))",
                                  .conditions = {"y(0) = 0", "y(pi) = 2"}},
                                 {Fem{.refine = {4, 6}}});
  for (const Row& row : found.series[0].rows) {
    const double gap = *row.functional - std::sqrt(2.0) * pi;
    EXPECT_GT(gap, 0);
    EXPECT_NEAR(row.gap.value(), gap, gap / 2);
  }
}

// Bratu's problem on the square has no solution past 6.81.
TEST(GeneralPath, AFunctionalWithNoMinimumSaysSo) {
  for (const char* functional : {"integral((u_x^2 + u_y^2)/2 - 8*exp(u))",
                                 "integral(u_x^2 + u_x*u_y + u_y^2 - 30*u^2 - u)"}) {
    const Series series =
        fit(pose({.domain = square, .functional = functional}), Fem{.refine = {3}}).at(0).series;
    EXPECT_FALSE(series.succeeded());
    EXPECT_THAT(series.notes, testing::Contains(HasSubstr("without limit")));
  }
}

}  // namespace
}  // namespace ritzkit::dirichlet
