#pragma once

#include <ritzkit/deterministic/fem/module/eigen/operators.hpp>
#include <ritzkit/deterministic/fem/module/eigen/shift.hpp>

namespace ritzkit::dirichlet::fem {

/// The lowest eigenpairs on one space.
struct MeshModes {
  std::unique_ptr<ShiftedOperators> operators;
  double shift = 0;  ///< Theirs.

  /// Without the shift: the wanted ones, as far as the space has them, and then the guards.
  Vector eigenvalues;
  Matrix vectors;  ///< Their nodal values, the hanging ones too.
  Index wanted = 0;
  Vector falls;  ///< Of an estimate: by how much each eigenvalue is lower than at the start.

  bool converged = false;
  int iterations = 0;
  std::vector<double> history;  ///< The sum of the wanted eigenvalues after each iteration.
};

/// Solves to round-off from the columns of `start`. If that lacks some, random vectors take their
/// place and search for modes that it has missed. Moves the shift as far as is needed.
[[nodiscard]] MeshModes solve_modes(const MeshedProblem& meshed,
                                    const std::shared_ptr<const NodalSpace>& space, Matrix start,
                                    Shift& shift, std::optional<int> most_iterations,
                                    const std::stop_token& stop);

/// What a higher degree on the same mesh gains.
struct ModeGains {
  Vector gaps;       ///< The fall in each wanted eigenvalue.
  Vector undercuts;  ///< By how much a mode beyond the wanted ones may yet come to lie below each.
  Vector shares;     ///< Each cell's share of their sum, with each mode weighted by 1 / its size.
};

/// Nothing if that solve does not converge.
[[nodiscard]] std::optional<ModeGains> enrich_modes(const MeshedProblem& meshed,
                                                    const std::shared_ptr<const NodalSpace>& space,
                                                    const Matrix& vectors, const Array& sizes,
                                                    int higher_degree, Shift shift,
                                                    const std::stop_token& stop);

}  // namespace ritzkit::dirichlet::fem
