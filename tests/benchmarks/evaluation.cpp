// What binding.py times from Python.

#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/deterministic/dirichlet.hpp>

#include <benchmark/benchmark.h>

namespace {

using namespace ritzkit;
using namespace ritzkit::dirichlet;

void SolutionAtAMillionPoints(benchmark::State& state, const Method& method) {
  const Problem torsion{.domain = Box{{{-1, 1}, {-1, 1}}}, .source = 2, .reference = false};
  const Comparison found = solve(torsion, {method});
  const Potential& phi = potential(found.series[0].rows.back());
  const Rule axis{Array::LinSpaced(1000, -1, 1), Array::Ones(1000)};
  const Points points = tensor_product({axis, axis}).points;
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(phi(points));
}

BENCHMARK_CAPTURE(SolutionAtAMillionPoints, ritz, Ritz{.degree = {16}})->MeasureProcessCPUTime();
BENCHMARK_CAPTURE(SolutionAtAMillionPoints, fem, Fem{.degree = {2}, .refine = {6}})
    ->MeasureProcessCPUTime();

}  // namespace
