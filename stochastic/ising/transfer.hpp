#pragma once

#include <ritzkit/stochastic/ising/model.hpp>

#include <stop_token>
#include <vector>

namespace ritzkit::ising {

/// Exact sums over the states of some spins with the weights exp(Σ K sᵢsⱼ + Σ Aᵢsᵢ).
///
/// This is the transfer matrix, applied one spin at a time. The spins are summed out in order, and
/// a table holds the result for each state of the front: the later spins that have a bond to one
/// already gone. On a strip the front is one row. If all spins are coupled it is all of them, and
/// the sum is an enumeration. The tables hold logarithms, so no temperature is too low.
class Transfer {
 public:
  /// Each bond has i < j.
  Transfer(int spins, std::vector<Bond> bonds);

  /// The entries of all tables together, and of the largest; infinite if they are past counting.
  [[nodiscard]] double entries() const { return entries_; }
  [[nodiscard]] double largest_table() const { return largest_table_; }

  struct Sums {
    double log_sum = 0;  ///< ψ(A) = ln Z
    double slope = 0;    ///< The mean of Σ vᵢsᵢ, which is the derivative of ψ along v.
    Array means;         ///< ⟨sᵢ⟩ = ∂ψ/∂Aᵢ
    Array responses;     ///< Σⱼ Cov(sᵢ, sⱼ) vⱼ
  };

  /// ψ and its slope alone, for which two tables at a time are enough.
  [[nodiscard]] Sums total(const Array& fields, const Array& v, const std::stop_token& stop) const;

  /// All four, by going back through the tables, which are therefore kept.
  [[nodiscard]] Sums moments(const Array& fields, const Array& v) const;

 private:
  /// Summing out one spin. Bit k of a table's index is 1 if the k-th spin of its front is up.
  struct Stage {
    int position = -1;  ///< Of the spin in the front before; −1 if it was not in it.
    int kept = 0;       ///< The others in that front. They are the first of the front after.
    int width = 0;      ///< Of the front after.
    std::vector<std::pair<int, double>> bonds;  ///< To these positions in the front after.

    /// The entries of the table before with the spin down and up, for an entry of the one after.
    [[nodiscard]] std::pair<Index, Index> sources(Index entry) const;
  };

  struct Kept;
  Sums sum_out(const Array& fields, const Array& v, const std::stop_token& stop, Kept* kept) const;

  std::vector<Stage> stages_;
  double entries_ = 0;
  double largest_table_ = 1;
};

}  // namespace ritzkit::ising
