#pragma once

#include <ritzkit/deterministic/fem/module/integrals/stiffness.hpp>
#include <ritzkit/deterministic/fem/module/solver/sparse.hpp>

namespace ritzkit::dirichlet::fem {

/// What some of this rank's `cells` add to |K| among the free nodes. Other rows are empty.
[[nodiscard]] Sparse assemble(const Stiffness& stiffness, const std::vector<int>& cells);

}  // namespace ritzkit::dirichlet::fem
