#pragma once

#include <ritzkit/stochastic/ising/ising.hpp>

#include <compare>
#include <vector>

namespace ritzkit::ising {

struct Bond {
  int i = 0, j = 0;
  double strength = 0;  ///< K = βJ
  auto operator<=>(const Bond&) const = default;
};

/// A problem as a graph, with β taken in: the weights are exp(Σ K sᵢsⱼ + Σ bᵢsᵢ).
struct Model {
  std::vector<Bond> bonds;
  Array bias;  ///< b = βh

  [[nodiscard]] Index spins() const { return bias.size(); }
};

/// Throws InputError.
[[nodiscard]] Model pose(const Problem& problem);

/// The field Σⱼ Kᵢⱼmⱼ that magnetisations exert on each spin through these bonds.
[[nodiscard]] Array exerted(const std::vector<Bond>& bonds, const Array& magnetisations);
void add_exerted(const std::vector<Bond>& bonds, const Eigen::Ref<const Array>& magnetisations,
                 Eigen::Ref<Array> field);

/// The phase at each spin of the shortest wave that fits on a periodic lattice. It steps by π along
/// an even side, and by a little less along an odd one.
[[nodiscard]] Array shortest_wave(const Problem& problem);

/// The spins of each block. They run along the block's shortest side first, which keeps its
/// transfer matrix small. Where `side` does not divide the lattice, the last blocks are smaller.
[[nodiscard]] std::vector<std::vector<int>> blocks_of(const Problem& problem, int side);

/// The bonds inside each block, between places in it, and the bonds between blocks.
struct SplitBonds {
  std::vector<std::vector<Bond>> inside;
  std::vector<Bond> between;
};
[[nodiscard]] SplitBonds split(const Model& model, const std::vector<std::vector<int>>& blocks);

}  // namespace ritzkit::ising
