#pragma once

#include <ritzkit/deterministic/fem/module/general/form_matrix.hpp>

namespace ritzkit::dirichlet::fem {

/// The second derivative of F among the free nodes, which is sparse plus low rank:
///
///     Σ Gₖ ∂²tₖ/∂A² + Σ Gₖₗ (∂tₖ/∂A)(∂tₗ/∂A)ᵀ.
struct Hessian {
  std::shared_ptr<const NodalSpace> space;
  std::shared_ptr<const FormMatrix> local;  ///< The first sum.
  std::vector<Vector> gradients;            ///< ∂tₖ/∂A, of the terms in which G is not linear.
  Matrix outer;                             ///< Gₖₗ among those.

  /// Adds the product with x to y, which is zero. The hanging values of x may change.
  void multiply(Vector& x, Vector& y) const;
};

/// At u, where F has that `evaluation`. The `local` part is made unless it is given.
[[nodiscard]] Hessian hessian_of(const MeshFunctional& functional, const Vector& u,
                                 const Evaluation& evaluation,
                                 std::shared_ptr<const FormMatrix> local = {});

/// The coefficients of the first sum.
[[nodiscard]] Forms second_forms(const MeshFunctional& functional, const Evaluation& evaluation);

}  // namespace ritzkit::dirichlet::fem
