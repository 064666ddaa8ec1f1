#include <ritzkit/common/linear_algebra.hpp>
#include <ritzkit/common/machine.hpp>

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>

#include <algorithm>

namespace ritzkit {
namespace {

/// How many of `count` slices go to one task, when each costs `work` multiplications: enough to
/// outweigh waking a thread, and for Eigen's kernel to reach its speed.
Index slices_per_task(Index work) { return std::max<Index>(96, 4'000'000 / (work + 1)); }

void add_inner(Eigen::Ref<Matrix> sum, const MatrixView& a, const MatrixView& b) {
  sum.noalias() += a.transpose() * b;
}

/// Aᵀ B by blocks of columns; if `symmetric`, only the blocks on and below the diagonal.
Matrix inner_by_columns(const MatrixView& a, const MatrixView& b, bool symmetric) {
  Matrix result = Matrix::Zero(a.cols(), b.cols());
  for_chunks(b.cols(), slices_per_task(a.size()), [&](Index begin, Index end) {
    const Index rows = a.cols() - (symmetric ? begin : 0);
    add_inner(result.block(a.cols() - rows, begin, rows, end - begin), a.rightCols(rows),
              b.middleCols(begin, end - begin));
  });
  return result;
}

/// A small result from many rows is shared out by rows instead.
Matrix inner(const MatrixView& a, const MatrixView& b, bool symmetric) {
  const Index size = a.cols() * b.cols();
  if (size > 100'000 || a.rows() == 0) return inner_by_columns(a, b, symmetric);
  const Index rows = std::max({Index{1024}, slices_per_task(size), a.rows() / 32});
  return sum_chunks<Matrix>(a.rows(), rows, [&](Index begin, Index end) {
    return inner_by_columns(a.middleRows(begin, end - begin), b.middleRows(begin, end - begin),
                            symmetric);
  });
}

}  // namespace

Matrix product(const MatrixView& a, const MatrixView& b) {
  Matrix result(a.rows(), b.cols());
  if (a.rows() >= b.cols()) {
    for_chunks(a.rows(), slices_per_task(b.size()), [&](Index begin, Index end) {
      result.middleRows(begin, end - begin).noalias() = a.middleRows(begin, end - begin) * b;
    });
  } else {
    for_chunks(b.cols(), slices_per_task(a.size()), [&](Index begin, Index end) {
      result.middleCols(begin, end - begin).noalias() = a * b.middleCols(begin, end - begin);
    });
  }
  return result;
}

Matrix inner(const MatrixView& a, const MatrixView& b) { return inner(a, b, false); }

Matrix gram(const MatrixView& a) { return inner(a, a, true).selfadjointView<Eigen::Lower>(); }

std::optional<Matrix> cholesky(const MatrixView& a) {
  Matrix lower = a;
  const Eigen::LLT<Eigen::Ref<Matrix>> in_place(lower);
  if (in_place.info() != Eigen::Success || !lower.diagonal().allFinite()) return std::nullopt;
  lower.triangularView<Eigen::StrictlyUpper>().setZero();
  return lower;
}

Matrix solve_lower(const MatrixView& lower, Matrix b) {
  if (b.size() == 0) return b;
  for_chunks(b.cols(), slices_per_task(lower.size()), [&](Index begin, Index end) {
    lower.triangularView<Eigen::Lower>().solveInPlace(b.middleCols(begin, end - begin));
  });
  return b;
}

Matrix solve_cholesky(const MatrixView& lower, Matrix b) {
  if (b.size() == 0) return b;
  b = solve_lower(lower, std::move(b));
  lower.transpose().triangularView<Eigen::Upper>().solveInPlace(b);
  return b;
}

Spectrum spectrum(const MatrixView& a) {
  if (a.size() == 0) return {};
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(a);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

Vector eigenvalues(const MatrixView& a) {
  if (a.size() == 0) return {};
  return Eigen::SelfAdjointEigenSolver<Matrix>(a, Eigen::EigenvaluesOnly).eigenvalues();
}

Matrix least_squares(const MatrixView& a, const MatrixView& b, double threshold) {
  Matrix x = Matrix::Zero(a.cols(), b.cols());
  if (a.size() == 0) return x;
  Eigen::ColPivHouseholderQR<Matrix> qr(a);
  const Index rank = qr.setThreshold(threshold).rank();  // Eigen's own solve ignores it.
  Matrix y = b;
  y.applyOnTheLeft(qr.householderQ().setLength(rank).adjoint());
  x.topRows(rank) = y.topRows(rank);
  qr.matrixQR()
      .topLeftCorner(rank, rank)
      .triangularView<Eigen::Upper>()
      .solveInPlace(x.topRows(rank));
  return qr.colsPermutation() * x;
}

}  // namespace ritzkit
