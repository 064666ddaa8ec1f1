#pragma once

#include <ritzkit/common/linear_algebra.hpp>

namespace ritzkit::bayes {

struct Mixing {
  double rhat = 1;  ///< Split R̂: the spread of all draws over that within half a chain.
  double ess = 0;   ///< How many independent draws would give the mean as precisely.
};

/// Of one quantity, from draws × chains. The autocorrelations are summed in pairs for as long as
/// those stay positive and falling (Geyer's rule).
[[nodiscard]] Mixing mixing(const Points& draws);

}  // namespace ritzkit::bayes
