#pragma once

#include <ritzkit/common/variational/forward.hpp>
#include <ritzkit/stochastic/density/density.hpp>

#include <memory>
#include <optional>

/// How a posterior changes with the forward map in its model.
///
/// Another map adds some Δ(θ) to the energy, and so multiplies the density by exp(−Δ). To first
/// order that moves the mean of any quantity f by −Cov(f, Δ), which by Cauchy and Schwarz is at
/// most sd(Δ) of f's own standard deviations; and it moves ln Z by −⟨Δ⟩.
namespace ritzkit::bayes {

using SharedMap = std::shared_ptr<const ForwardMap>;

/// What a change of the forward map does to the posterior.
struct ForwardError {
  double shift = 0;         ///< The most that any mean moves, in its standard deviations.
  double log_evidence = 0;  ///< How far ln Z moves.

  /// The larger of each. NaN wins.
  [[nodiscard]] ForwardError or_worse(const ForwardError& other) const;
};

/// Weighted points of a row's density: as many as forward maps of this `cost` can be solved at.
class PosteriorSample {
 public:
  /// The draws of a fit that is not `trusted` may lie where the posterior has no mass. They are
  /// drawn in towards their mean, and errors are then those of the model linearised there.
  PosteriorSample(const Row& row, bool trusted, double cost, std::stop_token stop);

  /// The parameters of the forward problem at `count` points of equal weight.
  [[nodiscard]] Points draws(Index count) const;

  /// Their mean; or the point nearest to it, if the problem has no solution at the mean.
  [[nodiscard]] Vector centre() const;

  /// The centre and a few likely points, by which a basis is set up.
  [[nodiscard]] Points typical() const;

  [[nodiscard]] ForwardError error(const SharedMap& map, const SharedMap& better) const;

  /// The most that the `better` map changes the mean of one of these observables: in its own sd, or
  /// in the mean sd of those of its kind if that is more. Next to a prescribed value it has none.
  [[nodiscard]] double misreading(const std::vector<Observable>& observables, const ForwardMap& map,
                                  const ForwardMap& better) const;

  /// KL(p ‖ p′), where p is the sample's posterior and p′ has the `other` map. If the two overlap
  /// too little, it takes `log_ratio` = ln Z′ − ln Z. Nothing if it is infinite, or could be wrong
  /// by a factor of 2.
  [[nodiscard]] std::optional<double> divergence(const SharedMap& other, double log_ratio,
                                                 double log_ratio_error) const;

 private:
  [[nodiscard]] Points theta(const Points& u) const;
  [[nodiscard]] Array energy(const Model& model) const;
  [[nodiscard]] Points derived(const Model& model) const;

  /// The sd of a quantity with these values at the points, had they not been drawn in.
  [[nodiscard]] double spread(const Array& values, const Array& weights) const;

  std::shared_ptr<const Density> density_;
  double scale_;  ///< Of the points' distances from their mean.
  Cloud cloud_;
  Vector actions_;  ///< In their free coordinates.
  std::stop_token stop_;
};

/// The map plus the constant that gives it these `values` at `theta`.
[[nodiscard]] SharedMap corrected(SharedMap map, const Vector& theta, const Vector& values);

}  // namespace ritzkit::bayes
