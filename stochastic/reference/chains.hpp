#pragma once

#include <ritzkit/stochastic/reference/hamiltonian.hpp>

namespace ritzkit::bayes {

/// The draws of a tuned sampler. A Metropolis chain is as likely backwards as forwards, so two
/// samplers that leave the same state make one chain, which two threads lengthen at its two ends.
class Chains {
 public:
  Chains(Hamiltonian& sampler, Index count) : past_(sampler.twin()), future_(sampler.twin()) {
    lengthen(count);
  }

  /// By at least this many draws, counted over all chains.
  void lengthen(Index count);

  [[nodiscard]] const Points& draws() const { return draws_; }  ///< In the order of `sample`.
  [[nodiscard]] Index size() const { return draws_.rows(); }
  [[nodiscard]] Index divergences() const { return past_.divergences() + future_.divergences(); }

 private:
  Hamiltonian past_, future_;
  Points draws_;
};

struct Mixing {
  double rhat = 1;  ///< Split R̂: the spread of all draws over that within half a chain.
  double ess = 0;   ///< How many independent draws would give the mean as precisely.
};

/// Of one quantity, from draws × chains. The autocorrelations are summed in pairs for as long as
/// those stay positive and falling (Geyer's rule).
[[nodiscard]] Mixing mixing(const Points& draws);

}  // namespace ritzkit::bayes
