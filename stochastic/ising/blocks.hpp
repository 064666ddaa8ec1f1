#pragma once

#include <ritzkit/common/algebra/krylov.hpp>
#include <ritzkit/stochastic/ising/multigrid.hpp>
#include <ritzkit/stochastic/ising/transfer.hpp>

#include <functional>
#include <memory>
#include <stop_token>
#include <vector>

namespace ritzkit::ising {

/// The trial densities q(s) = exp(Σ K sᵢsⱼ + Σ Aᵢsᵢ − ψ(A)), with the bonds inside blocks alone.
/// The best product of densities on the blocks has this form, so the effective fields A are all
/// that there is to solve for. With m = ∂ψ/∂A, C = Cov_q(s, s) and K the bonds between blocks,
///
///     F = A·m − ψ − ½ m·K m − b·m,    ∂F/∂A = C (A − b − K m).
class BlockSystem : public StationaritySystem {
 public:
  BlockSystem(std::shared_ptr<const Model> model, std::vector<std::vector<int>> blocks,
              std::stop_token stop = {});

  /// The entries of all blocks' tables together, which is the cost of one F, and of one block's.
  [[nodiscard]] double entries() const { return entries_; }
  [[nodiscard]] double entries_per_block() const { return entries_per_block_; }

  [[nodiscard]] double functional(const Vector& fields) const override;
  [[nodiscard]] Linearisation linearise(const Vector& fields) const override;

  /// From now on, looks for negative curvature along `probe` and what the couplings make of it.
  void look_for_saddles(Array probe) { probe_ = std::move(probe); }

  /// The effective fields b + K m of these magnetisations.
  [[nodiscard]] Vector fields_of(const Array& magnetisations) const;

  [[nodiscard]] Array magnetisations(const Vector& fields) const { return at(fields).means; }

  /// q of each row of `spins`.
  [[nodiscard]] Array probabilities(const Vector& fields, const Points& spins) const;

 private:
  struct State {
    double log_sum = 0;                             ///< ψ
    Array means;                                    ///< m
    std::function<Array(const Array&)> covariance;  ///< v ↦ C v
  };

  [[nodiscard]] State at(const Vector& fields) const;
  [[nodiscard]] Transfer::Sums sum_blocks(const Array& fields, const Array& v) const;
  [[nodiscard]] double functional(const Vector& fields, const State& state) const;
  [[nodiscard]] SymmetricOperator tangent(const State& state) const;

  [[nodiscard]] bool is_surely_stable(const State& state) const;

  /// Conjugate gradients for (1 − K C) x = b.
  [[nodiscard]] Krylov solve_tangent(const State& state, const Vector& b, double fraction,
                                     int most_iterations) const;

  std::shared_ptr<const Model> model_;
  std::vector<std::vector<int>> blocks_;                    ///< Empty if each is a single spin.
  std::vector<std::shared_ptr<const Transfer>> transfers_;  ///< Blocks that are alike share one.
  std::vector<Bond> between_;
  double entries_ = 0, entries_per_block_ = 1;
  Array probe_;
  std::stop_token stop_;
  mutable std::optional<Multigrid> multigrid_;  ///< Made once a solve without it has been slow.
};

}  // namespace ritzkit::ising
