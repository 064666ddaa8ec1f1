#pragma once

#include <ritzkit/deterministic/fem/module/integrals/stiffness.hpp>
#include <ritzkit/deterministic/fem/module/solver/sparse.hpp>

namespace ritzkit::dirichlet::fem {

/// The sum of the `matrices` of some of this rank's `cells` among the free nodes, with the hanging
/// ones condensed. Other rows are empty.
[[nodiscard]] Sparse assemble(const NodalSpace& space, const std::vector<int>& cells,
                              const Vector& matrices);

/// What some of this rank's `cells` add to K or |K|, likewise.
[[nodiscard]] Sparse assemble(const Stiffness& stiffness, const std::vector<int>& cells,
                              Signs signs = Signs::dropped);

}  // namespace ritzkit::dirichlet::fem
