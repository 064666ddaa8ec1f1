#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/fem/module/solver/sparse.hpp>

#include <numeric>

namespace ritzkit::dirichlet::fem {

Sparse::Sparse(int rows, int columns, const std::function<void(int, Sum&)>& fill)
    : rows_(rows), columns_(columns), blocks_((rows + block_rows - 1) / block_rows) {
  for_chunks(rows, block_rows, [&](Index begin, Index end) {
    // Kept from block to block, so that a block costs no more than its entries.
    thread_local Sum kept;
    thread_local Block grown;
    Sum& sum = kept;
    Block& block = grown;
    if (std::ssize(sum.places_) < columns) sum.places_.resize(columns, -1);
    sum.columns_.resize(sum.places_.size());
    sum.values_.resize(sum.places_.size());
    block.starts.resize(1);
    block.columns.clear();
    block.values.clear();
    for (Index row = begin; row < end; ++row) {
      fill(static_cast<int>(row), sum);
      const int count = std::exchange(sum.count_, 0);
      for (int k = 0; k < count; ++k) sum.places_[sum.columns_[k]] = -1;
      block.columns.insert(block.columns.end(), sum.columns_.data(), sum.columns_.data() + count);
      block.values.insert(block.values.end(), sum.values_.data(), sum.values_.data() + count);
      block.starts.push_back(static_cast<int>(block.columns.size()));
    }
    blocks_[begin / block_rows] = block;
  });
}

void Sparse::add(double factor, const Vector& x, Vector& y) const {
  for_chunks(rows_, block_rows, [&](Index begin, Index end) {
    const Block& block = blocks_[begin / block_rows];
    const int *columns = block.columns.data(), *starts = block.starts.data();
    const double *values = block.values.data(), *from = x.data();
    for (Index i = 0; i < end - begin; ++i) {
      double even = 0, odd = 0;  // Two sums, so that neither waits for the other.
      int k = starts[i];
      for (; k + 1 < starts[i + 1]; k += 2) {
        even += values[k] * from[columns[k]];
        odd += values[k + 1] * from[columns[k + 1]];
      }
      if (k < starts[i + 1]) even += values[k] * from[columns[k]];
      y(begin + i) += factor * (even + odd);
    }
  });
}

Sparse Sparse::transposed() const {
  std::vector<int> counts(columns_);
  for (const Block& block : blocks_) {
    for (const int column : block.columns) ++counts[column];
  }
  Sparse result;
  result.rows_ = columns_;
  result.columns_ = rows_;
  result.blocks_.resize((columns_ + block_rows - 1) / block_rows);
  for (int j = 0; j < columns_; ++j) {
    std::vector<int>& starts = result.blocks_[j / block_rows].starts;
    const int start = starts.back();
    starts.push_back(start + std::exchange(counts[j], start));  // From here on, the next place.
  }
  for (Block& block : result.blocks_) {
    block.columns.resize(block.starts.back());
    block.values.resize(block.starts.back());
  }
  for (int i = 0; i < rows_; ++i) {
    const Row row = (*this)[i];
    for (int k = 0; k < row.size; ++k) {
      Block& block = result.blocks_[row.columns[k] / block_rows];
      const int place = counts[row.columns[k]]++;
      block.columns[place] = i;
      block.values[place] = row.values[k];
    }
  }
  return result;
}

Matrix Sparse::dense() const {
  Matrix matrix = Matrix::Zero(rows_, columns_);
  for (int i = 0; i < rows_; ++i) {
    const Row row = (*this)[i];
    for (int k = 0; k < row.size; ++k) matrix(i, row.columns[k]) = row.values[k];
  }
  return matrix;
}

Sparse operator*(const Sparse& a, const Sparse& b) {
  return {a.rows(), b.columns(), [&](int i, Sparse::Sum& sum) {
            const Sparse::Row left = a[i];
            for (int k = 0; k < left.size; ++k) {
              const Sparse::Row right = b[left.columns[k]];
              const double factor = left.values[k];
              for (int m = 0; m < right.size; ++m)
                sum.add(right.columns[m], factor * right.values[m]);
            }
          }};
}

Sparse sum_over(const Ranks& ranks, Sparse term) {
  if (ranks.count == 1) return term;
  std::vector<int> rows, columns;
  std::vector<double> values;
  for (int i = 0; i < term.rows(); ++i) {
    const Sparse::Row row = term[i];
    rows.insert(rows.end(), row.size, i);
    columns.insert(columns.end(), row.columns, row.columns + row.size);
    values.insert(values.end(), row.values, row.values + row.size);
  }
  const Occurrences in_row(ranks.collect(std::move(rows), Ranks::To::all), term.rows());
  columns = ranks.collect(std::move(columns), Ranks::To::all);
  values = ranks.collect(std::move(values), Ranks::To::all);
  return {term.rows(), term.rows(), [&](int i, Sparse::Sum& sum) {
            for (std::size_t k = in_row.starts[i]; k < in_row.starts[i + 1]; ++k) {
              sum.add(columns[in_row.places[k]], values[in_row.places[k]]);
            }
          }};
}

Occurrences::Occurrences(const std::vector<int>& keys, int count)
    : starts(count + 2), places(keys.size()) {
  for (const int key : keys) ++starts[key + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (unsigned place = 0; place < keys.size(); ++place) places[starts[keys[place] + 1]++] = place;
  starts.pop_back();
}

}  // namespace ritzkit::dirichlet::fem
