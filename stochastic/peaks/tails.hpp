#pragma once

#include <ritzkit/stochastic/peaks/peak.hpp>

#include <map>
#include <string>

namespace ritzkit::bayes {

/// Which integrals of a posterior diverge.
struct Tails {
  std::optional<int> improper;   ///< A parameter along which the mass itself does,
  std::optional<int> plateau;    ///< or does so only at a height that is negligible.
  std::optional<int> too_deep;   ///< A scale with mass where the arithmetic can no longer follow.
  std::optional<int> long_neck;  ///< One with mass all along a level way towards its bound.

  /// By name, for the parameters and derived quantities that lack one: how many of the first two
  /// moments exist.
  std::map<std::string, int> moments;
};

/// Follows the valley of each parameter that could have a heavy tail, outwards from a peak. Far
/// out, the mass in each step times the k-th power of a quantity's size must fall from step to
/// step, or the k-th moment of that quantity does not exist. What has fallen by e⁻²⁵ is left.
[[nodiscard]] Tails follow_tails(const Model& model, const Energy& energy, const Peak& peak);

}  // namespace ritzkit::bayes
