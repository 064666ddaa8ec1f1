#include <ritzkit/common/study/run.hpp>
#include <ritzkit/deterministic/study/side.hpp>
#include <ritzkit/stochastic/study/side.hpp>

#include <benchmark/benchmark.h>

#include <numeric>

namespace ritzkit {
namespace {

void sweep(benchmark::State& state, const Side& side) {
  Sweep values{"c", std::vector<double>(state.range(0))};
  std::iota(values.values.begin(), values.values.end(), 1);
  for ([[maybe_unused]] auto repeat : state) {
    benchmark::DoNotOptimize(Run({.sweep = values}, {side}, {.figures = false}).solve());
  }
}

dirichlet::Setup springs(double c) {
  return {{.domain = dirichlet::Box{{{0, 1}}}, .reaction = c, .source = 1},
          {dirichlet::Ritz{.degree = {8}}}};
}

bayes::Setup counts(double c) {
  return {{.parameters = {"rate > 0"},
           .data = {{"n", c}},
           .model = "rate ~ gamma(2, 1) \n n ~ poisson(rate)"},
          {bayes::Gaussian{}}};
}

BENCHMARK_CAPTURE(sweep, ritz, dirichlet::side(springs))->Arg(100)->Arg(1000)->UseRealTime();
BENCHMARK_CAPTURE(sweep, gaussian, bayes::side(counts))->Arg(100)->Arg(1000)->UseRealTime();

}  // namespace
}  // namespace ritzkit
