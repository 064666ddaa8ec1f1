#include <ritzkit/stochastic/model/forward.hpp>
#include <ritzkit/stochastic/sparse/sparsity.hpp>

#include <Eigen/OrderingMethods>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace ritzkit::bayes {
namespace {

using Permutation = Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, int>;

/// Operations for one factorisation: a few seconds, and a fit takes dozens.
constexpr double most_factor_operations = 1e10;

std::vector<int> global_coordinates(const Model& model, const SparseMatrix& pattern) {
  constexpr int far_more = 3;  // Times the neighbours of the median coordinate.
  std::vector<int> neighbours(pattern.cols());
  for (int j = 0; j < pattern.cols(); ++j) {
    for (SparseMatrix::InnerIterator entry(pattern, j); entry; ++entry) {
      if (entry.row() == j) continue;
      ++neighbours[j];
      ++neighbours[entry.row()];
    }
  }
  std::vector<int> sorted = neighbours;
  std::ranges::sort(sorted);
  const int least = far_more * std::max(sorted[sorted.size() / 2], 1);
  const std::vector<bool> in_field = field_coordinates(model);
  std::vector<int> global;
  for (int j = 0; j < pattern.cols(); ++j) {
    const bool common_scale =
        model.coordinates[j].is_logarithm() && !in_field[j] && 2 * neighbours[j] > pattern.cols();
    if (neighbours[j] > least || common_scale) global.push_back(j);
  }
  return global;
}

/// The first `count` of `order`, rearranged by approximate minimum degree.
void reduce_fill(const SparseMatrix& pattern, Index count, std::vector<int>& order) {
  if (count == 0) return;
  const SparseMatrix local = reordered(pattern, order).topLeftCorner(count, count);
  Permutation permutation;
  Eigen::AMDOrdering<int>()(local.selfadjointView<Eigen::Lower>(), permutation);
  const std::vector<int> before = order;
  for (Index k = 0; k < count; ++k) order[k] = before[permutation.indices()(k)];
}

/// The entries in each column of the Cholesky factor. Row k of the factor has those that lie
/// between the entries of the matrix's row and k in the elimination tree.
Array column_counts(const SparseMatrix& lower) {
  const SparseMatrix rows = lower.transpose();
  Array counts = Array::Ones(rows.cols());
  std::vector<Index> parent(rows.cols(), -1), last_row(rows.cols(), -1);
  for (Index k = 0; k < rows.cols(); ++k) {
    last_row[k] = k;
    for (SparseMatrix::InnerIterator entry(rows, k); entry; ++entry) {
      for (Index j = entry.row(); last_row[j] != k; j = parent[j]) {
        if (parent[j] < 0) parent[j] = k;
        last_row[j] = k;
        ++counts(j);
      }
    }
  }
  return counts;
}

}  // namespace

SparseMatrix reordered(const SparseMatrix& lower, const std::vector<int>& order) {
  Permutation place(std::ssize(order));
  for (int k = 0; k < std::ssize(order); ++k) place.indices()(order[k]) = k;
  SparseMatrix upper(lower.rows(), lower.cols());
  upper.selfadjointView<Eigen::Upper>() = lower.selfadjointView<Eigen::Lower>().twistedBy(place);
  return upper.transpose();  // Which also sorts the entries.
}

Sparsity sparsity_of(const Model& model, const Energy& energy) {
  const SparseMatrix pattern = energy.pattern();
  Sparsity sparsity{.global = global_coordinates(model, pattern)};
  std::vector<int>& order = sparsity.order;
  order.resize(pattern.cols());
  std::iota(order.begin(), order.end(), 0);
  const auto last = std::ranges::stable_partition(
      order, [&](int j) { return !std::ranges::binary_search(sparsity.global, j); });
  std::ranges::stable_partition(last, [&](int j) { return !model.coordinates[j].is_logarithm(); });
  reduce_fill(pattern, last.begin() - order.begin(), order);

  const Array counts = column_counts(reordered(pattern, order));
  sparsity.factor_entries = counts.sum();
  if (counts.square().sum() > most_factor_operations) {
    throw InputError(
        model.location,
        fmt::format("the model ties too many of its {} parameters to each other: about {:.0f} of "
                    "them all interact, and at most 3000 can. {}",
                    pattern.cols(), counts.maxCoeff(),
                    model.forward
                        ? "Give the forward problem fewer parameters."
                        : "Use fewer crossed groups, or no sum over a long vector of parameters."));
  }
  return sparsity;
}

}  // namespace ritzkit::bayes
