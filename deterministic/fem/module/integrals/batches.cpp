#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/fem/module/integrals/batches.hpp>

#include <bit>
#include <cstdint>

namespace ritzkit::dirichlet::fem {

Batches::Batches(const NodalSpace& space, std::vector<int> cells, int cost)
    : cells_(std::move(cells)),
      run_(static_cast<int>(std::bit_ceil(1u + 12'000 / (cost * lanes)))) {
  if (size() <= 4 * run_) run_ = 4 * run_;  // Too little work to share.
  if (size() <= run_) {
    if (size() > 0) colours_ = {{0}};
    return;
  }
  // Cells that share a node share a corner. Each run takes the first colour not yet at its corners.
  constexpr int palette = 32;
  colours_.resize(palette);
  std::vector<std::uint32_t> seen(space.size());
  const std::vector<int> corners = space.element.corners();
  const std::size_t nodes = space.element.size();
  for (int first = 0; first < size(); first += run_) {
    const auto for_corners = [&](const auto& visit) {
      for (int b = first; b < std::min(first + run_, size()); ++b) {
        for (const int cell : (*this)[b]) {
          for (const int corner : corners) visit(seen[space.nodes.indices[nodes * cell + corner]]);
        }
      }
    };
    std::uint32_t taken = 0;
    for_corners([&](std::uint32_t colours) { taken |= colours; });
    const int colour = std::countr_one(taken);
    if (colour == palette) {
      colours_.push_back({first});
      continue;
    }
    for_corners([&](std::uint32_t& colours) { colours |= 1u << colour; });
    colours_[colour].push_back(first);
  }
  std::erase(colours_, std::vector<int>{});
}

void Batches::for_runs(const Work& work) const {
  for (const std::vector<int>& runs : colours_) {
    for_chunks(std::ssize(runs), 1,
               [&](Index r, Index) { work(runs[r], std::min(runs[r] + run_, size())); });
  }
}

}  // namespace ritzkit::dirichlet::fem
