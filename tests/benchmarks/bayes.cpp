#include <ritzkit/stochastic/bayes.hpp>

#include <benchmark/benchmark.h>

#include <random>

namespace ritzkit::bayes {
namespace {

Problem one_parameter() {
  return {.parameters = {"theta"}, .model = "theta ~ normal(3, 1) \n 2 ~ normal(theta^2, 1)"};
}

Problem bioassay() {
  return {.parameters = {"a", "b"},
          .data = {{"dose", {-0.86, -0.30, -0.05, 0.73}}, {"deaths", {0, 1, 3, 5}}},
          .model = "deaths ~ binomial_logit(5, a + b * dose)"};
}

/// Rows of a predictor x, one of so many groups g, a measurement y and its sign.
std::vector<Observed> simulated(Index rows, int groups) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  Array x(rows), g(rows), y(rows);
  for (Index i = 0; i < rows; ++i) {
    x(i) = normal(random);
    g(i) = static_cast<double>(1 + i % groups);
    y(i) = 0.5 * x(i) + std::sin(g(i)) + 2 * normal(random);
  }
  return {{"x", x}, {"g", g}, {"y", y}, {"up", Array((y > 0).cast<double>())}};
}

Problem hierarchy(Index rows, int groups) {
  return {.parameters = {"mu", "b", "tau > 0", "sigma > 0", "z[g]"},
          .data = simulated(rows, groups),
          .model = R"(tau ~ half_normal(2)
                      z ~ normal(mu, tau)
                      y ~ normal(z[g] + b * x, sigma))"};
}

Problem regression(Index rows, const char* model) {
  return {.parameters = {"a", "b"}, .data = simulated(rows, 1), .model = model};
}

void time(benchmark::State& state, Problem problem, const Method& method) {
  problem.reference = false;
  for ([[maybe_unused]] auto repeat : state) {
    if (!solve(problem, {method}).series[0].succeeded()) state.SkipWithError("the solve failed");
  }
}

void bayes_one(benchmark::State& state, const Method& method) {
  time(state, one_parameter(), method);
}
void bayes_two(benchmark::State& state, const Method& method) { time(state, bioassay(), method); }

void bayes_groups(benchmark::State& state, const Method& method) {
  time(state, hierarchy(20 * state.range(0), static_cast<int>(state.range(0))), method);
}

void bayes_rows(benchmark::State& state, const char* model) {
  time(state, regression(state.range(0), model), Gaussian{});
}

BENCHMARK_CAPTURE(bayes_one, gaussian, Gaussian{})->UseRealTime();
BENCHMARK_CAPTURE(bayes_one, ritz, Ritz{.degree = {16}})->UseRealTime();
BENCHMARK_CAPTURE(bayes_one, fem, Fem{.cells = {128}})->UseRealTime();
BENCHMARK_CAPTURE(bayes_one, exact, Exact{})->UseRealTime();

BENCHMARK_CAPTURE(bayes_two, delta, Delta{})->UseRealTime();
BENCHMARK_CAPTURE(bayes_two, laplace, Laplace{})->UseRealTime();
BENCHMARK_CAPTURE(bayes_two, gaussian, Gaussian{})->UseRealTime();
BENCHMARK_CAPTURE(bayes_two, diagonal, Diagonal{})->UseRealTime();
BENCHMARK_CAPTURE(bayes_two, mean_field, MeanField{})->UseRealTime();
BENCHMARK_CAPTURE(bayes_two, ritz, Ritz{})->UseRealTime();
BENCHMARK_CAPTURE(bayes_two, fem, Fem{})->UseRealTime();
BENCHMARK_CAPTURE(bayes_two, transport, Transport{})->UseRealTime();
BENCHMARK_CAPTURE(bayes_two, mcmc, Mcmc{})->UseRealTime();
BENCHMARK_CAPTURE(bayes_two, exact, Exact{})->UseRealTime();

BENCHMARK_CAPTURE(bayes_groups, gaussian, Gaussian{})->Arg(8)->Arg(96)->UseRealTime();
BENCHMARK_CAPTURE(bayes_groups, mcmc, Mcmc{.draws = 4000})->Arg(8)->Arg(96)->UseRealTime();

BENCHMARK_CAPTURE(bayes_rows, linear, "y ~ normal(a + b * x, 2)")
    ->Arg(10'000)
    ->Arg(100'000)
    ->UseRealTime();
BENCHMARK_CAPTURE(bayes_rows, logistic, "up ~ bernoulli_logit(a + b * x)")
    ->Arg(10'000)
    ->Arg(100'000)
    ->UseRealTime();

}  // namespace
}  // namespace ritzkit::bayes
