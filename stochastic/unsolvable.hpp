#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/stochastic/model/model.hpp>

#include <optional>
#include <string>

/// Where a forward problem has no solution the density is zero. Like a bound, that cuts a part off
/// the prior and does not renormalise the rest.
namespace ritzkit::bayes {

/// The share of the prior's mass that is cut off.
struct UnsolvableShare {
  double share = 0;
  double error = 0;  ///< Two standard errors.
};

/// From draws of the prior, as many as the solves allow. Nothing if less than a thousandth is cut
/// off, or if the prior is improper or cannot be drawn from without the forward problem.
[[nodiscard]] std::optional<UnsolvableShare> unsolvable_share(const Model& model,
                                                              const Monitor& monitor = {});

[[nodiscard]] std::string note_on(const UnsolvableShare& cut);

}  // namespace ritzkit::bayes
