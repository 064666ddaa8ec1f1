#pragma once

#include <ritzkit/stochastic/reference/markov.hpp>

#include <functional>

namespace ritzkit::bayes {

/// The draws of a tuned sampler. A Metropolis chain is as likely backwards as forwards, so two
/// samplers that leave the same state make one chain, which two threads lengthen at its two ends.
class Chains {
 public:
  /// Told now and then how many transitions have been made, and how many there are to be.
  using Report = std::function<void(Index done, Index all)>;

  Chains(MarkovSampler& sampler, Index count, Report report = {})
      : past_(sampler.twin()), future_(sampler.twin()), report_(std::move(report)) {
    lengthen(count);
  }

  /// By at least this many transitions, counted over all chains.
  void lengthen(Index count);

  /// Keeps only every other draw, of those so far and of those to come.
  void thin();

  /// Row i · chains + c is the i-th draw of chain c.
  [[nodiscard]] const Points& draws() const& { return draws_; }
  [[nodiscard]] Points draws() && { return std::move(draws_); }

  [[nodiscard]] Index size() const { return draws_.rows() * stride_; }  ///< In transitions.
  [[nodiscard]] Index stride() const { return stride_; }                ///< Transitions per draw.
  [[nodiscard]] Index divergences() const { return past_->divergences() + future_->divergences(); }

 private:
  std::unique_ptr<MarkovSampler> past_, future_;
  Report report_;
  Points draws_;
  Index stride_ = 1;
};

struct Mixing {
  double rhat = 1;  ///< Split R̂: the spread of all draws over that within half a chain.
  double ess = 0;   ///< How many independent draws would give the mean as precisely.
};

/// Of one quantity, from draws × chains. The autocorrelations are summed in pairs for as long as
/// those stay positive and falling (Geyer's rule).
[[nodiscard]] Mixing mixing(const Points& draws);

}  // namespace ritzkit::bayes
