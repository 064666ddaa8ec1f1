#include <ritzkit/deterministic/dirichlet.hpp>
#include <ritzkit/deterministic/fem/fem.hpp>
#include <ritzkit/deterministic/plan.hpp>

#include <benchmark/benchmark.h>

namespace ritzkit::dirichlet {
namespace {

const Box square{{{0, 1}, {0, 1}}}, cube{{{0, 1}, {0, 1}, {0, 1}}};
const Polygon l_shape{{{0, 0}, {1, 0}, {1, 1}, {-1, 1}, {-1, -1}, {0, -1}}};
const Polygon pentagon{{{0, 0}, {2, 0}, {2.5, 1}, {1, 2}, {-0.5, 1}}};

Problem smooth(Domain domain, const char* conductivity = "1") {
  return {.domain = std::move(domain),
          .conductivity = conductivity,
          .exact = "sin(3*x) * exp(y)",
          .manufactured = true};
}

Problem drum(Domain domain, int modes) {
  Problem problem{.domain = std::move(domain), .reference = false};
  problem.modes = modes;
  return problem;
}

/// Everything from the mesh to the errors, but not the loading of deal.II.
void fem(benchmark::State& state, const Problem& problem, const Fem& method) {
  if (!fem_available()) return state.SkipWithError("this build has no finite elements");
  const PosedProblem posed = pose(problem);
  std::ignore = fit(posed, Fem{.refine = {0}});
  Row last;
  while (state.KeepRunning()) last = fit(posed, method).back().series.rows.back();
  const auto unknowns = static_cast<double>(last.unknowns);
  state.counters["unknowns"] = unknowns;
  state.counters["per_second"] = {unknowns, benchmark::Counter::kIsIterationInvariantRate};
  state.counters["cg"] = last.iterations;
}

#define FEM_BENCHMARK(...) \
  BENCHMARK_CAPTURE(fem, __VA_ARGS__)->Unit(benchmark::kMillisecond)->UseRealTime()

FEM_BENCHMARK(coursework, smooth(square), Fem{{1, 2}, {1, 2, 3, 4, 5, 6}});
FEM_BENCHMARK(square_q1, smooth(square), Fem{{1}, {10}});
FEM_BENCHMARK(square_q2, smooth(square), Fem{{2}, {9}});
FEM_BENCHMARK(square_q6, smooth(square), Fem{.degree = {6}, .cells = {160}});
FEM_BENCHMARK(odd_cells, smooth(square), Fem{.cells = {511}});
FEM_BENCHMARK(varying_k, smooth(square, "2 + sin(5*x*y)"), Fem{{2}, {9}});
FEM_BENCHMARK(jumping_k,
              Problem{.domain = square,
                      .conductivity = "if((x - 0.5)^2 + (y - 0.5)^2 < 0.1, 10, 1)",
                      .source = 1},
              Fem{{2}, {9}});
FEM_BENCHMARK(long_cells, smooth(Box{{{0, 100}, {0, 1}}}), Fem{.cells = {512}});
FEM_BENCHMARK(disk, smooth(Ellipse{{1, 1}}), Fem{{2}, {8}});
FEM_BENCHMARK(pentagon, smooth(pentagon), Fem{{2}, {7}});
FEM_BENCHMARK(triangles, smooth(square), Fem{.refine = {9}, .shape = CellShape::triangle});
FEM_BENCHMARK(cube_q2, smooth(cube), Fem{.cells = {48}});
FEM_BENCHMARK(long_bricks, smooth(Box{{{0, 20}, {0, 1}, {0, 1}}}), Fem{.cells = {48}});
FEM_BENCHMARK(cube_q4, smooth(cube), Fem{.degree = {4}, .cells = {24}});
FEM_BENCHMARK(ball, smooth(Ellipse{{1, 1, 1}}), Fem{{3}, {4}});
FEM_BENCHMARK(tetrahedra, smooth(cube), Fem{.cells = {32}, .shape = CellShape::triangle});
FEM_BENCHMARK(adaptive, Problem{.domain = l_shape, .source = 1}, Fem{.adapt = 1e-4});
FEM_BENCHMARK(drum, drum(l_shape, 10), Fem{{2}, {7}});
FEM_BENCHMARK(drum_few_unknowns, drum(l_shape, 10), Fem{{2}, {5}});
FEM_BENCHMARK(drum_many_modes, drum(l_shape, 100), Fem{{2}, {5}});
FEM_BENCHMARK(drum_adaptive, drum(l_shape, 10), Fem{.degree = {3}, .adapt = 1e-2});
FEM_BENCHMARK(cavity, drum(cube, 10), Fem{{2}, {5}});

}  // namespace
}  // namespace ritzkit::dirichlet
