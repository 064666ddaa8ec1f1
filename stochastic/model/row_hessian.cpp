#include <ritzkit/common/machine.hpp>
#include <ritzkit/stochastic/model/row_hessian.hpp>
#include <ritzkit/stochastic/model/row_sum.hpp>

#include <algorithm>
#include <utility>

namespace ritzkit::bayes {

/// Calls `work(row of the matrix, column)` for each row of the line, or once if they all agree.
template <class Work>
void RowHessians::for_elements(const Batch& batch, const Entry& entry, const Work& work) const {
  const Rows& rows = *lines_[batch.line];
  const std::size_t count =
      std::max(rows.inputs[entry.first].size(), rows.inputs[entry.second].size());
  for (Index row = 0; row < static_cast<Index>(count); ++row) {
    const int i = rows.input(entry.first, row), j = rows.input(entry.second, row);
    work(std::max(i, j), std::min(i, j));
  }
}

RowHessians::RowHessians(std::vector<const Rows*> lines, Index inputs)
    : lines_(std::move(lines)), pattern_(inputs, inputs), bends_(inputs) {
  for (Index line = 0; line < std::ssize(lines_); ++line) compile(line);

  std::vector<Eigen::Triplet<double>> elements;
  for (int j = 0; j < inputs; ++j) elements.emplace_back(j, j, 0);
  std::vector<int> last_row(inputs, -1), last_column(inputs, -1);  // They catch most repeats.
  for (const Batch& batch : batches_) {
    for (const Entry& entry : batch.entries) {
      for_elements(batch, entry, [&](int i, int j) {
        if (last_row[j] != i && last_column[i] != j) elements.emplace_back(i, j, 0);
        if (i == j) bends_[i] = true;
        last_row[j] = i;
        last_column[i] = j;
      });
    }
  }
  pattern_.setFromTriplets(elements.begin(), elements.end());
  for (Batch& batch : batches_) {
    for (Entry& entry : batch.entries) {
      for_elements(batch, entry, [&](int i, int j) {
        entry.places.push_back(static_cast<int>(&pattern_.coeffRef(i, j) - pattern_.valuePtr()));
      });
    }
  }
}

/// Two unknowns of a row may be one input, and then their entry counts twice. So the entries of an
/// unknown with itself are halved here, and the whole diagonal is doubled in the end.
void RowHessians::compile(Index line) {
  constexpr std::size_t most_entries = 256;  // A block of their values then stays in the cache.
  const Rows& rows = *lines_[line];
  std::map<std::string, int> unknowns;
  for (int k = 0; k < std::ssize(rows.inputs); ++k) unknowns.emplace(rows.names[k], k);
  const auto is_unknown = [&](const std::string& name) { return unknowns.contains(name); };

  std::vector<Formula> outputs;
  std::vector<Entry> entries;
  const auto finish_batch = [&] {
    if (outputs.empty()) return;
    batches_.push_back({line, Program(outputs, rows.names), std::exchange(entries, {})});
    outputs.clear();
  };
  for (const auto& [name, slope] : reverse_gradient(rows.term, is_unknown)) {
    const int first = unknowns.at(name);
    const auto is_earlier = [&](const std::string& other) {
      return is_unknown(other) && unknowns.at(other) <= first;
    };
    for (const auto& [other, bend] : reverse_gradient(slope, is_earlier)) {
      entries.push_back({first, unknowns.at(other)});
      outputs.push_back(other == name ? 0.5 * bend : bend);
    }
    if (outputs.size() >= most_entries) finish_batch();
  }
  finish_batch();
}

Array RowHessians::values(const Batch& batch, const Vector& x, Index begin, Index end) const {
  const Rows& rows = *lines_[batch.line];
  Array sum = Array::Zero(pattern_.nonZeros());
  Evaluator evaluator(batch.program);
  for (Index first = begin; first < end; first += Evaluator::block) {
    const Index n = std::min<Index>(Evaluator::block, end - first);
    load_data(evaluator, rows, first, n);
    for (int k = 0; k < std::ssize(rows.inputs); ++k)
      load_unknown(evaluator, k, rows.inputs[k], first, n, [&](int j) { return x(j); });
    evaluator.run(static_cast<int>(n));
    for (int k = 0; const Entry& entry : batch.entries) {
      const auto output = evaluator.output(k++);
      if (entry.places.size() == 1) {
        sum(entry.places[0]) += output.sum();
      } else {
        for (Index i = 0; i < n; ++i) sum(entry.places[first + i]) += output(i);
      }
    }
  }
  return sum;
}

SparseMatrix RowHessians::operator()(const Vector& x, const Vector& weights) const {
  SparseMatrix hessian = pattern_;
  for (const Batch& batch : batches_) {
    const Index count = lines_[batch.line]->count;
    const auto part = [&](Index begin, Index end) { return values(batch, x, begin, end); };
    hessian.coeffs() += weights(batch.line) * sum_chunks<Array>(count, rows_per_task(count), part);
  }
  hessian.diagonal() *= 2;
  return hessian;
}

}  // namespace ritzkit::bayes
