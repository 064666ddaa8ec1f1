#pragma once

#include <ritzkit/deterministic/fem/module/solver/multigrid.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>

namespace ritzkit::dirichlet::fem {

/// A solution's integrals, on a finer rule than the one that it was found with.
struct Measures {
  double functional = 0;
  double gap = 0;       ///< Against the exact solution, if that is known.
  double l2_error = 0;  ///< Likewise.
  Scale scale;
  Vector magnitudes;  ///< Each cell's share of that of the scale.

  bool meets_boundary = false;  ///< Whether φ = g on all of the essential parts, not only at nodes.

  /// F − F* = gap + 2∮ k ∂φ*/∂n (φ − g). This is the last term, with φ in place of φ*.
  double boundary_work = 0;
  double mismatch = 0;  ///< About the energy that it would take to make up φ − g.

  double round_off = 0;  ///< The gap below which it is noise.

  /// In an eigenvalue problem, each term of F as if it were the whole. A coarse mesh may have fewer
  /// than are asked for.
  std::vector<Audit> eigenvalues;
};

/// Whether φ = g but for round-off, given ∮ (φ − g)² over the essential parts.
[[nodiscard]] bool meets_boundary(const MeshedProblem& meshed, const NodalSpace& space,
                                  const Vector& values, double squared_miss);

/// A few cells that hold much of the gap have a singular point, and Gauss's rule sees too little of
/// it. These are such cells among the `candidates`.
[[nodiscard]] std::vector<int> singular_cells(const NodalSpace& space, std::vector<int> candidates,
                                              const Vector& gaps);

[[nodiscard]] Measures measure(const MeshedProblem& meshed, const NodalSpace& space,
                               const Vector& values);

}  // namespace ritzkit::dirichlet::fem
