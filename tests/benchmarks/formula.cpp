#include <ritzkit/common/formula/program.hpp>

#include <benchmark/benchmark.h>

namespace {

using namespace ritzkit;

void formula_with_gradient(benchmark::State& state) {
  const Formula f = "exp(x + y) * sin(pi*x) * sin(pi*y)";
  const Program program({f, derivative(f, "x"), derivative(f, "y")}, {"x", "y"});
  const Points points = Points::Random(state.range(), 2);
  for (auto _ : state) benchmark::DoNotOptimize(program(points));
  state.SetItemsProcessed(state.iterations() * state.range());
}
BENCHMARK(formula_with_gradient)->Arg(100)->Arg(1'000'000)->UseRealTime();

}  // namespace
