#include "../deterministic/discretised.hpp"

#include <benchmark/benchmark.h>

namespace ritzkit::forward::by_hand {
namespace {

Points waves(Index rows, Index columns) {
  return Array::LinSpaced(rows * columns, 0, static_cast<double>(rows * columns))
      .sin()
      .reshaped(rows, columns);
}

/// Values and a gradient, at a θ in each lane.
void gradients(benchmark::State& state, const Discretised& problem) {
  const auto map = forward_map(problem);
  const Points theta = waves(ForwardMap::lanes, std::ssize(problem.parameters));
  for ([[maybe_unused]] auto iteration : state) {
    const auto solution = map->solve(theta);
    benchmark::DoNotOptimize(solution->adjoint(solution->values()));
  }
  state.counters["per_theta"] = {ForwardMap::lanes, benchmark::Counter::kIsIterationInvariantRate |
                                                        benchmark::Counter::kInvert};
}

void forward_membrane(benchmark::State& state) { gradients(state, membrane(2, 32, 1, 8, 13)); }
BENCHMARK(forward_membrane);

void forward_rod(benchmark::State& state, const Formula& integrand, bool is_eigenproblem) {
  const auto functions = static_cast<int>(state.range(0));
  const Basis basis = polynomials(functions, functions + 10);
  Discretised problem = minimum_of(integrand, basis, {"b"});
  for (const double x : {0.2, 0.4, 0.6, 0.8})
    problem.observables.push_back(alone(basis.point({x}), "u"));
  if (is_eigenproblem) {
    problem.mass = alone(basis.inside, "u^2");
    problem.observables.clear();
    for (const int mode : {0, 1, 2})
      problem.observables.push_back({{{.kind = Term::eigenvalue, .mode = mode}}, term(0)});
  }
  gradients(state, problem);
}
BENCHMARK_CAPTURE(forward_rod, linear, "exp(b*x)*u_x^2 - 2*u", false)->Arg(3)->Arg(11)->Arg(40);
BENCHMARK_CAPTURE(forward_rod, nonlinear, "exp(b*x)*u_x^2 + u^4 - 20*u", false)->Arg(11);
BENCHMARK_CAPTURE(forward_rod, modes, "exp(b*x)*u_x^2", true)->Arg(11)->Arg(40);

/// The arguments are the dimension, the cells and tiles along an axis, and the degree.
Discretised large(const benchmark::State& state) {
  const auto argument = [&](int i) { return static_cast<int>(state.range(i)); };
  return membrane(argument(0), argument(1), argument(3), argument(2), 13);
}

void large_meshes(benchmark::internal::Benchmark* each) {
  each->Args({2, 256, 32, 1})->Args({2, 256, 100, 1})->Args({2, 256, 32, 2})->Args({3, 20, 10, 1});
  each->Unit(benchmark::kMillisecond)->Iterations(1);
}

void forward_setup(benchmark::State& state) {
  const Discretised problem = large(state);
  for ([[maybe_unused]] auto iteration : state)
    state.counters["cost"] = forward_map(problem)->cost();
}
BENCHMARK(forward_setup)->Apply(large_meshes);

void forward_solve(benchmark::State& state) {
  const Discretised problem = large(state);
  const auto map = forward_map(problem);
  const Points theta = waves(1, std::ssize(problem.parameters));
  benchmark::DoNotOptimize(map->solve(theta));  // Its memory is used again.
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(map->solve(theta));
}
BENCHMARK(forward_solve)->Apply(large_meshes);

void forward_hessian(benchmark::State& state) {
  const Discretised problem = large(state);
  const Index n = std::ssize(problem.parameters);
  const auto solution = forward_map(problem)->solve(waves(1, n));
  for ([[maybe_unused]] auto iteration : state)
    benchmark::DoNotOptimize(solution->curvature(solution->values(), Matrix::Identity(n, n)));
}
BENCHMARK(forward_hessian)->Args({2, 256, 32, 1})->Unit(benchmark::kMillisecond)->Iterations(1);

}  // namespace
}  // namespace ritzkit::forward::by_hand
