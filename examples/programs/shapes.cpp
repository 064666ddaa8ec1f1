// The capacitance of a cable whose core is off centre, the conductance of a strip with joined
// sides, and that of a bar of two metals. Each is F*, and has a closed form.

#include <ritzkit/deterministic/dirichlet.hpp>
#include <ritzkit/deterministic/fem/available.hpp>
#include <ritzkit/deterministic/fem/mesh/groups.hpp>

#include <cmath>
#include <cstdio>
#include <numbers>

using namespace ritzkit::dirichlet;

namespace {

bool agrees(const char* name, const Problem& problem, double exact) {
  const double found = solve(problem).summary["functional"].number();
  std::printf("%-6s F = %.8f, exactly %.8f\n", name, found, exact);
  return std::abs(found - exact) < 1e-6 * exact;
}

/// Two unit squares side by side.
Mesh two_squares() {
  Mesh mesh{
      .nodes = ritzkit::Points(6, 2),
      .cells = {{0, 1, 4, 3}, {1, 2, 5, 4}},
      .boundary = {{{0, 3}, 0}, {{2, 5}, 1}, {{0, 1}, 2}, {{1, 2}, 2}, {{3, 4}, 2}, {{4, 5}, 2}},
      .parts = {"hot", "cold", "rest"},
      .groups = {{"steel", 1, {0}}, {"copper", 2, {1}}}};
  mesh.nodes << 0, 0, 1, 0, 2, 0, 0, 1, 1, 1, 2, 1;
  return mesh;
}

}  // namespace

int main() {
  using std::numbers::pi;

  const Problem cable{.domain = Perforated{Ellipse{{1, 1}}, {Circle{{0.4, 0}, 0.3}}},
                      .boundary = {{"hole1", {1}}, {"rest", {0}}}};

  const Condition periodic{.natural = true, .periodic = true};
  const Problem strip{.domain = Box{{{0, 1}, {0, 1}}},
                      .boundary = {{"ymin", {"sin(2*pi*x)"}}, {"ymax", {0}}, {"rest", periodic}}};

  if (!agrees("cable", cable, 2 * pi / std::acosh(0.93 / 0.6))) return 1;
  if (!agrees("strip", strip, pi / std::tanh(2 * pi))) return 1;
  if (!fem_available()) return 0;

  const Mesh mesh = two_squares();
  const Problem bar{.domain = mesh,
                    .conductivity = by_group(mesh, {{"steel", 1}, {"copper", 10}}),
                    .boundary = {{"hot", {1}}, {"cold", {0}}, {"rest", {.natural = true}}}};
  return agrees("bar", bar, 10.0 / 11) ? 0 : 1;
}
