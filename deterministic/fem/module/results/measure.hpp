#pragma once

#include <ritzkit/deterministic/fem/module/solver/multigrid.hpp>

namespace ritzkit::dirichlet::fem {

/// A solution's integrals, on a finer rule than the one that it was found with.
struct Measures {
  double functional = 0;
  double gap = 0;               ///< Against the exact solution, if that is known.
  double l2_error = 0;          ///< Likewise.
  bool meets_boundary = false;  ///< Whether φ = g on all of the essential parts, not only at nodes.
};

[[nodiscard]] Measures measure(const MeshedProblem& meshed, const Space& space,
                               const Vector& values);

}  // namespace ritzkit::dirichlet::fem
