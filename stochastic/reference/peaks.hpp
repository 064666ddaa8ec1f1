#pragma once

#include <ritzkit/stochastic/density/normal.hpp>
#include <ritzkit/stochastic/reference/minima.hpp>

namespace ritzkit::bayes {

/// A peak of the posterior and its rough shape.
struct Peak {
  Normal normal;
  double log_mass = 0;
  bool singular = false;        ///< The curvature vanishes in some direction.
  std::optional<Vector> level;  ///< A direction in which the energy rises on neither side.
};

/// The Gaussian at `x` whose axes are those of the curvature, each as long as it takes the energy
/// to rise by about ½. Unlike Laplace's, it makes sense for x⁴, at a kink and away from a mode.
[[nodiscard]] Peak peak_at(const Energy& energy, const Vector& x);

/// What a search found out about a posterior.
struct Survey {
  std::vector<Minimum> minima;
  std::vector<Peak> peaks;  ///< Those with any mass, heaviest first.
  bool has_mode = true;     ///< If not, the one peak is only a place to start from.

  std::string improper;  ///< Why the posterior is improper, if it is seen to be.
  std::string plateau;   ///< The same, where the mass in question is too far out to matter.

  [[nodiscard]] Array shares() const;  ///< Of the mass, by peak.
  [[nodiscard]] Normal envelope() const;
};

[[nodiscard]] Survey survey(const Model& model, const Energy& energy);

}  // namespace ritzkit::bayes
