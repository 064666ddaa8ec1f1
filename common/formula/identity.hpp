#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>
#include <ritzkit/common/formula/formula.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ritzkit {

/// Decides whether formulas are equal by their values at scattered points. Two analytic functions
/// that differ do so almost everywhere, so this needs no algebra.
class IdentityTest {
 public:
  /// Each name in `known` runs through its values, all of one length. Any other variable takes
  /// values of both signs, from small to moderately large.
  explicit IdentityTest(std::map<std::string, Array> known = {});

  /// One column for each formula.
  [[nodiscard]] Points values(const std::vector<Formula>& formulas) const;

  /// Whether f is 0 but for the round-off in its terms, wherever it is defined. The other variables
  /// also run over ten decades, since a term such as exp(−5000/T) is nothing for a small T. In
  /// doubt the answer is no: where f only underflows, or has a threshold that the points might
  /// miss.
  [[nodiscard]] bool vanishes(const Formula& f) const;

  [[nodiscard]] bool varies_with(const Formula& f, const std::string& variable) const;

  /// f, with a number in the place of each of these variables that it only seems to depend on.
  [[nodiscard]] Formula without_idle(Formula f, const std::vector<std::string>& variables) const;

 private:
  enum class Spread { moderate, wide };
  [[nodiscard]] Points values(const std::vector<Formula>& formulas, Spread spread) const;
  [[nodiscard]] bool has_threshold(const Formula& f) const;

  std::map<std::string, Array> known_;
  Index count_;
};

/// The fraction with a small denominator that differs from the value only by round-off, or else the
/// value.
[[nodiscard]] double snapped(double value);

}  // namespace ritzkit
