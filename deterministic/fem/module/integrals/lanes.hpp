#pragma once

#include <xsimd/xsimd.hpp>

#include <span>
#include <vector>

namespace ritzkit::dirichlet::fem {

/// One number for each cell of a batch. The code reads as if for one cell and runs on several.
using Lanes = xsimd::batch<double>;
using Buffer = std::vector<Lanes>;
inline constexpr int lanes = Lanes::size;

inline double* numbers(Lanes* values) { return reinterpret_cast<double*>(values); }
inline const double* numbers(const Lanes* values) {
  return reinterpret_cast<const double*>(values);
}

/// The cells in the lanes. If there are too few, the last fills the lanes left over.
using Batch = std::span<const int>;

/// Calls `visit(number in the buffer, index in the vector)` for the `count` nodes of the cell in
/// each lane.
template <class Visit>
inline void for_nodes(Batch batch, const std::vector<int>& indices, int count, const Visit& visit) {
  const int* nodes[lanes];
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    nodes[lane] = &indices[std::size_t(count) * batch[std::min(lane, batch.size() - 1)]];
  }
  for (int i = 0; i < count; ++i) {
    for (int lane = 0; lane < lanes; ++lane) visit(i * lanes + lane, nodes[lane][i]);
  }
}

inline void gather(Batch batch, const std::vector<int>& indices, int count, const double* from,
                   Lanes* to) {
  double* local = numbers(to);
  for_nodes(batch, indices, count, [=](int i, int node) { local[i] = from[node]; });
}

inline void scatter_add(Batch batch, const std::vector<int>& indices, int count, double factor,
                        const Lanes* from, double* to) {
  const double* local = numbers(from);
  if (batch.size() == lanes) {
    return for_nodes(batch, indices, count,
                     [=](int i, int node) { to[node] += factor * local[i]; });
  }
  for_nodes(batch, indices, count, [=](int i, int node) {
    if (i % lanes < std::ssize(batch)) to[node] += factor * local[i];
  });
}

inline void add_to_cells(Batch batch, const Lanes& value, double* per_cell) {
  for (std::size_t lane = 0; lane < batch.size(); ++lane) per_cell[batch[lane]] += value.get(lane);
}

}  // namespace ritzkit::dirichlet::fem
