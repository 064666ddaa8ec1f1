#pragma once

#include <ritzkit/stochastic/model/bounds.hpp>
#include <ritzkit/stochastic/reference/chains.hpp>
#include <ritzkit/stochastic/reference/collapsed.hpp>

namespace ritzkit::bayes {

/// Of one parameter; a sum of them is the worst of each.
struct Diagnosis {
  Mixing worst;
  double error = 0;  ///< The largest standard error of a mean or an sd, in units of the sd.

  void operator+=(const Diagnosis& other);
};

/// Of draws in the order of `Chains::draws`, whose columns are these of the model's coordinates.
[[nodiscard]] Diagnosis diagnose(const Model& model, const std::vector<int>& coordinates,
                                 const Points& draws);

struct Sample {
  Points draws;  ///< In the order of `Chains::draws`.
  Index transitions = 0, divergences = 0;
  Diagnosis diagnosis;
  bool collapsed = false;            ///< Whether the Gaussian parameters were integrated out.
  bool contradicted = false;         ///< Whether the draws break Stein's identities.
  std::optional<Evidence> evidence;  ///< Unless the posterior has an exact one.

  [[nodiscard]] bool has_mixed() const;  ///< Whether the chains are of any use.
  [[nodiscard]] bool passes() const;     ///< Whether they can be trusted.
};

/// Decides how long a sampler runs.
class Schedule {
 public:
  static constexpr Index first_draws = 10000;

  struct Budget {
    std::optional<int> draws;  ///< As the user asked; the rest is then of no account.
    double operations = 0;     ///< For all draws, unless too few would then be left.
    double gradient = 0;       ///< The operations for one.

    /// If not 0, the chains go on until they can be trusted, for so many operations at most.
    double operations_for_trust = 0;
    int least_warm_up = 0;  ///< In iterations.
  };

  /// Warms the sampler up, and takes the draws that were asked for or else a first few. The
  /// sampler moves these `coordinates` of the model.
  Schedule(MarkovSampler& sampler, const Model& model, std::vector<int> coordinates,
           const Budget& budget, double acceptance, Progress progress = {});

  /// Whether the chains diverge or crawl.
  [[nodiscard]] bool struggles() const;

  /// The gradients that one effective draw has taken.
  [[nodiscard]] double effort() const;

  /// Adds draws until 0.05 sd is four standard errors, or until that would take too long.
  /// For three standard errors of the means it goes on for longer, if they are within reach.
  [[nodiscard]] Sample finish();

 private:
  [[nodiscard]] bool diverges() const { return chains_->divergences() * 1000 > chains_->size(); }
  [[nodiscard]] Index affordable() const;
  [[nodiscard]] Index most_kept() const;
  void warm_up(int iterations, double acceptance);
  void start_chains();
  [[nodiscard]] bool lengthen();
  [[nodiscard]] double growth_for_trust() const;

  MarkovSampler& sampler_;
  const Model& model_;
  std::vector<int> coordinates_;
  Budget budget_;
  Progress progress_;
  std::optional<Chains> chains_;
  Diagnosis diagnosis_;
};

}  // namespace ritzkit::bayes
