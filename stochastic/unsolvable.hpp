#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/stochastic/families/diagnostics.hpp>
#include <ritzkit/stochastic/model/model.hpp>

#include <optional>
#include <string>

/// Where a forward problem has no solution the density is zero. Like a bound, that cuts a part off
/// the prior and does not renormalise the rest.
namespace ritzkit::bayes {

/// From draws of the prior, as many as the solves allow. Nothing if fewer than a thousandth of them
/// fail, or if the prior is improper or cannot be drawn from without the forward problem.
[[nodiscard]] std::optional<UnsolvableShare> unsolvable_share(const Model& model,
                                                              const Monitor& monitor = {});

[[nodiscard]] std::string note_on(const UnsolvableShare& cut);

}  // namespace ritzkit::bayes
