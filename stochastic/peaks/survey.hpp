#pragma once

#include <ritzkit/stochastic/peaks/minima.hpp>
#include <ritzkit/stochastic/peaks/tails.hpp>

namespace ritzkit::bayes {

/// What a search found out about a posterior.
struct Survey {
  std::vector<Minimum> minima;
  std::vector<Peak> peaks;       ///< Those with any mass, heaviest first. None for a large model.
  bool has_mode = true;          ///< If not, the one peak is only a place to start from.
  bool is_funnel = false;        ///< It has none, and yet the one peak is where the mass is.
  bool settled = true;           ///< If not, there may be peaks that the search did not reach,
  std::optional<int> too_deep;   ///< or mass that nothing can, as in `Tails`.
  std::optional<int> long_neck;  ///< As in `Tails`. Only a lattice can hold that mass.
  std::map<std::string, int> moments;  ///< As in `Tails`.

  std::string improper;  ///< Why the posterior is improper, if it is seen to be.
  std::string plateau;   ///< The same, where the mass in question is too far out to matter.

  [[nodiscard]] Array shares() const;  ///< Of the mass, by peak.
  [[nodiscard]] Normal envelope() const;
};

/// A reason why a posterior is improper.
[[nodiscard]] std::string too_slow_along(const std::string& names);

[[nodiscard]] Survey survey(const Model& model, const Energy& energy);

}  // namespace ritzkit::bayes
