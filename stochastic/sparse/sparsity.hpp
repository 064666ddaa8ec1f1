#pragma once

#include <ritzkit/stochastic/model/energy.hpp>

#include <vector>

namespace ritzkit::bayes {

/// Which coordinates of a model the energy couples. In a hierarchy ∇²E is an arrow: a few global
/// coordinates meet all the others, and those meet few.
struct Sparsity {
  /// The coordinates that meet far more others than most do, and the scales that meet most.
  /// Ascending.
  std::vector<int> global;

  /// All coordinates, in an order of elimination that keeps a Cholesky factor sparse. The global
  /// ones end it, and among those the logarithms of scales are the last.
  std::vector<int> order;

  double factor_entries = 0;  ///< Of that factor.
};

/// Throws InputError if the factor would be too dense to work with.
[[nodiscard]] Sparsity sparsity_of(const Model& model, const Energy& energy);

/// The lower triangle of a symmetric matrix, with its rows and columns in this order.
[[nodiscard]] SparseMatrix reordered(const SparseMatrix& lower, const std::vector<int>& order);

}  // namespace ritzkit::bayes
