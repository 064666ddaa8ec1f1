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

namespace supports {
inline constexpr Support real{"a finite number", {}};
inline constexpr Support positive{"positive", {.lower = 0}};
inline constexpr Support non_negative{"zero or more", {.lower = 0}, true};
inline constexpr Support fraction{"between 0 and 1, and neither of them", {0, 1}};
inline constexpr Support probability{"from 0 to 1", {0, 1}, true};
inline constexpr Support binary{"0 or 1", {0, 1}, true, true};
inline constexpr Support count{"a whole number, zero or more", {.lower = 0}, true, true};
}  // namespace supports

/// ln P(Y ≤ y) and ln P(Y > y). Each keeps its digits where it is very negative.
struct LogTails {
  Formula below, above;

  /// P(Y ≤ y), in a form whose logarithm, and that of its complement, cannot underflow.
  [[nodiscard]] Formula cdf() const { return Formula::apply(Op::logistic, {below - above}); }
};

/// ln P(a < Y ≤ b) from the tails at a and at b.
[[nodiscard]] Formula log_between(const LogTails& a, const LogTails& b);

/// The tails at any `y`, from those that hold between the least and the greatest outcome.
[[nodiscard]] LogTails extended(const LogTails& inside, const Formula& y, const Formula& low,
                                const Formula& high, bool discrete);

/// The first two moments. Those of an order below `tail_power` exist.
struct Spread {
  Formula mean, variance;
  Formula tail_power = infinity;
};

/// A distribution of one number.
struct Distribution {
  using Arguments = std::span<const Formula>;

  struct Argument {
    std::string_view name;
    Support support;
  };

  std::string_view name;
  Support outcome;
  std::vector<Argument> arguments;

  /// With its normalising constant. This and `inner_tails` need an outcome `y` in the support.
  Formula (*log_density)(const Formula& y, Arguments);
  LogTails (*inner_tails)(const Formula& y, Arguments);
  Spread (*spread)(Arguments);

  /// Whether a likelihood of this kind has one peak when its arguments are linear.
  bool one_peak = true;

  /// The arguments, if any, that are the least and the greatest outcome.
  std::optional<int> least, greatest;

  [[nodiscard]] std::string signature() const;  ///< "normal(mean, sd)"

  /// These hold at any `y`. The density is zero outside the support.
  [[nodiscard]] Formula density(const Formula& y, Arguments values) const;
  [[nodiscard]] LogTails tails(const Formula& y, Arguments values) const;
};

[[nodiscard]] const std::vector<Distribution>& distributions();
[[nodiscard]] const Distribution* find_distribution(std::string_view name);  ///< Null if none.

}  // namespace ritzkit::bayes
