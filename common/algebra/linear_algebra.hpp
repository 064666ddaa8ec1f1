#pragma once

#include <Eigen/Core>

#include <optional>

/// Eigen's heavy dense kernels, compiled once. The large ones run on all threads, and their
/// results do not depend on how many there are.
namespace ritzkit {

using Index = Eigen::Index;
using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;
using Array = Eigen::ArrayXd;
/// One row per point and one column per coordinate or function, so each column is contiguous.
using Points = Eigen::ArrayXXd;
using MatrixView = Eigen::Ref<const Matrix>;

[[nodiscard]] Matrix product(const MatrixView& a, const MatrixView& b);  ///< A B
[[nodiscard]] Matrix inner(const MatrixView& a, const MatrixView& b);    ///< Aᵀ B
[[nodiscard]] Matrix gram(const MatrixView& a);                          ///< Aᵀ A, at half the cost

/// The lower triangular L with A = L Lᵀ, or nothing if A is not positive definite.
[[nodiscard]] std::optional<Matrix> cholesky(const MatrixView& a);
[[nodiscard]] Matrix solve_lower(const MatrixView& lower, Matrix b);     ///< L⁻¹ B
[[nodiscard]] Matrix solve_cholesky(const MatrixView& lower, Matrix b);  ///< (L Lᵀ)⁻¹ B

/// A = V diag(λ) Vᵀ for a symmetric A, with λ ascending.
struct Spectrum {
  Vector values;
  Matrix vectors;
};
[[nodiscard]] Spectrum spectrum(const MatrixView& a);
[[nodiscard]] Vector eigenvalues(const MatrixView& a);

/// An X that minimises |A X − B|, by QR with column pivoting. Columns whose pivot is below
/// `threshold` times the largest count as dependent and get a zero coefficient.
[[nodiscard]] Matrix least_squares(const MatrixView& a, const MatrixView& b,
                                   double threshold = 1e-14);

}  // namespace ritzkit
