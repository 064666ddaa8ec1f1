#include <ritzkit/common/algebra/lobpcg.hpp>
#include <ritzkit/common/machine.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <random>

namespace ritzkit {
namespace {

/// A combination of unit vectors whose energy is below the first is round-off, and is left out. One
/// below the second shows that K is not positive.
constexpr double dependent_energy = 1e-10, negative_energy = -1e-5;

/// A μ, or a residual, below this share of the largest μ is round-off: that λ is infinite.
constexpr double negligible_share = 1e-13;

/// A guard is good enough if no more than this share of it can be a mode among the wanted ones.
constexpr double guard_share = 0.1;

/// When the eigenvalues have not fallen for so many steps, the residuals are round-off in K. They
/// are then forgiven up to this multiple of the tolerance, which by default leaves ten digits.
constexpr int stalled_steps = 5;
constexpr double forgiven_factor = 100;

/// The projections of K and M are carried from step to step, and their round-off grows by the
/// second factor at least. They are computed afresh when it has grown by the first.
constexpr double most_growth = 1e4, least_growth = 1.5;

/// So many vectors are multiplied before their inner products are taken, and so many rows are
/// combined at once. Both are enough for the dense kernel to reach its speed.
constexpr Index panel_columns = 24, panel_rows = 512;

/// Pieces of a vector of this length are worth a thread.
constexpr Index piece_rows = 1 << 13;

/// Calls `work(rows)` on the pieces of a vector, on all threads.
void for_row_pieces(Index size, const auto& work) {
  for_chunks(size, piece_rows,
             [&](Index begin, Index end) { work(Eigen::seqN(begin, end - begin)); });
}

/// Sets all of `to` to the first entries of `from`.
void copy_rows(const Eigen::Ref<const Vector>& from, Eigen::Ref<Vector> to) {
  for_row_pieces(to.size(), [&](const auto& rows) { to(rows) = from(rows); });
}

/// Coefficients B of combinations of the `candidates` with BᵀGB = I, for the Gram matrix G of unit
/// vectors. Nothing if G is not positive.
std::optional<Matrix> orthonormalised(const Matrix& candidates, const Matrix& gram) {
  const auto [energies, directions] = spectrum(inner(candidates, product(gram, candidates)));
  if (!(energies.array() > negative_energy).all()) return std::nullopt;
  const Index rank = (energies.array() > dependent_energy).count();
  const Vector scales = energies.tail(rank).cwiseSqrt().cwiseInverse();
  return product(candidates, directions.rightCols(rank) * scales.asDiagonal());
}

class Lobpcg {
 public:
  Lobpcg(const Pencil& pencil, const LobpcgOptions& options, const Matrix& start)
      : pencil_(pencil),
        options_(options),
        block_(options.wanted + options.guards),
        basis_(pencil.size, 3 * block_) {
    const Index given = std::min(block_, start.cols());
    for (Index j = 0; j < given; ++j) copy_rows(start.col(j), basis_.col(j));
    std::mt19937 random(options.seed);
    for (Index j = given; j < block_; ++j) {
      Vector load(pencil.size);
      for (double& entry : load) entry = std::generate_canonical<double, 30>(random) - 0.5;
      pencil.constrain(load);
      basis_.col(j) = image(pencil.precondition, load);
    }
    x_ = columns_ = block_;
  }

  EigenBlock run() {
    EigenBlock found;
    for (;; ++found.iterations) {
      project();
      if (!rayleigh_ritz()) {
        found.outcome = EigenBlock::Outcome::indefinite;
        return found;
      }
      record(found.history);
      // A vector that has converged rests, until all have. Then all are checked again.
      const bool all_checked = std::ssize(active_) == x_;
      add_residuals();
      if (active_.empty() && !all_checked) {
        activate_all();
        add_residuals();
      }
      if (active_.empty()) found.outcome = EigenBlock::Outcome::converged;
      if (active_.empty() || found.iterations == options_.most_iterations) break;
    }
    collect(found);
    return found;
  }

 private:
  /// The map's image of a vector. It is valid until the next.
  const Vector& image(const Pencil::Map& map, const Eigen::Ref<const Vector>& vector) {
    from_.resize(pencil_.size);
    to_.resize(pencil_.size);
    for_row_pieces(pencil_.size, [&](const auto& rows) {
      from_(rows) = vector(rows);
      to_(rows).setZero();
    });
    map(from_, to_);
    return to_;
  }

  [[nodiscard]] Index owned() const { return pencil_.size - pencil_.copies; }

  [[nodiscard]] double dot(const Eigen::Ref<const Vector>& a, const Vector& b) const {
    Vector own(1);
    own(0) = sum_chunks<double>(owned(), piece_rows, [&](Index begin, Index end) {
      return a.segment(begin, end - begin).dot(b.segment(begin, end - begin));
    });
    pencil_.sum(own);
    return own(0);
  }

  void activate_all() {
    active_.resize(x_);
    std::iota(active_.begin(), active_.end(), 0);
  }

  /// Extends SᵀKS and SᵀMS to the new columns of S.
  void project() {
    if (growth_ > most_growth) {
      stiffness_.resize(0, 0);
      growth_ = 1;
    }
    const Index known = stiffness_.cols();
    stiffness_.conservativeResize(columns_, columns_);
    mass_.conservativeResize(columns_, columns_);
    images_.resize(owned(), 2 * std::min(block_, panel_columns));
    for (Index first = known; first < columns_; first += images_.cols() / 2) {
      const Index count = std::min(images_.cols() / 2, columns_ - first), end = first + count;
      for (Index j = 0; j < count; ++j) {
        copy_rows(image(pencil_.stiffness, basis_.col(first + j)), images_.col(j));
        copy_rows(image(pencil_.mass, basis_.col(first + j)), images_.col(count + j));
      }
      Vector sums =
          inner(basis_.topLeftCorner(owned(), end), images_.leftCols(2 * count)).reshaped();
      pencil_.sum(sums);
      stiffness_.block(0, first, end, count) = sums.head(end * count).reshaped(end, count);
      mass_.block(0, first, end, count) = sums.tail(end * count).reshaped(end, count);
    }
    stiffness_ = Matrix(stiffness_.selfadjointView<Eigen::Upper>());
    mass_ = Matrix(mass_.selfadjointView<Eigen::Upper>());
  }

  /// Combinations of the columns of S that are orthonormal in K: first those that span X, and then
  /// the rest, so that leaving out a dependent one never disturbs X. Also how many span X.
  [[nodiscard]] std::optional<std::pair<Matrix, Index>> orthonormal_basis() const {
    const Array energies = stiffness_.diagonal();
    if (!(energies >= 0).all()) return std::nullopt;
    const Matrix units = (energies > 0).select(energies.rsqrt(), 0).matrix().asDiagonal();
    const std::optional<Matrix> first = orthonormalised(units.leftCols(x_), stiffness_);
    if (!first) return std::nullopt;
    Matrix rest = units.rightCols(columns_ - x_);
    rest -= product(*first, inner(*first, product(stiffness_, rest)));
    const std::optional<Matrix> second = orthonormalised(rest, stiffness_);
    if (!second) return std::nullopt;
    Matrix both(columns_, first->cols() + second->cols());
    both.leftCols(first->cols()) = *first;
    both.rightCols(second->cols()) = *second;
    return std::pair(std::move(both), first->cols());
  }

  /// Replaces S by the best X in its span, and after that the change P of each active vector. False
  /// if K is not positive there.
  [[nodiscard]] bool rayleigh_ritz() {
    const auto orthonormal = orthonormal_basis();
    if (!orthonormal) return false;
    const auto& [b, old] = *orthonormal;
    const Spectrum ritz = spectrum(-inner(b, product(mass_, b)));  // The largest μ comes first.
    const Index kept = std::min(block_, b.cols()), fresh = b.cols() - old;
    const bool resized = kept != mu_.size();
    mu_ = -ritz.values.head(kept);
    x_ = kept;
    if (resized) activate_all();

    const Index changes = fresh > 0 ? std::ssize(active_) : 0;
    Matrix c(columns_, kept + changes);
    c.leftCols(kept) = product(b, ritz.vectors.leftCols(kept));
    for (Index j = 0; j < changes; ++j) {
      c.col(kept + j) = b.rightCols(fresh) * ritz.vectors.col(active_[j]).tail(fresh).normalized();
    }
    if (b.cols() < columns_) growth_ = HUGE_VAL;
    combine(c);
    return true;
  }

  /// S ← S C
  void combine(const Matrix& c) {
    if (c.cols() > 0) {
      const Vector growths = c.cwiseAbs2().transpose() * stiffness_.diagonal();
      growth_ *= std::max(least_growth, growths.maxCoeff());
    }
    for_chunks(pencil_.size, panel_rows, [&](Index begin, Index end) {
      auto rows = basis_.middleRows(begin, end - begin);
      rows.leftCols(c.cols()) = product(rows.leftCols(columns_), c);
    });
    stiffness_ = inner(c, product(stiffness_, c));
    mass_ = inner(c, product(mass_, c));
    columns_ = c.cols();
  }

  [[nodiscard]] double negligible() const {
    return negligible_share * mu_.lpNorm<Eigen::Infinity>();
  }

  void record(std::vector<double>& history) {
    if (first_mu_.size() != x_) first_mu_ = mu_;
    const Array wanted = mu_.head(std::min<Index>(x_, options_.wanted));
    const double sum = (wanted > negligible()).select(wanted.inverse(), 0).sum();
    const bool fell = history.empty() || sum < std::ranges::min(history);
    stalls_ = fell ? 0 : stalls_ + 1;
    history.push_back(sum);
  }

  /// The residual Mx − μKx that vector j may keep. Some eigenvalue lies within it of μ, and its
  /// square over μ is about the rise in μ that is still to come.
  [[nodiscard]] double allowed_residual(Index j) const {
    const double mu = std::abs(mu_(j)), rise = std::max(0.0, mu_(j) - first_mu_(j));
    const double tolerance = options_.tolerance * (stalls_ >= stalled_steps ? forgiven_factor : 1);
    const double allowed =
        std::max({tolerance * mu, std::sqrt(options_.share_of_fall * rise * mu), negligible()});
    if (j < options_.wanted) return allowed;
    return std::max(allowed, guard_share * (mu_(options_.wanted - 1) - mu_(j)));
  }

  /// Appends W to S, for the active vectors that have not converged. The others rest.
  void add_residuals() {
    std::vector<Index> unconverged;
    for (const Index j : active_) {
      image(pencil_.mass, basis_.col(j));
      residual_.swap(to_);
      const double mass = dot(basis_.col(j), residual_);
      const Vector& k_x = image(pencil_.stiffness, basis_.col(j));
      mu_(j) = mass / dot(basis_.col(j), k_x);  // It has more digits than that of the projection.
      for_row_pieces(pencil_.size,
                     [&](const auto& rows) { residual_(rows) -= mu_(j) * k_x(rows); });
      const bool has_choice = pencil_.precondition_near && mu_(j) > negligible();
      const Pencil::Map better = has_choice ? pencil_.precondition_near(1 / mu_(j)) : nullptr;
      const Vector& w = image(better ? better : pencil_.precondition, residual_);
      if (std::sqrt(std::abs(dot(residual_, w))) <= allowed_residual(j)) continue;
      unconverged.push_back(j);
      copy_rows(w, basis_.col(columns_++));
    }
    active_ = std::move(unconverged);
  }

  void collect(EigenBlock& found) const {
    std::vector<Index> finite;
    for (Index j = 0; j < x_; ++j) {
      if (mu_(j) > negligible()) finite.push_back(j);
    }
    std::ranges::stable_sort(finite, std::greater(), [&](Index j) { return mu_(j); });
    found.values = mu_(finite).cwiseInverse();
    found.falls = (first_mu_(finite).cwiseInverse() - found.values).cwiseMax(0);
    found.vectors.resize(pencil_.size, std::ssize(finite));
    for_row_pieces(pencil_.size, [&](const auto& rows) {
      for (Index i = 0; const Index j : finite) {
        found.vectors.col(i++)(rows) = basis_.col(j)(rows) / std::sqrt(mu_(j));
      }
    });
  }

  const Pencil& pencil_;
  const LobpcgOptions& options_;
  Index block_;

  Matrix basis_;               ///< S = [X P W] in its first columns.
  Index x_ = 0, columns_ = 0;  ///< The widths of X and of S.
  Matrix stiffness_, mass_;    ///< SᵀKS and SᵀMS, as far as they are known.
  double growth_ = 1;          ///< Of the round-off in those.

  Vector mu_, first_mu_;       ///< xᵀMx / xᵀKx for the columns of X, now and at the start.
  std::vector<Index> active_;  ///< The columns of X that are still being improved.
  int stalls_ = 0;

  Vector from_, to_, residual_;  ///< Work space.
  Matrix images_;
};

}  // namespace

EigenBlock lobpcg(const Pencil& pencil, const LobpcgOptions& options, const Matrix& start) {
  return Lobpcg(pencil, options, start).run();
}

}  // namespace ritzkit
