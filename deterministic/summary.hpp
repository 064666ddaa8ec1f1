#pragma once

#include <ritzkit/common/variational/row.hpp>

namespace ritzkit::dirichlet {

/// Picks the converged row of least gap, and the tightest sure bounds on F*.
void summarise(Comparison& comparison);

}  // namespace ritzkit::dirichlet
