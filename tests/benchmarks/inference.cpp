// What is built on a posterior: prediction, model choice, mixtures, chains on a large hierarchy, a
// sweep with two peaks, and inverse problems. A time is that of the whole call, with its checks.

#include <ritzkit/common/study/run.hpp>
#include <ritzkit/deterministic/dirichlet.hpp>
#include <ritzkit/stochastic/choice/choice.hpp>
#include <ritzkit/stochastic/study/side.hpp>

#include <benchmark/benchmark.h>

#include <random>

namespace ritzkit::bayes {
namespace {

Array noise(Index rows) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  Array draws(rows);
  for (double& draw : draws) draw = normal(random);
  return draws;
}

/// 1, 2, …, groups, 1, 2, …
Array in_turn(Index rows, Index groups) {
  Array group(rows);
  for (Index i = 0; i < rows; ++i) group(i) = static_cast<double>(1 + i % groups);
  return group;
}

void time_answer(benchmark::State& state, const Problem& problem,
                 const std::vector<Method>& methods = {}) {
  for ([[maybe_unused]] auto repeat : state) {
    if (!solve(problem, methods).trustworthy()) state.SkipWithError("no trustworthy answer");
  }
}

/// A polynomial with so many coefficients, fitted to a noisy line.
Problem polynomial(int coefficients) {
  constexpr Index rows = 50;
  const Array x = Array::LinSpaced(rows, -1, 1);
  std::string mean = "b[1]";
  for (int k = 2; k <= coefficients; ++k)
    mean += " + b[" + std::to_string(k) + "] * x^" + std::to_string(k - 1);
  return {.parameters = {"b[" + std::to_string(coefficients) + "]", "sigma > 0"},
          .data = {{"x", x}, {"y", Array(1 + 2 * x + 0.3 * noise(rows))}},
          .model = "b ~ normal(0, 3) \n sigma ~ half_normal(1) \n y ~ normal(" + mean + ", sigma)"};
}

void prediction(benchmark::State& state) {
  Problem line = polynomial(2);
  line.predict = {{"x", Array(Array::LinSpaced(state.range(0), 1, 2))}};
  time_answer(state, line);
}

void model_choice(benchmark::State& state) {
  std::vector<Candidate> candidates;
  for (int degree = 1; degree <= state.range(0); ++degree)
    candidates.push_back({"degree " + std::to_string(degree), polynomial(degree + 1)});
  for ([[maybe_unused]] auto repeat : state) {
    if (!compare_models(candidates).standings[0].probability)
      state.SkipWithError("an evidence is not known");
  }
}

void mixture(benchmark::State& state) {
  const Index rows = state.range(0);
  time_answer(state, {.parameters = {"ordered mu[2]", "sigma[2] > 0", "simplex w[2]"},
                      .data = {{"y", Array(4 * in_turn(rows, 2) + noise(rows))}},
                      .model = R"(mu ~ normal(6, 5)
                                  sigma ~ lognormal(0, 0.5)
                                  w ~ dirichlet(2)
                                  y ~ mixture(w, normal(mu, sigma)))"});
}

void hierarchy_mcmc(benchmark::State& state) {
  const Index groups = state.range(0), rows = 10 * groups;
  const Array g = in_turn(rows, groups);
  time_answer(state,
              {.parameters = {"mu", "tau > 0", "sigma > 0", "z[g]"},
               .data = {{"g", g}, {"y", Array(g.sin() + noise(rows))}},
               .model = R"(mu ~ normal(0, 5)
                           tau ~ half_normal(2)
                           sigma ~ half_normal(2)
                           z ~ normal(mu, tau)
                           y ~ normal(z[g], sigma))"},
              {Mcmc{}});
}

/// The posterior has a peak near each of ±√phi.
Setup two_peaks(double phi) {
  return {{.parameters = {"theta"},
           .data = {{"phi", phi}},
           .model = "theta ~ normal(0.5, 2) \n phi ~ normal(theta^2, 1)"},
          {}};
}

void two_peak_sweep(benchmark::State& state) {
  const Array phi = Array::LinSpaced(state.range(0), 2, 9);
  const Sweep values{"phi", {phi.begin(), phi.end()}};
  for ([[maybe_unused]] auto repeat : state) {
    benchmark::DoNotOptimize(Run({.sweep = values}, {side(two_peaks)}, {.figures = false}).solve());
  }
}

const dirichlet::Box interval{{{0, 1}}};

void inverse_rod(benchmark::State& state) {
  const dirichlet::Problem rod{.domain = interval, .conductivity = "exp(a + b*x)", .source = 1};
  const Array at = Array::LinSpaced(state.range(0), 0.05, 0.95);
  time_answer(state,
              {.parameters = {"a", "b"},
               .data = {{"at", at}, {"T", Array(at * (1 - at) / 2 + 0.005 * noise(at.size()))}},
               .model = "a ~ normal(0, 1) \n b ~ normal(0, 1) \n T ~ normal(phi(at), 0.005)",
               .forward = dirichlet::forward_problem(rod, {"a", "b"})});
}

/// Bratu's equation has no solution beyond lam = 3.51, where a tenth of the prior lies.
void inverse_fold(benchmark::State& state) {
  const dirichlet::Problem bratu{.domain = interval,
                                 .conditions = {"u(0) = 0", "u(1) = 0"},
                                 .equation = "u'' + lam * exp(u) = 0"};
  time_answer(state, {.parameters = {"lam > 0"},
                      .model = "lam ~ lognormal(0, 1) \n 0.5 ~ normal(u(0.5), 0.03)",
                      .forward = dirichlet::forward_problem(bratu, {"lam"})});
}

#define INFERENCE(name) BENCHMARK(name)->Unit(benchmark::kMillisecond)->UseRealTime()

INFERENCE(prediction)->Arg(10)->Arg(100);
INFERENCE(model_choice)->Arg(2)->Arg(4);
INFERENCE(mixture)->Arg(100)->Arg(1000);
INFERENCE(hierarchy_mcmc)->Arg(100)->Arg(1000);
INFERENCE(two_peak_sweep)->Arg(10)->Arg(100);
INFERENCE(inverse_rod)->Arg(10)->Arg(100);
INFERENCE(inverse_fold);

}  // namespace
}  // namespace ritzkit::bayes
