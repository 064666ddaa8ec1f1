#include <ritzkit/common/algebra/linear_algebra.hpp>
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
Matrix inner_by_rows(const MatrixView& a, const MatrixView& b, bool symmetric) {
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
  if (a.size() * b.cols() <= 2048) return a.lazyProduct(b);  // Too small to be worth packing.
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

Matrix inner(const MatrixView& a, const MatrixView& b) { return inner_by_rows(a, b, false); }

Matrix gram(const MatrixView& a) {
  return inner_by_rows(a, a, true).selfadjointView<Eigen::Lower>();
}

/// By panels of columns: each is factorised, and then taken off all that lies to its right.
std::optional<Matrix> cholesky(const MatrixView& a) {
  constexpr Index width = 192;
  Matrix lower = a.triangularView<Eigen::Lower>();
  for (Index first = 0; first < a.rows(); first += width) {
    const Index n = std::min(width, a.rows() - first), next = first + n, rest = a.rows() - next;
    Eigen::Ref<Matrix> corner = lower.block(first, first, n, n);
    if (Eigen::LLT<Eigen::Ref<Matrix>>(corner).info() != Eigen::Success) return std::nullopt;
    corner.triangularView<Eigen::StrictlyUpper>().setZero();
    if (rest == 0) break;
    const Matrix panel = solve_lower(corner, lower.block(next, first, rest, n).transpose()),
                 minus = -panel.transpose();
    lower.block(next, first, rest, n) = -minus;
    for_chunks(rest, width, [&](Index begin, Index end) {
      lower.block(next + begin, next + begin, rest - begin, end - begin).noalias() +=
          minus.bottomRows(rest - begin) * panel.middleCols(begin, end - begin);
    });
  }
  if (!lower.diagonal().allFinite()) return std::nullopt;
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
  if (b.cols() == 1) {  // Eigen's kernel for one vector does not copy the matrix.
    lower.triangularView<Eigen::Lower>().solveInPlace(b.col(0));
    lower.transpose().triangularView<Eigen::Upper>().solveInPlace(b.col(0));
    return b;
  }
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
