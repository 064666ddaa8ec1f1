#include <ritzkit/common/algebra/krylov.hpp>
#include <ritzkit/common/algebra/lobpcg.hpp>
#include <ritzkit/common/variational/eigenpairs.hpp>
#include <ritzkit/deterministic/forward/spectral.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace ritzkit::forward {
namespace {

/// A smaller problem is solved as a dense one, and so is one whose factors are dense anyway.
constexpr int least_sparse_order = 50;

/// Eigenvalues that differ by less than this share are copies of one. The modes are known no
/// better.
constexpr double copy_share = 1e-8;

}  // namespace

Lanes least_shift(const Sparsity& sparsity, std::span<const Lanes> stiffness,
                  std::span<const Lanes> mass) {
  constexpr double share = 1e-10;
  Lanes least = HUGE_VAL;
  for (int i = 0; i < sparsity.size(); ++i) {
    const Lanes ratio = absolute(stiffness[sparsity.diagonal(i)]) / mass[sparsity.diagonal(i)];
    least = where((ratio > 0) & (ratio < least), ratio, least);
  }
  return share * where(is_finite(least), least, 1);
}

Vector LowestModes::times(const Vector& matrix, const Vector& x) const {
  Vector image(x.size());
  const auto n = static_cast<std::size_t>(x.size());
  symmetric_product<double>(plan_->sparsity, std::span(matrix.data(), matrix.size()), {x.data(), n},
                            {image.data(), n});
  return image;
}

Matrix LowestModes::dense(const Vector& matrix) const {
  const int n = plan_->sparsity.size();
  Matrix full = Matrix::Zero(n, n);
  for (int i = 0, place = 0; i < n; ++i) {
    for (const int j : plan_->sparsity.row(i)) full(i, j) = full(j, i) = matrix[place++];
  }
  return full;
}

void LowestModes::refer_to(std::span<const Lanes> stiffness, std::span<const Lanes> mass,
                           int lane) {
  all_stiffness_ = stiffness;
  all_mass_ = mass;
  lane_ = lane;
  shift_.reset();
}

void LowestModes::copy_matrices() {
  stiffness_.resize(std::ssize(all_stiffness_));
  mass_.resize(std::ssize(all_mass_));
  for (Index k = 0; k < mass_.size(); ++k) {
    stiffness_[k] = all_stiffness_[k][lane_];
    mass_[k] = all_mass_[k][lane_];
  }
}

bool LowestModes::find(int count) {
  copy_matrices();
  if (!stiffness_.allFinite() || !mass_.allFinite()) return false;

  const auto n = static_cast<std::size_t>(plan_->sparsity.size());
  const bool has_sparse_factors = plan_->numbers < n * n / 4;  // Half of a full triangle.
  if (n >= least_sparse_order && has_sparse_factors) return find_by_iteration(count);
  try {
    Eigenpairs pairs = lowest_eigenpairs(dense(stiffness_), dense(mass_), count + spare_modes);
    values = std::move(pairs.values);
    vectors = std::move(pairs.vectors);
  } catch (const SolveError&) {
    return false;  // At this θ the quotient has no least value.
  }
  return values.size() >= count;
}

bool LowestModes::find_by_iteration(int count) {
  if (!shift()) return false;
  const Vector shifted = stiffness_ + *shift_ * mass_;
  const Pencil pencil{.size = plan_->sparsity.size(),
                      .stiffness = [&](Vector& from, Vector& to) { to += times(shifted, from); },
                      .mass = [&](Vector& from, Vector& to) { to += times(mass_, from); },
                      .precondition = [&](Vector& from, Vector& to) { to += solve_shifted(from); }};
  LobpcgOptions options{.wanted = count + spare_modes};
  options.tolerance = std::max(options.tolerance, round_off(shifted));
  const EigenBlock block = lobpcg(pencil, options);
  if (block.outcome != EigenBlock::Outcome::converged || block.values.size() < count) return false;
  const Index kept = std::min<Index>(count + spare_modes, block.values.size());
  values = block.values.head(kept).array() - *shift_;
  vectors = block.vectors.leftCols(kept);
  return true;
}

// The energy of a smooth function is what is left of far larger terms: for a beam of n elements, a
// share of 1/n⁴. Two steps of inverse iteration give such a function.
double LowestModes::round_off(const Vector& shifted) {
  Vector diagonal(plan_->sparsity.size());
  for (int i = 0; i < diagonal.size(); ++i) diagonal[i] = shifted[plan_->sparsity.diagonal(i)];
  const Vector load = diagonal.cwiseProduct(solve_shifted(diagonal.cwiseSqrt()));
  const Vector smooth = solve_shifted(load);
  return std::numeric_limits<double>::epsilon() * diagonal.dot(smooth.cwiseAbs2()) /
         smooth.dot(load);
}

bool LowestModes::shift() {
  constexpr int decades = 20;  // After them K is no longer seen beside σM.
  copy_matrices();
  const auto is_positive = [&](double sigma) {
    numbers_.resize(mass_.size());
    for (Index k = 0; k < mass_.size(); ++k) numbers_[k] = stiffness_[k] + sigma * mass_[k];
    return any(shifted_.factorise(numbers_, 0));
  };
  double sigma = least_shift(plan_->sparsity, all_stiffness_, all_mass_)[lane_];
  for (int decade = 0; decade < decades; ++decade, sigma *= 10) {
    if (!is_positive(sigma)) continue;
    shift_ = sigma;
    return true;
  }
  return false;
}

Vector LowestModes::solve_shifted(const Vector& x) {
  numbers_.resize(x.size());
  std::ranges::copy(x, numbers_.begin());
  shifted_.solve(numbers_, Factors::Inverse::plain, room_);
  Vector solution(x.size());
  std::ranges::transform(numbers_, solution.begin(), [](const Lanes& each) { return each[0]; });
  return solution;
}

// The known modes give their shares directly. Among the others K − λM is positive, and conjugate
// gradients find the rest.
Vector LowestModes::solve_beside(int mode, const Vector& r) {
  constexpr double tolerance = 1e-11;  // Of the residual; below the error of the modes.
  constexpr int most_iterations = 1000;
  const Index n = r.size();
  if (r.isZero(0)) return r;
  const double lambda = values[mode];
  const Array gaps = values.array() - lambda;
  const Array shares = inner(vectors, r).array();
  const double noise_of_zero = copy_share * gaps.abs().maxCoeff();  // The size of a free mode's λ.
  const double apart = copy_share * std::max(std::abs(lambda), noise_of_zero);
  const Vector known = product(vectors, (gaps.abs() > apart).select(shares / gaps, 0).matrix());
  if (vectors.cols() == n) return known;
  if (!r.allFinite() || (!shift_ && !shift())) return Vector::Constant(n, NAN);

  Matrix heavy(n, vectors.cols());  // M X
  for (Index j = 0; j < heavy.cols(); ++j) heavy.col(j) = times(mass_, vectors.col(j));
  const auto load_beside = [&](const Vector& load) -> Vector {
    return load - product(heavy, inner(vectors, load));
  };
  const Vector matrix = stiffness_ - lambda * mass_;
  const Krylov rest = conjugate_gradients(
      {.times = [&](Vector& from, Vector& to) { to += load_beside(times(matrix, from)); },
       .precondition =
           [&](Vector& from, Vector& to) {
             const Vector x = solve_shifted(load_beside(from));
             to += x - product(vectors, inner(heavy, x));
           }},
      load_beside(r), tolerance, most_iterations);
  if (rest.iterations >= most_iterations) return Vector::Constant(n, NAN);
  return known + rest.solution;
}

}  // namespace ritzkit::forward
