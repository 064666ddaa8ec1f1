#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>

#include <span>
#include <vector>

namespace ritzkit::forward {

struct Position {
  int row = 0, column = 0;
};

/// Where a square matrix may have entries: at the given positions and on the diagonal. Its values
/// are kept apart, row by row. A symmetric matrix has none above the diagonal.
class Sparsity {
 public:
  Sparsity() = default;
  Sparsity(int size, bool symmetric, const std::vector<Position>& positions);

  static constexpr int nowhere = -1;

  [[nodiscard]] int size() const { return static_cast<int>(starts_.size()) - 1; }
  [[nodiscard]] int entries() const { return starts_.back(); }
  [[nodiscard]] bool symmetric() const { return symmetric_; }

  /// The columns of a row, ascending.
  [[nodiscard]] std::span<const int> row(int i) const {
    return std::span(columns_).subspan(starts_[i], starts_[i + 1] - starts_[i]);
  }

  /// Among the values, or `nowhere`.
  [[nodiscard]] int place(Position position) const;
  [[nodiscard]] int diagonal(int i) const { return diagonal_[i]; }

  /// That of A + Aᵀ, with both halves: the neighbours of each unknown.
  [[nodiscard]] Sparsity graph() const;

 private:
  bool symmetric_ = false;
  std::vector<int> starts_{0}, columns_, diagonal_;
};

/// image = matrix · x, for a symmetric matrix.
template <class Number>
void symmetric_product(const Sparsity& sparsity, std::span<const Number> matrix,
                       std::span<const Number> x, std::span<Number> image) {
  const Number* entry = matrix.data();
  for (int i = 0; i < sparsity.size(); ++i) {
    const std::span columns = sparsity.row(i);  // The diagonal is the last.
    const Number own = x[i];
    Number sum{};
    for (const int j : columns.first(columns.size() - 1)) {
      sum += *entry * x[j];
      image[j] += *entry++ * own;
    }
    image[i] = sum + *entry++ * own;
  }
}

/// Orders of elimination that keep the factors sparse. Each lists the unknowns from first to last.
[[nodiscard]] std::vector<int> minimum_degree(const Sparsity& graph);

/// Cuts the unknowns in two by a thin layer, which comes last, and then each half likewise.
/// `centres` has a row for each: where its function lives.
[[nodiscard]] std::vector<int> nested_dissection(const Sparsity& graph, const Points& centres);

}  // namespace ritzkit::forward
