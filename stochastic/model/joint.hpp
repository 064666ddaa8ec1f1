#pragma once

#include <ritzkit/stochastic/model/law.hpp>

/// The distributions of a whole vector: dirichlet and multi_normal.
namespace ritzkit::bayes {

/// The most rows of a covariance that is factorised as a formula, in n³/6 operations.
inline constexpr int most_in_a_covariance = 50;

/// ln p of a vector, or of each row of a matrix of data.
struct JointDensity {
  Line each;                  ///< With a row for each vector.
  std::optional<Line> pairs;  ///< To be added: a quadratic form, with a row for each of its terms.
  std::vector<Slot> slots;    ///< The elements of the outcome and of the arguments.
  std::vector<Slot> totals;   ///< Sums that must be 1.
  std::vector<Formula> arguments;
};

[[nodiscard]] bool is_joint(const Syntax& call);

/// Throws InputError.
[[nodiscard]] JointDensity read_joint(const Syntax& call, const Slot& outcome, Names& names,
                                      const Lowering& lower);

}  // namespace ritzkit::bayes
