#pragma once

#include <ritzkit/stochastic/density/statistics.hpp>
#include <ritzkit/stochastic/prediction/predictor.hpp>

#include <map>
#include <memory>
#include <set>
#include <string>

namespace ritzkit::bayes {

/// The weighted points of a row's density. A chain's draws, which may fill the memory, are not
/// copied.
[[nodiscard]] std::shared_ptr<const Cloud> shared_cloud(const Row& row);

/// The posterior predictive distribution, P(Y ≤ y) = E P(Y ≤ y | θ), with the mean over weighted
/// points of the posterior. The noise is integrated and not drawn, so it adds no error:
///
///     E Y = E mean(θ),   Var Y = E variance(θ) + Var mean(θ),
///
/// and a quantile is a root of the distribution function.
class Predictive {
 public:
  /// `row` must hold a density, and outlive this. `model` is the predictor's. At most
  /// `most_points` of the posterior are used.
  Predictive(const Model& model, const Row& row, Index most_points);

  /// With the noise.
  [[nodiscard]] Estimate outcome(const Conditional& given);

  /// Its quantiles alone.
  [[nodiscard]] std::vector<double> quantiles(const Conditional& given);

  /// P(Y ≤ y) at each y.
  [[nodiscard]] Array cdf(const Conditional& given, const Array& y);

  /// The quantiles of the fit, which is the mean given the parameters.
  [[nodiscard]] std::vector<double> fit_quantiles(const Conditional& given);

 private:
  /// Some points of the posterior, and the columns of the variables at them, each worked out when
  /// it is first needed.
  struct Sample {
    std::shared_ptr<const Cloud> source;
    std::vector<int> chosen;  ///< Of its points; empty for all.
    Cloud cloud;              ///< Their weights, and the points themselves only on a lattice.
    std::map<std::string, Array> columns;

    explicit Sample(std::shared_ptr<const Cloud> all);

    /// So many of equal weight, by systematic resampling.
    [[nodiscard]] Sample resampled(Index count) const;
  };
  class Function;

  /// The sample that suits, with the new effects drawn.
  Sample& sample_for(const Conditional& given);
  Sample& irregular();
  Estimate fit(const Conditional& given, Sample& sample);
  void draw_effects(const Conditional& given, Sample& sample);
  const Array& column(const std::string& variable, Sample& sample);
  void add_observables(const std::string& wanted, Sample& sample);
  Points coordinates(Sample& sample);
  Array values(const Formula& f, Sample& sample);
  [[nodiscard]] int moments_allowed(const Conditional& given) const;
  void integrate_tails(const Conditional& given, Sample& sample, Estimate& estimate);
  std::vector<double> quantiles(const Conditional& given, Sample& sample);

  const Model& model_;
  const Density& density_;
  Vector actions_;                      ///< In their own terms.
  std::map<std::string, int> moments_;  ///< Of the parameters that lack any.
  Index most_points_;
  Sample regular_;
  std::optional<Sample> even_, irregular_;
};

}  // namespace ritzkit::bayes
