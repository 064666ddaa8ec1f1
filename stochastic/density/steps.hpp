#pragma once

#include <ritzkit/common/formula/formula.hpp>

#include <optional>
#include <vector>

namespace ritzkit::bayes {

/// A formula that is constant between a few values of one smooth quantity, as `abs(b) < 0.1` and
/// `1 < a - b and a - b < 2` are. Its distribution follows from that quantity's.
struct StepFunction {
  Formula argument;
  std::vector<double> breaks;  ///< Ascending.
  std::vector<double> levels;  ///< Below the first break, between each two, and above the last.
};

/// Nothing if `f` is no such function of the `unknowns`.
[[nodiscard]] std::optional<StepFunction> as_step_function(const Formula& f,
                                                           const std::set<std::string>& unknowns);

}  // namespace ritzkit::bayes
