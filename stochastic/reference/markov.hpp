#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>

#include <memory>

namespace ritzkit::bayes {

/// Reversible Markov chains that take their steps together, so that one vectorised evaluation of
/// the energy serves them all.
class MarkovSampler {
 public:
  static constexpr Index chains = 8;

  virtual ~MarkovSampler() = default;

  /// Tunes the step to this acceptance rate, and all else to the draws.
  virtual void warm_up(int iterations, double acceptance) = 0;

  /// Makes one transition, and returns the state: a row for each chain.
  [[nodiscard]] virtual Points next() = 0;

  /// A sampler in the same state, with other random numbers.
  [[nodiscard]] virtual std::unique_ptr<MarkovSampler> twin() = 0;

  [[nodiscard]] virtual Index dimension() const = 0;
  [[nodiscard]] virtual Index divergences() const = 0;  ///< Since the warm-up.
  [[nodiscard]] virtual double steps() const = 0;       ///< Per transition.

 protected:
  MarkovSampler() = default;
  MarkovSampler(const MarkovSampler&) = default;
};

/// An error in the Hamiltonian that means the path broke down.
inline constexpr double divergent = 1000;

}  // namespace ritzkit::bayes
