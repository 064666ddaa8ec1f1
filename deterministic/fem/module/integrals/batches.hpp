#pragma once

#include <ritzkit/deterministic/fem/module/integrals/lanes.hpp>
#include <ritzkit/deterministic/fem/module/space/space.hpp>

namespace ritzkit::dirichlet::fem {

/// Some cells in batches, and the batches in runs for the threads. The runs are coloured so that
/// two of one colour share no node: threads then add to a vector without locks, and in an order
/// that does not depend on how many they are.
class Batches {
 public:
  using Work = std::function<void(int first, int last)>;

  /// `cost` is the size of a cell's work, in points.
  Batches(const NodalSpace& space, std::vector<int> cells, int cost);

  [[nodiscard]] int size() const { return static_cast<int>((cells_.size() + lanes - 1) / lanes); }
  [[nodiscard]] Batch operator[](int index) const {
    const std::size_t first = std::size_t{lanes} * index;
    return {&cells_[first], std::min<std::size_t>(lanes, cells_.size() - first)};
  }

  void for_runs(const Work& work) const;

 private:
  std::vector<int> cells_;
  int run_;                                ///< Batches in a run.
  std::vector<std::vector<int>> colours_;  ///< The first batch of each run.
};

}  // namespace ritzkit::dirichlet::fem
