#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>
#include <ritzkit/deterministic/fem/module/space/ranks.hpp>

#include <functional>
#include <vector>

namespace ritzkit::dirichlet::fem {

/// A matrix in compressed rows. Its blocks of rows are built and used on all threads, which
/// Eigen's sparse products are not.
class Sparse {
 public:
  /// Gathers one row; terms in the same column add up.
  class Sum {
   public:
    void add(int column, double value) {
      int& place = places_[column];
      if (place >= 0) {
        values_[place] += value;
      } else {
        place = count_++;
        columns_[place] = column;
        values_[place] = value;
      }
    }

   private:
    friend Sparse;
    std::vector<int> places_, columns_;
    std::vector<double> values_;
    int count_ = 0;
  };

  struct Row {
    const int* columns;
    const double* values;
    int size;
  };

  Sparse() = default;
  Sparse(int rows, int columns, const std::function<void(int row, Sum&)>& fill);

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int columns() const { return columns_; }
  [[nodiscard]] Row operator[](int row) const {
    const Block& block = blocks_[row / block_rows];
    const int* start = &block.starts[row % block_rows];
    return {block.columns.data() + start[0], block.values.data() + start[0], start[1] - start[0]};
  }

  /// y += factor · A x
  void add(double factor, const Vector& x, Vector& y) const;

  [[nodiscard]] Sparse transposed() const;
  [[nodiscard]] Matrix dense() const;

 private:
  static constexpr unsigned block_rows = 2048;
  struct Block {
    std::vector<int> starts{0}, columns;
    std::vector<double> values;
  };

  int rows_ = 0, columns_ = 0;
  std::vector<Block> blocks_;
};

[[nodiscard]] Sparse operator*(const Sparse& a, const Sparse& b);

/// The sum of a square matrix over the ranks, on each of them.
[[nodiscard]] Sparse sum_over(const Ranks& ranks, Sparse term);

/// For each of some keys 0 … count − 1, the places where it occurs in a list.
struct Occurrences {
  Occurrences(const std::vector<int>& keys, int count);

  std::vector<std::size_t> starts;  ///< In `places`, for each key and one past the last.
  std::vector<unsigned> places;
};

}  // namespace ritzkit::dirichlet::fem
