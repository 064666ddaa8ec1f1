#pragma once

#include <ritzkit/stochastic/density/lattice.hpp>
#include <ritzkit/stochastic/peaks/peak.hpp>
#include <ritzkit/stochastic/reference/collapsed.hpp>
#include <ritzkit/stochastic/reference/markov.hpp>

namespace ritzkit::bayes {

/// A mixture of Student's t densities, whose tails outlast those of most posteriors.
struct StudentMixture {
  std::vector<Normal> shapes;
  Array shares;  ///< They add up to 1.

  [[nodiscard]] Points draw(Index count, std::mt19937_64& random) const;
  [[nodiscard]] Points log_parts(const Points& u) const;  ///< ln(share · density), by component.
  [[nodiscard]] Array log_density(const Points& u) const;
};

/// Metropolis' chains whose proposals do not depend on the state. The proposal is a mixture that
/// is fitted to a population of such chains. In a few dimensions it can follow thin ridges and far
/// peaks, where Hamiltonian paths crawl, and a draw costs one value of the density.
class IndependenceSampler : public MarkovSampler {
 public:
  static constexpr int most_dimensions = 6;

  /// The population starts at the `peaks`. If the density may be `tempered`, which needs proper
  /// priors, it first spreads out from there over a flatter power of it.
  IndependenceSampler(LogDensity log_density, std::vector<Peak> peaks, bool tempered,
                      std::uint64_t seed);

  /// It takes its own number of rounds, and has no step to tune.
  void warm_up(int iterations, double acceptance) override;
  [[nodiscard]] Points next() override;
  [[nodiscard]] std::unique_ptr<MarkovSampler> twin() override;
  [[nodiscard]] Index dimension() const override { return peaks_.shapes[0].dimension(); }
  [[nodiscard]] Index divergences() const override { return 0; }
  [[nodiscard]] double steps() const override { return 0.5; }  ///< A value is half a gradient.

  /// ln Z by importance sampling from the proposal. Nothing if a few draws have most of the weight.
  [[nodiscard]] std::optional<Evidence> evidence();

 private:
  /// Points with ln p.
  struct States {
    Points u;
    Array log_p;
  };
  [[nodiscard]] States at(Points u) const;
  void accept(States& states, const States& proposed, const Array& log_ratios);
  void move_and_refit(States& population, double power);  ///< For the density to this power.
  [[nodiscard]] StudentMixture guarded_proposal() const;
  void fit_proposal(const Points& population);

  LogDensity log_density_;
  StudentMixture peaks_, proposal_;
  bool tempered_;
  std::mt19937_64 random_;

  States chains_, waiting_;  ///< Proposals are made in batches. Here `log_p` holds ln(p / q).
  Index used_ = 0;           ///< Of those that are waiting.
};

}  // namespace ritzkit::bayes
