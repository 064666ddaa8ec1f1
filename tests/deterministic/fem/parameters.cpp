#include "../parameters.hpp"

#include <ritzkit/deterministic/fem/fem.hpp>
#include <ritzkit/deterministic/fem/mesh/groups.hpp>

namespace ritzkit::dirichlet::parametric {
namespace {

Reading heated(Domain domain, std::vector<double> inside) {
  return {{.domain = std::move(domain),
           .conductivity = "exp(k*x)",
           .reaction = "c",
           .source = "1 + c*x",
           .boundary = {{"rest", {"g + k*x"}}},
           .outputs = {{"total", "integral(phi)"}, {"lost", "flux(boundary)"}}},
          {"k", "c", "g"},
          {0.5, 2, 1},
          {value_at(inside), value_at(inside, 1), output(0), output(1)}};
}

const Polygon l_shape{{{-1, -1}, {0, -1}, {0, 0}, {1, 0}, {1, 1}, {-1, 1}}};

TEST(ParametersOnElements, EveryShapeOfDomainAndOfCell) {
  const Fem triangles{.refine = {1}, .shape = CellShape::triangle};
  expect_as_ordinary(heated(unit_interval, {0.3}), Fem{.degree = {3}, .nodes = {0, 0.2, 0.7, 1}});
  expect_as_ordinary(heated(unit_square, {0.25, 0.5}), Fem{.degree = {1}, .cells = {4}});
  expect_as_ordinary(heated(unit_square, {0.3, 0.6}), triangles);
  expect_as_ordinary(heated(l_shape, {-0.3, 0.6}), Fem{.refine = {0}});
  expect_as_ordinary(heated(Ellipse{{2, 1}}, {1.2, 0.6}), Fem{.refine = {1}}, 1e-6);
  expect_as_ordinary(heated(Annulus{1, 2}, {1.2, 0.6}), triangles, 1e-6);
  expect_as_ordinary(heated(Box{{{0, 1}, {0, 1}, {0, 1}}}, {0.3, 0.6, 0.1}),
                     Fem{.degree = {1}, .cells = {2}, .shape = CellShape::triangle});
}

TEST(ParametersOnElements, NaturalAndPeriodicSidesAndValuesThatDoNotSeparate) {
  Reading strip = heated(unit_square, {0.3, 0.6});
  strip.problem.outputs[1] = {"lost", "flux(xmin)"};
  strip.problem.boundary = {
      {"xmin", {"sin(g*y)"}}, {"ymin", {"k*x"}}, {"rest", {"g*nx", true, "c"}}};
  expect_as_ordinary(strip, Fem{.cells = {3}});
  expect_as_ordinary(strip, Fem{.cells = {3}, .shape = CellShape::triangle});
  strip.problem.boundary = {{"xmin", {"g*cos(2*pi*y)"}},
                            {"xmax", {"g", true}},
                            {"rest", {.natural = true, .periodic = true}}};
  expect_as_ordinary(strip, Fem{.cells = {3}});
}

TEST(ParametersOnElements, AMeshFile) {
  const Mesh mesh =
      read_mesh(RITZKIT_SOURCE_DIR "/tests/deterministic/fem/meshes/quadrilaterals.msh", {});
  const Array centre = mesh.nodes(mesh.cells[0], Eigen::all).colwise().mean().transpose();
  const Reading reading = heated(mesh, {centre.begin(), centre.end()});
  expect_as_ordinary(reading, Fem{.refine = {0}}, 1e-6);
  expect_near_reference(reading, 1, 1e-2);
}

// Two cells in a row, the second of copper: resistances in series.
TEST(ParametersOnElements, ATableOfMaterialsAndAnExtremeOverOne) {
  Mesh bar{
      .nodes = Points(6, 2),
      .cells = {{0, 1, 4, 3}, {1, 2, 5, 4}},
      .boundary = {{{0, 3}, 0}, {{2, 5}, 1}, {{0, 1}, 2}, {{1, 2}, 2}, {{3, 4}, 2}, {{4, 5}, 2}},
      .parts = {"hot", "cold", "rest"},
      .part_numbers = {1, 2, 0},
      .groups = {{"steel", 3, {0}}, {"copper", 4, {1}}}};
  bar.nodes << 0, 0, 1, 0, 2, 0, 0, 1, 1, 1, 2, 1;
  const Reading joint{{.domain = bar,
                       .conductivity = by_group(bar, {{"steel", 1}, {"copper", "k"}}, {}),
                       .boundary = {{"hot", {1}}, {"cold", {0}}, {"rest", {.natural = true}}},
                       .outputs = {{"heat", "flux(hot)"}, {"top", "maximum(phi, copper)"}}},
                      {"k"},
                      {4},
                      {output(0), output(1)}};
  expect_automatic(joint, 0, {0.8, 0.2}, 0.011);  // The joint itself may count as steel.
}

TEST(ParametersOnElements, APointSourceIsSoughtInADisk) {
  const Reading well{
      {.domain = Ellipse{{1, 1}}, .variable_loads = {{{"a", "b"}, 2 * std::numbers::pi}}},
      {"a", "b"},
      {0.3, 0.4},
      {value_at({0, 0})}};
  expect_automatic(well, 1, {-std::log(0.5)}, 1e-4);  // Green's function, by its symmetry.
}

// Far from a narrow source of strength 2π in a disk, φ is Green's function. No plain value of its
// place is in this domain.
TEST(ParametersOnElements, ANarrowSourceIsSeenWhereverItGoes) {
  const Problem disk{.domain = Ellipse{{1, 1}, {100, 100}},
                     .source = "2/0.004*exp(-((x - a)^2 + (y - b)^2)/0.004)"};
  const ForwardBasis basis = forward_problem(disk, {"a", "b"})->automatic(1).value();
  EXPECT_EQ(basis.series, "fem");
  const auto map = basis.discretise({value_at({100, 100})}, Points::Constant(1, 2, 100.1));
  for (const double offset : {-0.3456, 0.41}) {
    EXPECT_NEAR(map->solve(Points::Constant(1, 2, 100 + offset))->values()(0),
                -std::log(std::sqrt(2) * std::abs(offset)), 1e-4);
  }
}

TEST(ParametersOnElements, ANonlinearEquationAndEigenvalues) {
  const Reading hot{{.domain = unit_square,
                     .functional = "integral(grad(u)^2/2 + s*u^4/4 - u)",
                     .boundary = {{"rest", {"g"}}}},
                    {"s", "g"},
                    {2, 1.5},
                    {value_at({0.3, 0.6})}};
  expect_as_ordinary(hot, Fem{.cells = {3}}, 1e-7);
  const Reading drum{{.domain = unit_square, .modes = 2, .density = "1 + m*x"},
                     {"m"},
                     {2},
                     {eigenvalue(0), eigenvalue(1), value_at({0.3, 0.6})}};
  expect_as_ordinary(drum, Fem{.cells = {3}}, 1e-5);
}

TEST(ParametersOnElements, ALoadThatMovesThroughTheCells) {
  const Reading rod{
      {.domain = unit_interval, .variable_loads = {{{"a"}, 1}}}, {"a"}, {0.43}, {value_at({0.3})}};
  expect_as_ordinary(rod, Fem{.cells = {4}});
}

Reading tiled(const Domain& domain) {
  return {
      {.domain = domain, .conductivity = call("exp", {tiles("u", domain, {3, 2})}), .source = 10},
      element_names("u", 6),
      {0.1, 0.9, -0.4, 0.5, 0.2, 1.1},
      {value_at({0.2, 0.3}), value_at({0.55, 0.7})}};
}

TEST(ParametersOnElements, TheAutomaticMeshFollowsTheTiles) {
  const Reading membrane = tiled(unit_square);
  expect_as_ordinary(membrane, Fem{.degree = {1}, .cells = {6}});
  expect_as_ordinary(membrane, Fem{.refine = {1}});
  expect_near_reference(membrane, 0, 2e-2);
  expect_near_reference(membrane, 2, 1e-4);
}

// −∇·(k∇φ) = 4 in the unit disk, with k in the core r < ½: φ(0) = 3/4 + 1/4k.
TEST(ParametersOnElements, TheAutomaticMeshIsFittedToACurvedInterface) {
  const Reading core{
      {.domain = Ellipse{{1, 1}}, .conductivity = "if(x^2 + y^2 < 0.25, k, 1)", .source = 4},
      {"k"},
      {5},
      {value_at({0, 0})}};
  expect_automatic(core, 0, {0.8}, 2e-3);
  expect_automatic(core, 2, {0.8}, 1e-4);
}

TEST(ParametersOnElements, TheAutomaticMeshIsGradedTowardsACorner) {
  const Reading bracket{{.domain = l_shape,
                         .source = "q",
                         .outputs = {{"J", "integral(phi)"}, {"lost", "flux(boundary)"}}},
                        {"q"},
                        {1},
                        {output(0), output(1)}};
  constexpr double known = 0.2140758036140825;  // The energy of −Δφ = 1 on this domain.
  expect_automatic(bracket, 2, {known, -3}, 2e-5);
}

}  // namespace
}  // namespace ritzkit::dirichlet::parametric
