#include <ritzkit/deterministic/dirichlet.hpp>

#include <benchmark/benchmark.h>

namespace ritzkit::dirichlet {
namespace {

const Box square{{{0, 1}, {0, 1}}};
const Box cube{{{0, 1}, {0, 1}, {0, 1}}};
const Polygon l_shape{{{0, 0}, {1, 0}, {1, 1}, {-1, 1}, {-1, -1}, {0, -1}}};

/// One row of the degree that the benchmark's argument gives, with its checks and its gap.
template <class Options>
void one_row(benchmark::State& state, const Problem& problem) {
  const Options method{.degree = {static_cast<int>(state.range(0))}};
  for ([[maybe_unused]] auto iteration : state) {
    const Row row = solve(problem, {method}).series.at(0).rows.at(0);
    state.counters["unknowns"] = static_cast<double>(row.unknowns);
    state.counters["gap"] = row.gap.value();
  }
}

void ritz(benchmark::State& state, const Problem& problem) { one_row<Ritz>(state, problem); }
void trefftz(benchmark::State& state, const Problem& problem) { one_row<Trefftz>(state, problem); }

void wall_time(benchmark::internal::Benchmark* each) {
  each->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(ritz, square, {.domain = square, .source = 1})
    ->Arg(12)
    ->Arg(100)
    ->Apply(wall_time);
BENCHMARK_CAPTURE(ritz, cube, {.domain = cube, .source = 1})->Arg(10)->Arg(40)->Apply(wall_time);
BENCHMARK_CAPTURE(ritz, dense_square, {.domain = square, .conductivity = "1 + x*y", .source = 1})
    ->Arg(12)
    ->Arg(54)
    ->Apply(wall_time);
BENCHMARK_CAPTURE(ritz, triangle,
                  {.domain = Polygon{{{0, 0}, {1, 0}, {0.3, 1}}}, .source = "exp(x)"})
    ->Arg(12)
    ->Arg(76)
    ->Apply(wall_time);
BENCHMARK_CAPTURE(ritz, l_shape, {.domain = l_shape, .source = 1})
    ->Arg(8)
    ->Arg(16)
    ->Apply(wall_time);
BENCHMARK_CAPTURE(ritz, ball, {.domain = Ellipse{{1, 1, 1}}, .source = "exp(x)"})
    ->Arg(10)
    ->Arg(24)
    ->Apply(wall_time);
BENCHMARK_CAPTURE(trefftz, l_shape, {.domain = l_shape, .source = 1})->Arg(16)->Apply(wall_time);

}  // namespace
}  // namespace ritzkit::dirichlet
