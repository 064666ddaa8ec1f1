#pragma once

#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/stochastic/model/rows.hpp>

#include <Eigen/SparseCore>

namespace ritzkit::bayes {

using SparseMatrix = Eigen::SparseMatrix<double>;

/// The second derivatives of a weighted sum of lines, assembled like a stiffness matrix: each row
/// gives a small matrix in its own unknowns, of which only the entries that are not identically
/// zero are compiled.
class RowHessians {
 public:
  /// The lines must outlive it.
  RowHessians(std::vector<const Rows*> lines, Index inputs);

  /// The lower triangle of Σₖ weights(k) ∇²(line k), always with the same entries. Those include
  /// the diagonal.
  [[nodiscard]] SparseMatrix operator()(const Vector& x, const Vector& weights) const;

  /// Whether the second derivative along this input can be other than zero.
  [[nodiscard]] bool bends_along(Index input) const { return bends_[input]; }

 private:
  /// One second derivative of a line's term.
  struct Entry {
    int first, second;        ///< Unknowns.
    std::vector<int> places;  ///< Among the matrix's values: by row, or one for all.
  };

  /// As many entries as one program computes.
  struct Batch {
    Index line;
    Program program;
    std::vector<Entry> entries;
  };

  void compile(Index line);
  template <class Work>
  void for_elements(const Batch& batch, const Entry& entry, const Work& work) const;
  [[nodiscard]] Array values(const Batch& batch, const Vector& x, Index begin, Index end) const;

  std::vector<const Rows*> lines_;
  std::vector<Batch> batches_;
  SparseMatrix pattern_;
  std::vector<bool> bends_;
};

}  // namespace ritzkit::bayes
