#include <ritzkit/common/core/error.hpp>
#include <ritzkit/common/variational/eigenpairs.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <vector>

// With K + σM = L Lᵀ, the eigenvalues of L⁻¹ M L⁻ᵀ are μ = 1/(λ + σ). The lowest λ are the largest
// μ, and those keep their digits however large the highest λ is. Where M is singular, μ is 0.
//
// A combination of functions that cancels to round-off has noise for both energy and mass, and
// their ratio could pass for a low eigenvalue. So the diagonal of K + σM is raised by its
// round-off, and that of M lowered, which leaves such a combination without mass.

namespace ritzkit {
namespace {

using BlockMap = std::function<Matrix(const Matrix&)>;

/// Of an entry of K or M, beside the diagonal; in a sum of n of them the errors add up as a root.
constexpr double entry_rounding = 2e-15;

/// Rigid motions, whose λ is 0: a plate has three.
constexpr Index most_rigid_modes = 3;

/// About the size of the wanted eigenvalues, from the quotients of the single functions.
double eigenvalue_scale(const MatrixView& stiffness, const MatrixView& mass, Index count) {
  std::vector<double> quotients;
  for (Index i = 0; i < mass.rows(); ++i) {
    if (mass(i, i) > 0 && stiffness(i, i) != 0)
      quotients.push_back(std::abs(stiffness(i, i)) / mass(i, i));
  }
  if (quotients.empty()) return 1;
  std::ranges::sort(quotients);
  return quotients[std::min(count + most_rigid_modes, std::ssize(quotients) - 1)];
}

/// L, for the least σ that is safely past −λ₁. `margin` is the round-off of a diagonal entry.
std::optional<Matrix> shifted_factor(const MatrixView& stiffness, const MatrixView& mass,
                                     double scale, double margin) {
  // Shares of the scale. The first keeps μ of a rigid motion within sight of the others, and past
  // the last the margin alone could make the matrix positive.
  constexpr double least_shift = 1e-6, largest_shift = 1e8, growth = 10;
  const auto factor = [&](double shift) {
    Matrix sum = stiffness + shift * mass;
    const Array size = stiffness.diagonal().array().abs() + shift * mass.diagonal().array().abs();
    sum.diagonal().array() += (size > 0).select(margin * size, 1);  // 1 for a function in neither.
    return cholesky(sum);
  };
  double shift = least_shift * scale;
  if (auto found = factor(shift)) return found;
  if (auto found = factor(0)) return found;  // M is indefinite.
  while ((shift *= growth) < largest_shift * scale) {
    auto found = factor(shift);
    if (!found) continue;
    auto safer = factor(2 * shift);
    return safer ? safer : found;
  }
  return std::nullopt;
}

/// Orthonormal columns, which grow by a block at a time.
class KrylovBasis {
 public:
  explicit KrylovBasis(Index size) : columns_(size, 0) {}

  [[nodiscard]] const Matrix& columns() const { return columns_; }

  /// What is left of a block beside the columns.
  [[nodiscard]] Matrix remainder(const Matrix& block) const {
    if (columns_.cols() == 0) return block;
    return block - product(columns_, inner(columns_, block));
  }

  /// Adds a column for each of the block's, and returns them. A random vector stands in for one
  /// that has nothing new.
  Matrix extend(Matrix block) {
    constexpr double nothing_new = 1e-14;   // Of its length: what is left is round-off.
    for (int pass = 0; pass < 3; ++pass) {  // Each mends the cancellation in the one before.
      const Vector lengths = block.colwise().norm();
      block = remainder(block);
      for (Index j = 0; j < block.cols(); ++j) {
        block.col(j) -= block.leftCols(j) * (block.leftCols(j).transpose() * block.col(j));
        if (!(block.col(j).norm() > nothing_new * lengths[j])) block.col(j) = random(block.rows());
        block.col(j).normalize();
      }
    }
    columns_.conservativeResize(Eigen::NoChange, columns_.cols() + block.cols());
    columns_.rightCols(block.cols()) = block;
    return block;
  }

 private:
  Vector random(Index size) {
    Vector numbers(size);
    for (double& each : numbers)
      each = static_cast<double>(generator_()) / std::minstd_rand::max() - 0.5;
    return numbers;
  }

  Matrix columns_;
  std::minstd_rand generator_;
};

/// The `count` largest eigenpairs of a symmetric map, ascending, by Lanczos's method on a block of
/// more vectors than that. One vector alone would find one copy of a multiple eigenvalue.
Spectrum largest_pairs(const BlockMap& map, Index n, Index count, const std::stop_token& stop) {
  // Of a residual: beside its own eigenvalue, and the round-off beside the largest.
  constexpr double tolerance = 1e-12, rounding = 1e-15;
  constexpr Index usual_blocks = 12;  // A smaller matrix is diagonalised whole.
  const Index width = count + 2;
  KrylovBasis basis(n);
  Matrix projected;
  Matrix block = Matrix::Zero(n, width);
  for (Index size = width; size <= n / 2 && n > usual_blocks * width; size += width) {
    if (stop.stop_requested()) throw Cancelled();
    block = map(basis.extend(std::move(block)));
    projected.conservativeResizeLike(Matrix::Zero(size, size));
    projected.bottomRows(width) = inner(block, basis.columns());  // Only the lower half counts.

    const Spectrum found = spectrum(projected);
    const Array values = found.values.tail(count);
    const Matrix last_rows = found.vectors.bottomRightCorner(width, count);
    const Array residuals =
        product(basis.remainder(basis.remainder(block)), last_rows).colwise().norm();
    if ((residuals <= tolerance * values.abs() + rounding * values.abs().maxCoeff()).all())
      return {values, product(basis.columns(), found.vectors.rightCols(count))};
  }
  const Spectrum all = spectrum(map(Matrix::Identity(n, n)));
  return {all.values.tail(count), all.vectors.rightCols(count)};
}

/// Rayleigh's quotients of the columns, in order. Their errors are the squares of the columns'.
Eigenpairs with_quotients(const MatrixView& stiffness, const MatrixView& mass, Matrix vectors) {
  const auto form = [&](const MatrixView& matrix) -> Array {
    return vectors.cwiseProduct(product(matrix, vectors)).colwise().sum();
  };
  const auto uncancelled = [&](const MatrixView& matrix) -> Array {
    return inner(vectors.cwiseAbs2(), matrix.diagonal().cwiseAbs());
  };
  vectors *= form(mass).rsqrt().matrix().eval().asDiagonal();
  const Array values = form(stiffness);
  const Array round_off =
      entry_rounding * (uncancelled(stiffness) + values.abs() * uncancelled(mass));
  std::vector<Index> order(values.size());
  for (Index i = 0; i < values.size(); ++i) order[i] = i;
  std::ranges::stable_sort(order, {}, [&](Index i) { return values[i]; });
  return {values(order), vectors(Eigen::all, order), round_off(order)};
}

/// The vectors of a multiple eigenvalue come in any combination. This picks those that are also
/// orthogonal in a diagonal form with unequal weights. Where the functions are even or odd, so are
/// they then, and a nodal line runs along an axis.
void align_multiple(const MatrixView& mass, Eigenpairs& pairs) {
  // Of a value, and of the largest for rigid motions. Mixing two changes them by no more.
  constexpr double equal = 1e-12, equal_to_zero = 1e-15;
  const Index n = mass.rows(), count = pairs.values.size();
  const Vector weights = Array::LinSpaced(n, 1, n).log1p() * mass.diagonal().array().abs();
  const Array apart =
      equal * pairs.values.array().abs() + equal_to_zero * pairs.values.cwiseAbs().maxCoeff();
  for (Index first = 0, end = 1; first < count; first = end++) {
    while (end < count && pairs.values[end] - pairs.values[first] <= apart[first]) ++end;
    if (end == first + 1) continue;
    const Matrix same = pairs.vectors.middleCols(first, end - first);
    const Matrix weighted = weights.asDiagonal() * same;
    pairs.vectors.middleCols(first, end - first) =
        product(same, spectrum(inner(same, weighted)).vectors);
  }
}

}  // namespace

Eigenpairs lowest_eigenpairs(const MatrixView& stiffness, const MatrixView& mass, Index count,
                             const std::stop_token& stop) {
  constexpr double massless = 1e-13;  // Of the largest μ; a smaller one is its round-off.
  const Index n = mass.rows();
  count = std::min(count, n);
  if (!stiffness.allFinite() || !mass.allFinite()) {
    throw SolveError(
        "the basis functions or their derivatives overflow or are not numbers. Use fewer of them, "
        "or the Legendre basis.");
  }
  if (count == 0 || mass.isZero(0)) return {.vectors = Matrix(n, 0)};

  const double scale = eigenvalue_scale(stiffness, mass, count);
  for (const double widening : {1, 30, 1000}) {  // Some matrices are assembled less accurately.
    const double margin = widening * entry_rounding * std::sqrt(static_cast<double>(n));
    const std::optional<Matrix> lower = shifted_factor(stiffness, mass, scale, margin);
    if (!lower) continue;
    const auto unwhitened = [&](const Matrix& block) -> Matrix {  // L⁻ᵀ
      return lower->transpose().triangularView<Eigen::Upper>().solve(block);
    };
    const Vector mass_margin = margin * mass.diagonal().cwiseAbs();
    const auto map = [&](const Matrix& block) {
      const Matrix coefficients = unwhitened(block);
      return solve_lower(*lower,
                         product(mass, coefficients) - mass_margin.asDiagonal() * coefficients);
    };
    const Spectrum found = largest_pairs(map, n, count, stop);
    const Index kept =
        (found.values.array() > massless * found.values.cwiseAbs().maxCoeff()).count();
    if (kept == 0) return {.vectors = Matrix(n, 0)};
    const Matrix vectors = unwhitened(found.vectors.rightCols(kept).rowwise().reverse());
    Eigenpairs pairs = with_quotients(stiffness, mass, vectors);
    align_multiple(mass, pairs);
    return pairs;
  }
  throw SolveError(
      "the quotient has no least value: its numerator is negative where its denominator vanishes. "
      "Check the signs, and whether a load is more than the system can bear.");
}

}  // namespace ritzkit
