#pragma once

#include <ritzkit/deterministic/fem/module/general/terms.hpp>
#include <ritzkit/deterministic/fem/module/solver/sparse.hpp>

namespace ritzkit::dirichlet::fem {

/// The second derivative of F among the free nodes, which is sparse plus low rank:
///
///     Σ Gₖ ∂²tₖ/∂A² + Σ Gₖₗ (∂tₖ/∂A)(∂tₗ/∂A)ᵀ.
struct Hessian {
  std::shared_ptr<const NodalSpace> space;
  std::shared_ptr<const Sparse> sparse;  ///< This rank's term of the first sum.
  std::vector<Vector> gradients;         ///< ∂tₖ/∂A, of the terms in which G is not linear.
  Matrix outer;                          ///< Gₖₗ among those.

  /// Adds the product with x to y, which is zero.
  void multiply(const Vector& x, Vector& y) const;
};

/// At u, where F has that `evaluation`. The `sparse` part is assembled unless it is given.
[[nodiscard]] Hessian hessian_of(const MeshFunctional& functional, const Vector& u,
                                 const Evaluation& evaluation,
                                 std::shared_ptr<const Sparse> sparse = {});

/// The coefficients of a bilinear form on each group's support, for `add_cell_matrices`.
using Forms = std::vector<std::vector<Formula>>;

/// Those of the sparse part.
[[nodiscard]] Forms second_forms(const MeshFunctional& functional, const Evaluation& evaluation);

[[nodiscard]] Vector cell_matrices(const MeshFunctional& functional, const Forms& forms,
                                   const Vector& u);

}  // namespace ritzkit::dirichlet::fem
