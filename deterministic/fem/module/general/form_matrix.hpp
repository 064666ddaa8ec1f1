#pragma once

#include <ritzkit/deterministic/fem/module/general/terms.hpp>
#include <ritzkit/deterministic/fem/module/solver/multigrid.hpp>

namespace ritzkit::dirichlet::fem {

/// The coefficients of a bilinear form on each group's support, for `add_cell_matrices`.
using Forms = std::vector<std::vector<Formula>>;

/// The matrix of such forms at u, among the free nodes. On a large mesh it is applied as that of
/// the Dirichlet integral is, without being formed. It refers to the functional.
class FormMatrix {
 public:
  FormMatrix(const MeshFunctional& functional, Forms forms, Vector u);

  /// Adds the product with x to y, which is zero. The hanging values of x may change.
  void multiply(Vector& x, Vector& y) const;

  /// This rank's term of it, which is assembled when it is first asked for.
  [[nodiscard]] const Sparse& sparse() const;

  /// The levels of multigrid, if the matrix is positive.
  [[nodiscard]] std::unique_ptr<Level> levels(const MeshedProblem& meshed) const;

 private:
  [[nodiscard]] Vector cell_matrices() const;

  const MeshFunctional& functional_;
  Forms forms_;
  Vector u_;
  std::shared_ptr<const Stiffness> kernels_;  ///< Null if products use the sparse matrix.
  mutable std::shared_ptr<const Sparse> sparse_;
};

/// Whether a factorisation is quicker than multigrid, as it always is on a line.
[[nodiscard]] bool is_quick_to_factorise(const NodalSpace& space);

}  // namespace ritzkit::dirichlet::fem
