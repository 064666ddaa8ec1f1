// How the families grow with the number of parameters.

#include <ritzkit/stochastic/bayes.hpp>

#include <benchmark/benchmark.h>

#include <random>

namespace ritzkit::bayes {
namespace {

/// Ten rows for each group: a measurement y and its sign.
Problem grouped(Index groups, const char* likelihood) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  const Array effects = Array::NullaryExpr(groups, [&] { return normal(random); });
  const Array g = Array::LinSpaced(groups, 1, static_cast<double>(groups)).replicate(10, 1);
  const Array y =
      effects.replicate(10, 1) + Array::NullaryExpr(g.size(), [&] { return normal(random); });
  return {.parameters = {"mu", "tau > 0", "a[g]"},
          .data = {{"g", g}, {"y", y}, {"up", Array((y > 0).cast<double>())}},
          .model = std::string("tau ~ half_normal(2) \n a ~ normal(mu, tau) \n") + likelihood,
          .reference = false};
}

void fit_groups(benchmark::State& state, const char* likelihood, const Method& method) {
  const Problem problem = grouped(state.range(0), likelihood);
  for ([[maybe_unused]] auto repeat : state) {
    if (!solve(problem, {method}).series[0].succeeded()) state.SkipWithError("the solve failed");
  }
}

void families_normal(benchmark::State& state, const Method& method) {
  fit_groups(state, "y ~ normal(a[g], 1)", method);
}

void families_logistic(benchmark::State& state, const Method& method) {
  fit_groups(state, "up ~ bernoulli_logit(a[g])", method);
}

void by_groups(benchmark::internal::Benchmark* run) { run->Arg(990)->Arg(9900)->UseRealTime(); }

BENCHMARK_CAPTURE(families_normal, laplace, Laplace{})->Apply(by_groups);
BENCHMARK_CAPTURE(families_normal, mean_field, MeanField{})->Apply(by_groups);
BENCHMARK_CAPTURE(families_logistic, diagonal, Diagonal{})->Apply(by_groups);
BENCHMARK_CAPTURE(families_logistic, gaussian, Gaussian{})->Apply(by_groups);
BENCHMARK_CAPTURE(families_logistic, transport, Transport{})->Apply(by_groups);
BENCHMARK_CAPTURE(families_logistic, mean_field, MeanField{})->Apply(by_groups);

}  // namespace
}  // namespace ritzkit::bayes
