#pragma once

#include <ritzkit/common/algebra/lobpcg.hpp>
#include <ritzkit/deterministic/fem/module/solver/system.hpp>

namespace ritzkit::dirichlet::fem {

/// K + σM and M of an eigenvalue problem on one space. The shift σ is there to make the first
/// positive definite, and adds itself to every eigenvalue.
class ShiftedOperators {
 public:
  virtual ~ShiftedOperators() = default;

  /// It refers to this object.
  [[nodiscard]] virtual Pencil pencil() = 0;

  /// The cure for slow convergence: a factorisation of K + σM takes the place of multigrid. False
  /// if that costs too much; multigrid then gets what help it can.
  [[nodiscard]] virtual bool factorise() = 0;

  /// Each cell's share of the energy of a function, with no negative terms. Here and below the
  /// hanging values are set.
  [[nodiscard]] virtual Vector energies(const Vector& values) const = 0;

  /// Rayleigh's quotient of each column, with the shift in it, on a finer rule than the operators'.
  [[nodiscard]] virtual Vector checked_quotients(const Matrix& functions) const = 0;
};

/// Whether the problem is more than k, c and ρ, so that its matrices have to be formed.
[[nodiscard]] bool needs_assembly(const PosedProblem& problem);

[[nodiscard]] std::unique_ptr<ShiftedOperators> shifted_operators(
    const MeshedProblem& meshed, std::shared_ptr<const NodalSpace> space, double shift, Aim aim);

}  // namespace ritzkit::dirichlet::fem
