#include <ritzkit/common/machine.hpp>
#include <ritzkit/stochastic/ising/blocks.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace ritzkit::ising {

BlockSystem::BlockSystem(std::shared_ptr<const Model> model, std::vector<std::vector<int>> blocks,
                         std::stop_token stop)
    : model_(std::move(model)), stop_(std::move(stop)) {
  if (std::ssize(blocks) == model_->spins()) {
    between_ = model_->bonds;
    entries_ = static_cast<double>(model_->spins());
    return;
  }
  blocks_ = std::move(blocks);
  SplitBonds bonds = split(*model_, blocks_);
  between_ = std::move(bonds.between);
  std::map<std::pair<int, std::vector<Bond>>, std::shared_ptr<const Transfer>> kinds;
  for (std::size_t b = 0; b < blocks_.size(); ++b) {
    const int size = static_cast<int>(blocks_[b].size());
    std::shared_ptr<const Transfer>& transfer = kinds[{size, bonds.inside[b]}];
    if (!transfer) transfer = std::make_shared<Transfer>(size, bonds.inside[b]);
    transfers_.push_back(transfer);
    entries_ += transfer->entries();
    entries_per_block_ = std::max(entries_per_block_, transfer->entries());
  }
}

Transfer::Sums BlockSystem::sum_blocks(const Array& fields, const Array& v) const {
  Transfer::Sums all{.means = Array(fields.size()), .responses = Array(fields.size())};
  constexpr double entries_per_task = 2e5;  // Enough to pay for handing it to a thread.
  const auto chunk = static_cast<Index>(std::max(1.0, entries_per_task / entries_per_block_));
  all.log_sum = sum_chunks<double>(std::ssize(blocks_), chunk, [&](Index begin, Index end) {
    double log_sum = 0;
    Transfer::Sums sums;
    Array own_fields, own_v;
    for (Index b = begin; b < end && !stop_.stop_requested(); ++b) {
      const std::vector<int>& spins = blocks_[b];
      const auto as_before = [&] {  // On a uniform lattice most blocks repeat their neighbour.
        for (Index k = 0; k < own_fields.size(); ++k) {
          if (own_fields[k] != fields[spins[k]] || own_v[k] != v[spins[k]]) return false;
        }
        return true;
      };
      if (b == begin || transfers_[b] != transfers_[b - 1] || !as_before()) {
        own_fields = fields(spins);
        own_v = v(spins);
        sums = transfers_[b]->moments(own_fields, own_v);
      }
      log_sum += sums.log_sum;
      for (Index k = 0; k < own_fields.size(); ++k) {
        all.means[spins[k]] = sums.means[k];
        all.responses[spins[k]] = sums.responses[k];
      }
    }
    return log_sum;
  });
  if (stop_.stop_requested()) throw Cancelled();
  return all;
}

BlockSystem::State BlockSystem::at(const Vector& fields) const {
  const Array a = fields.array();
  if (!blocks_.empty()) {
    Transfer::Sums sums = sum_blocks(a, Array::Zero(a.size()));
    return {sums.log_sum, std::move(sums.means),
            [this, a](const Array& v) { return sum_blocks(a, v).responses; }};
  }
  // Single spins: ψ = Σ ln 2 cosh A, m = tanh A and C = 1 − m².
  const Array ratio = (-2 * a.abs().min(100)).exp();
  const Array terms = a.abs() + (1 + ratio).log();
  return {sum_chunks<double>(
              a.size(), 1 << 14,
              [&](Index from, Index to) { return terms.segment(from, to - from).sum(); }),
          a.sign() * (1 - ratio) / (1 + ratio),
          [variances = Array(4 * ratio / (1 + ratio).square())](const Array& v) -> Array {
            return variances * v;
          }};
}

double BlockSystem::functional(const Vector& fields, const State& state) const {
  const Array& m = state.means;
  return (m * (fields.array() - model_->bias - exerted(between_, m) / 2)).sum() - state.log_sum;
}

double BlockSystem::functional(const Vector& fields) const {
  return functional(fields, at(fields));
}

Vector BlockSystem::fields_of(const Array& magnetisations) const {
  return model_->bias + exerted(between_, magnetisations);
}

/// 1 − K C is symmetric in the inner product of C, and C − C K C is the second derivative of F at a
/// stationary point. The first direction of a search is that of the classical update A ← b + K m.
SymmetricOperator BlockSystem::tangent(const State& state) const {
  return {.times = [this](const Vector& v, const Vector& c_v) -> Vector {
            if (stop_.stop_requested()) throw Cancelled();
            return v.array() - exerted(between_, c_v);
          },
          .metric = [&state](const Vector& v) -> Vector { return state.covariance(v); }};
}

/// For single spins C is diagonal, and y = C x solves the sparse system (C⁻¹ − K) y = b.
Krylov BlockSystem::solve_tangent(const State& state, const Vector& b, double fraction,
                                  int most_iterations) const {
  if (!blocks_.empty()) return conjugate_gradients(tangent(state), b, fraction, most_iterations);
  const Array variances = state.covariance(Array::Ones(b.size()));
  const Vector diagonal = variances.inverse();
  const auto solve_with = [&](const ConjugateGradients::Operators::Map& precondition, int most) {
    const auto times = [&](Vector& v, Vector& image) {
      if (stop_.stop_requested()) throw Cancelled();
      add_exerted(between_, v, image);
      image = diagonal.cwiseProduct(v) - image;
    };
    Krylov found =
        conjugate_gradients({.times = times, .precondition = precondition}, b, fraction, most);
    found.solution.array() *= diagonal.array();
    if (found.negative) found.negative->array() *= diagonal.array();
    return found;
  };
  const auto by_diagonal = [&](Vector& r, Vector& z) { z = variances * r.array(); };
  const auto by_cycle = [&](Vector& r, Vector& z) { z = multigrid_->cycle(r); };

  constexpr Index many_spins = 4096;  // Fewer have no wave long enough to be slow.
  constexpr int patience = 30;        // Plain steps; they cost about as much as a solve by cycles.
  if (!multigrid_ && b.size() >= many_spins && most_iterations > patience) {
    Krylov found = solve_with(by_diagonal, patience);
    if (found.iterations < patience) return found;
    multigrid_.emplace(b.size(), between_);
  }
  if (multigrid_ && multigrid_->set_diagonal(diagonal)) {
    Krylov found = solve_with(by_cycle, most_iterations);
    if (!found.negative && (variances * found.solution.array() * b.array()).sum() > 0) return found;
  }
  return solve_with(by_diagonal, most_iterations);
}

/// C⁻¹ − K is positive definite if (C⁻¹ − |K|) v > 0 for some positive v. In an ordered ferromagnet
/// the sizes of the magnetisations are such a v.
bool BlockSystem::is_surely_stable(const State& state) const {
  if (!blocks_.empty()) return false;
  const Array v = state.means.abs();
  Array margin = v / state.covariance(Array::Ones(v.size()));
  for (const auto& [i, j, strength] : between_) {
    margin(i) -= std::abs(strength) * v(j);
    margin(j) -= std::abs(strength) * v(i);
  }
  return (margin > 0).all();
}

Linearisation BlockSystem::linearise(const Vector& fields) const {
  const auto state = std::make_shared<const State>(at(fields));
  const Array shortfall = (fields_of(state->means) - fields).array();
  const auto step = [this, state, shortfall](const Vector&) {
    const double size = shortfall.abs().maxCoeff();
    // Inexact Newton: the residual need only fall as fast as the iteration converges.
    constexpr double tightest = 1e-3, loosest = 0.1;
    const Krylov found =
        solve_tangent(*state, shortfall, std::clamp(10 * std::sqrt(size), tightest, loosest), 300);
    Array direction = found.iterations > 0 ? Array(found.solution) : shortfall;
    // Far from the solution a long step would saturate spins, and F is flat there.
    direction *= std::min(1.0, std::max(size, 1.0) / direction.abs().maxCoeff());
    return Step{direction, std::max(found.iterations, 1)};
  };
  const auto negative_curvature = [this, state]() -> std::optional<Vector> {
    if (probe_.size() == 0 || is_surely_stable(*state)) return std::nullopt;
    constexpr double reduction = 1e-4;  // Enough to have met any clearly negative direction.
    constexpr double affordable_entries = 3e7;  // Over all steps of the search.
    const int most = static_cast<int>(std::clamp(affordable_entries / entries_, 5.0, 300.0));
    const std::optional<Vector> downhill = solve_tangent(*state, probe_, reduction, most).negative;
    if (!downhill) return std::nullopt;
    return *downhill / downhill->cwiseAbs().maxCoeff();
  };
  return {.functional = functional(fields, *state),
          .residual = -state->covariance(shortfall),
          .step = step,
          .negative_curvature = negative_curvature,
          .magnitude = state->log_sum * (1 + std::sqrt(fields.size()) / 16)};
}

Array BlockSystem::probabilities(const Vector& fields, const Points& spins) const {
  const double log_sum = at(fields).log_sum;
  Array result(spins.rows());
  for (Index row = 0; row < spins.rows(); ++row) {
    const Array s = spins.row(row).transpose();
    const Array inside = exerted(model_->bonds, s) - exerted(between_, s);
    result[row] = std::exp((s * (fields.array() + inside / 2)).sum() - log_sum);
  }
  return result;
}

}  // namespace ritzkit::ising
