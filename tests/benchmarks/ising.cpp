#include <ritzkit/stochastic/ising/ising.hpp>

#include <benchmark/benchmark.h>

namespace ritzkit::ising {
namespace {

void ising_solve(benchmark::State& state, const Problem& problem, const Method& method) {
  for (auto _ : state) benchmark::DoNotOptimize(solve(problem, {method}));
}

const Problem torus{.lattice = {512, 512}, .beta = 0.4};
const Problem open_near_critical{.lattice = {512, 512}, .periodic = false, .beta = 0.26};
const Problem in_a_field{.lattice = {8, 8}, .beta = 0.4, .field = {0.1}};
const Problem all_coupled{.beta = 0.1, .couplings = Matrix::Ones(20, 20), .field = {0.1}};

BENCHMARK_CAPTURE(ising_solve, mean_field_512, torus, MeanField{})->UseRealTime();
BENCHMARK_CAPTURE(ising_solve, mean_field_512_open, open_near_critical, MeanField{})->UseRealTime();
BENCHMARK_CAPTURE(ising_solve, blocks_of_4_512, torus, MeanField{.block = {4}})->UseRealTime();
BENCHMARK_CAPTURE(ising_solve, transfer_matrix_8, in_a_field, Exact{})->UseRealTime();
BENCHMARK_CAPTURE(ising_solve, enumeration_20, all_coupled, Exact{})->UseRealTime();

}  // namespace
}  // namespace ritzkit::ising
