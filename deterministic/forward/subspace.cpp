#include <ritzkit/deterministic/forward/subspace.hpp>

#include <algorithm>
#include <cmath>
#include <random>

namespace ritzkit::forward {
namespace {

using Columns = std::vector<std::vector<Lanes>>;

/// Of a mode's residual, before one more step. The relative error of λ is below its square.
constexpr double mode_tolerance = 1e-7;

/// Enough if the error falls by a third each time.
constexpr int most_subspace_steps = 40;

/// What is left of a vector's energy below this share, beside the earlier ones, is round-off.
constexpr double dependent_share = 1e-24;

/// An entry of the projected matrix below this share of its two diagonal ones is round-off.
constexpr double diagonal_enough = 1e-15;

/// Jacobi's method converges quadratically, in some five to ten.
constexpr int most_jacobi_sweeps = 30;

/// (a, b) ← (c a − s b, s a + c b)
void rotate_pair(Lanes& a, Lanes& b, const Lanes& c, const Lanes& s) {
  const Lanes first = c * a - s * b;
  b = s * a + c * b;
  a = first;
}

/// Makes entry (i, j) zero where it is not yet. Returns whether it was not, in any lane.
bool jacobi_rotation(Columns& matrix, Columns& rotation, std::size_t i, std::size_t j) {
  const Lanes entry = matrix[i][j], first = matrix[i][i], second = matrix[j][j];
  const Mask matters = entry * entry > diagonal_enough * diagonal_enough * absolute(first * second);
  if (!any(matters)) return false;
  const Lanes half_gap = 0.5 * (second - first);
  const Lanes radius = square_root(half_gap * half_gap + entry * entry);
  const Lanes tangent =
      where(matters, entry / (half_gap + where(half_gap < 0, -radius, radius)), 0);
  const Lanes c = 1 / square_root(1 + tangent * tangent), s = tangent * c;
  for (std::size_t k = 0; k < matrix.size(); ++k) {
    rotate_pair(rotation[i][k], rotation[j][k], c, s);
    if (k == i || k == j) continue;
    rotate_pair(matrix[i][k], matrix[j][k], c, s);
    matrix[k][i] = matrix[i][k];
    matrix[k][j] = matrix[j][k];
  }
  matrix[i][i] = first - tangent * entry;
  matrix[j][j] = second + tangent * entry;
  matrix[i][j] = matrix[j][i] = where(matters, 0, entry);
  return true;
}

void swap_where(const Mask& mask, Lanes& a, Lanes& b) {
  const Lanes first = where(mask, b, a);
  b = where(mask, a, b);
  a = first;
}

/// The eigenvalues of a small symmetric matrix, descending, and its eigenvectors. It is used up.
void diagonalise(Columns& matrix, std::vector<Lanes>& values, Columns& vectors) {
  const std::size_t n = matrix.size();
  for (std::size_t j = 0; j < n; ++j) {
    vectors[j].assign(n, Lanes{});
    vectors[j][j] = 1;
  }
  bool has_turned = true;
  for (int sweep = 0; has_turned && sweep < most_jacobi_sweeps; ++sweep) {
    has_turned = false;
    for (std::size_t gap = 1; gap < n; ++gap) {
      for (std::size_t i = 0; i + gap < n; ++i)
        has_turned |= jacobi_rotation(matrix, vectors, i, i + gap);
    }
  }
  for (std::size_t j = 0; j < n; ++j) {
    values[j] = matrix[j][j];
    for (std::size_t i = j; i > 0; --i) {
      const Mask rises = values[i] > values[i - 1];
      if (!any(rises)) break;
      swap_where(rises, values[i], values[i - 1]);
      for (std::size_t k = 0; k < n; ++k) swap_where(rises, vectors[i][k], vectors[i - 1][k]);
    }
  }
}

/// The first `count` columns of `block` · `rotation`.
void combine_columns(const Columns& block, const Columns& rotation, int count, Columns& result) {
  for (std::size_t i = 0; i < block[0].size(); ++i) {
    for (int j = 0; j < count; ++j) {
      Lanes sum{};
      for (std::size_t k = 0; k < block.size(); ++k) sum += block[k][i] * rotation[j][k];
      result[j][i] = sum;
    }
  }
}

}  // namespace

SubspaceIteration::SubspaceIteration(const Elimination& plan, int count)
    : plan_(&plan),
      count_(count),
      width_(std::min(plan.sparsity.size(), std::max(2 * count + 1, count + 4))),
      factors_(plan) {}

bool SubspaceIteration::is_suitable() const {
  constexpr int widest_block = 32;       // Jacobi's method grows with its cube.
  constexpr int most_numbers = 100'000;  // In each of the six blocks, at 64 bytes.
  return count_ <= width_ && width_ <= widest_block &&
         width_ * plan_->sparsity.size() <= most_numbers;
}

Mask SubspaceIteration::run(std::span<const Lanes> stiffness, std::span<const Lanes> mass,
                            const Mask& wanted, bool is_shared, std::span<LowestModes> found) {
  const Sparsity& sparsity = plan_->sparsity;
  if (x_.empty()) {
    x_ = ax_ = mx_ = z_ = az_ = mz_ = Block(width_, std::vector<Lanes>(sparsity.size()));
    projected_ = rotation_ = Block(width_, std::vector<Lanes>(width_));
    mu_.resize(width_);
  }
  shift_ = least_shift(sparsity, stiffness, mass);
  shifted_.resize(mass.size());
  for (std::size_t k = 0; k < mass.size(); ++k) shifted_[k] = stiffness[k] + shift_ * mass[k];
  Mask active = wanted & factors_.factorise(shifted_, is_shared ? std::optional(0) : std::nullopt);

  std::minstd_rand generator;  // The same start at every θ.
  for (int j = 0; j < width_; ++j) {
    for (Lanes& each : x_[j])
      each = static_cast<double>(generator()) / std::minstd_rand::max() - 0.5;
    symmetric_product<Lanes>(sparsity, mass, x_[j], mx_[j]);
  }
  Mask done{};
  for (int step = 0; any(active) && step < most_subspace_steps; ++step) {
    for (int j = 0; j < width_; ++j) {
      z_[j] = az_[j] = mx_[j];
      factors_.solve(z_[j], Factors::Inverse::plain, room_);
    }
    const Mask converged = step == 0 ? Mask{} : active & has_converged();
    orthonormalise();
    take_ritz_vectors(mass);
    for (int lane = 0; lane < (is_shared ? 1 : lane_count); ++lane) {
      if (converged[lane]) hand_over(lane, found[lane]);
    }
    done |= converged;
    active &= ~converged;
  }
  return done;
}

// The residual M x − μ A x, in the norm of A⁻¹.
Mask SubspaceIteration::has_converged() const {
  Mask converged = mu_[count_ - 1] > 0;
  for (int j = 0; j < count_; ++j) {
    Lanes squared{};
    for (std::size_t i = 0; i < x_[j].size(); ++i)
      squared += (z_[j][i] - mu_[j] * x_[j][i]) * (mx_[j][i] - mu_[j] * ax_[j][i]);
    converged &= absolute(squared) <= mode_tolerance * mode_tolerance * mu_[j] * mu_[j];
  }
  return converged;
}

// By Gram and Schmidt, in the inner product of A. A vector with nothing new becomes 0.
void SubspaceIteration::orthonormalise() {
  for (int j = 0; j < width_; ++j) {
    const Lanes before = dot(z_[j], az_[j]);
    for (int k = 0; k < j; ++k) {
      const Lanes share = dot(z_[k], az_[j]);
      for (std::size_t i = 0; i < z_[j].size(); ++i) {
        z_[j][i] -= share * z_[k][i];
        az_[j][i] -= share * az_[k][i];
      }
    }
    const Lanes left = dot(z_[j], az_[j]);
    const Lanes factor = where(left > dependent_share * before, 1 / square_root(left), 0);
    for (auto* column : {&z_[j], &az_[j]}) {
      for (Lanes& each : *column) each *= factor;
    }
  }
}

void SubspaceIteration::take_ritz_vectors(std::span<const Lanes> mass) {
  for (int j = 0; j < width_; ++j) {
    symmetric_product<Lanes>(plan_->sparsity, mass, z_[j], mz_[j]);
    for (int k = 0; k <= j; ++k) projected_[j][k] = projected_[k][j] = dot(z_[k], mz_[j]);
  }
  diagonalise(projected_, mu_, rotation_);
  combine_columns(z_, rotation_, std::min(width_, count_ + spare_modes), x_);
  combine_columns(az_, rotation_, count_, ax_);
  combine_columns(mz_, rotation_, width_, mx_);
}

void SubspaceIteration::hand_over(int lane, LowestModes& found) const {
  constexpr double as_converged =
      0.99;  // A spare mode with nearly the last one's μ is as accurate.
  int kept = count_;
  while (kept < std::min(width_, count_ + spare_modes) &&
         mu_[kept][lane] > as_converged * mu_[count_ - 1][lane])
    ++kept;
  found.values.resize(kept);
  found.vectors.resize(plan_->sparsity.size(), kept);
  for (int j = 0; j < kept; ++j) {
    const double mu = mu_[j][lane], factor = 1 / std::sqrt(mu);
    found.values[j] = 1 / mu - shift_[lane];
    for (Index i = 0; i < found.vectors.rows(); ++i) found.vectors(i, j) = factor * x_[j][i][lane];
  }
}

}  // namespace ritzkit::forward
