#pragma once

#include <ritzkit/stochastic/model/bounds.hpp>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ritzkit::bayes {

/// The values that an outcome or an argument of a distribution may take.
struct Support {
  std::string_view words;  ///< Completes "It must be …".
  Bounds bounds;
  bool closed = false;  ///< Whether the bounds belong to it.
  bool whole = false;

  [[nodiscard]] bool contains(double value) const;
};

struct Distribution {
  struct Argument {
    std::string_view name;
    Support support;
  };

  std::string_view name;
  Support outcome;
  std::vector<Argument> arguments;

  /// With its normalising constant, for an outcome `y` in the support.
  Formula (*log_density)(const Formula& y, std::span<const Formula> arguments);

  /// Whether a likelihood of this kind has one peak when its arguments are linear.
  bool one_peak = true;

  /// The arguments, if any, that are the least and the greatest outcome.
  std::optional<int> least, greatest;

  [[nodiscard]] std::string signature() const;  ///< "normal(mean, sd)"

  /// The density at any `y`: zero outside the support.
  [[nodiscard]] Formula density(const Formula& y, std::span<const Formula> values) const;
};

[[nodiscard]] const std::vector<Distribution>& distributions();
[[nodiscard]] const Distribution* find_distribution(std::string_view name);  ///< Null if none.

}  // namespace ritzkit::bayes
