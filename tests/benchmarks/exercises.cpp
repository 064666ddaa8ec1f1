// Typed functionals, eigenvalues, beams, plates, weighted residuals and outputs, each by the
// methods that serve it. A time is that of `solve`, with the checks unless the problem turns them
// off.

#include <ritzkit/deterministic/dirichlet.hpp>

#include <benchmark/benchmark.h>

namespace ritzkit::dirichlet {
namespace {

const Box interval{{{0, 1}}}, square{{{0, 1}, {0, 1}}}, cube{{{0, 1}, {0, 1}, {0, 1}}};
const Polygon l_shape{{{0, 0}, {1, 0}, {1, 1}, {-1, 1}, {-1, -1}, {0, -1}}};

void exercise(benchmark::State& state, const Problem& problem, const Method& method) {
  if (std::holds_alternative<Fem>(method) && !fem_available()) {
    return state.SkipWithError("this build has no finite elements");
  }
  for ([[maybe_unused]] auto iteration : state) {
    const Series series = solve(problem, {method}).series.at(0);
    if (!series.succeeded()) return state.SkipWithError("the method failed");
    state.counters["unknowns"] = static_cast<double>(series.rows.back().unknowns);
    state.counters["iterations"] = series.rows.back().iterations;
  }
}

#define EXERCISE(...) \
  BENCHMARK_CAPTURE(exercise, __VA_ARGS__)->Unit(benchmark::kMillisecond)->UseRealTime()

Problem unchecked(Problem problem) {
  problem.reference = false;
  return problem;
}

// Typed functionals. The keys on the same mesh show what a step of Newton's method costs.
const Problem soap_film{.domain = Box{{{-1, 1}, {-1, 1}}},
                        .functional = "integral(sqrt(1 + u_x^2 + u_y^2))",
                        .boundary = {{"rest", {"log(cos(y) / cos(x))"}}}};
const Problem keys{.domain = square, .conductivity = "1 + x*y", .source = 1};
const Problem anisotropic{.domain = square,
                          .functional = "integral((1 + x*y) * (u_x^2 + u_x*u_y + u_y^2) - 2*u)"};
const Problem bratu{.domain = cube, .functional = "integral(grad(u)^2 / 2 - 2 * exp(u))"};

EXERCISE(typed_ritz, unchecked(soap_film), Ritz{.degree = {12}});
EXERCISE(typed_film, unchecked(soap_film), Fem{.cells = {256}});
EXERCISE(typed_film_checked, soap_film, Fem{.cells = {256}});
EXERCISE(typed_film_triangles, unchecked(soap_film),
         Fem{.cells = {256}, .shape = CellShape::triangle});
EXERCISE(typed_film_adaptive, soap_film, Fem{.adapt = 3e-5});
EXERCISE(typed_cube, unchecked(bratu), Fem{.cells = {32}});
EXERCISE(typed_quadratic, unchecked(anisotropic), Fem{.cells = {512}});
EXERCISE(keys, unchecked(keys), Fem{.cells = {512}});
EXERCISE(keys_checked, keys, Fem{.cells = {512}});

// Eigenvalues. Those of k, c and ρ by elements are in fem.cpp.
const Problem square_drum{.domain = square, .reference = false, .modes = 10};
const Problem weighted_drum{
    .domain = Ellipse{{2, 1}}, .reference = false, .modes = 10, .density = "2 + x*y/2"};
const Problem quotient{.domain = l_shape,
                       .functional = "integral(u_x^2 + u_x*u_y + 2*u_y^2) / integral(u^2)",
                       .reference = false,
                       .modes = 6};

EXERCISE(modes_ritz_box, square_drum, Ritz{.degree = {24}});
EXERCISE(modes_ritz_ellipse, weighted_drum, Ritz{.degree = {24}});
EXERCISE(modes_quotient, quotient, Fem{.refine = {6}});

// Beams and plates.
const Problem cantilever{.domain = interval,
                         .functional = "integral((1 + x) * w''^2 / 2 - exp(3*x) * w)",
                         .conditions = {"w(0) = 0", "w'(0) = 0"}};
const Problem plate{.domain = square,
                    .functional = "integral(laplacian(w)^2 - 2*w)",
                    .boundary = {{"rest", {.clamped = true}}},
                    .reference = false};
const Problem vibrating_plate{.domain = square,
                              .functional = "integral(laplacian(w)^2) / integral(w^2)",
                              .boundary = {{"rest", {.clamped = true}}},
                              .reference = false,
                              .modes = 6};

EXERCISE(beam_ritz, cantilever, Ritz{.degree = {16}});
EXERCISE(beam_hermite, cantilever, Fem{.cells = {200}});
EXERCISE(plate_ritz, plate, Ritz{.degree = {24}});
EXERCISE(plate_hermite, plate, Fem{.cells = {64}});
EXERCISE(plate_modes, vibrating_plate, Fem{.cells = {32}});

// Weighted residuals, on Burgers' equation and on a square.
const Problem burgers{.domain = interval,
                      .conditions = {"u(0) = 0", "u(1) = -2*tanh(1)"},
                      .reference = false,
                      .equation = "u'' = u*u'"};

EXERCISE(galerkin, burgers, WeightedResidual{Weighting::galerkin, {.degree = {16}}});
EXERCISE(collocation, burgers, WeightedResidual{Weighting::collocation, {.degree = {16}}});
EXERCISE(least_squares, burgers, WeightedResidual{Weighting::least_squares, {.degree = {16}}});
EXERCISE(subdomain, burgers, WeightedResidual{Weighting::subdomain, {.degree = {16}}});
EXERCISE(collocation_square, unchecked(keys),
         WeightedResidual{Weighting::collocation, {.degree = {12}}});

// Outputs: an integral, a flux and a maximum, on the solves of `keys`.
Problem with_outputs(Problem problem) {
  problem.outputs = {{"mean", "integral(phi)"}, {"heat", "flux(xmin)"}, {"peak", "maximum(phi)"}};
  return problem;
}

EXERCISE(outputs_ritz, with_outputs(unchecked(keys)), Ritz{.degree = {16}});
EXERCISE(outputs_fem, with_outputs(unchecked(keys)), Fem{.cells = {512}});

}  // namespace
}  // namespace ritzkit::dirichlet
