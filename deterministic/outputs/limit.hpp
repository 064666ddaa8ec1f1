#pragma once

#include <ritzkit/deterministic/outputs/quadrature.hpp>

#include <cmath>
#include <functional>
#include <optional>

namespace ritzkit::dirichlet {

/// Of an output's size: what the values at the probes are held to.
inline constexpr double confirmed_share = 5e-3;

/// Of an output's size. A solve and a sum of many terms each lose some digits.
inline constexpr double output_round_off = 1e-12;

/// What is known of the true value of a number that is read off the solution.
struct Limit {
  double value = NAN, doubt = HUGE_VAL, size = 0;
  bool hopeless = false;  ///< The true value is infinite, or no method converges to it.

  /// Becomes the sharper of the two, with more doubt if they contradict each other.
  void take_in(const Limit& more);

  /// How far a reading may be from the true value.
  [[nodiscard]] std::optional<double> error_of(double reading) const;
};

/// From the last rows of a series whose gaps are settled. An `integral` may converge like the gap.
[[nodiscard]] Limit limit_of(const Series& series,
                             const std::function<Measured(const Row&)>& reading, bool integral);

}  // namespace ritzkit::dirichlet
