#pragma once

#include <ritzkit/deterministic/fem/tabulate.hpp>

namespace ritzkit::dirichlet::fem {

/// The module's side of `tabulate`.
[[nodiscard]] TabulatedBasis tabulate_elements(const PosedProblem& problem,
                                               const PosedProblem& rules,
                                               const ElementRequest& request);

}  // namespace ritzkit::dirichlet::fem
