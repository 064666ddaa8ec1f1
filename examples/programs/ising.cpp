// Block mean field for 4 × 4 Ising spins in a field. One block that holds them all is exact.

#include <ritzkit/stochastic/ising/ising.hpp>

#include <iostream>

int main() {
  using namespace ritzkit;

  const ising::Problem lattice{.lattice = {4, 4}, .beta = 0.2, .field = {0.5}};
  const Comparison result = ising::solve(lattice, {ising::MeanField{.block = {1, 2, 4}}});
  for (const Row& row : result["mean_field"].rows) {
    std::cout << "block " << *row.size << ": KL = " << *row.gap << '\n';
  }
  return *result["mean_field"].rows.back().gap < 1e-12 ? 0 : 1;
}
