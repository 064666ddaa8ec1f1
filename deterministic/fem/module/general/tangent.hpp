#pragma once

#include <ritzkit/common/algebra/krylov.hpp>
#include <ritzkit/deterministic/fem/module/general/terms.hpp>
#include <ritzkit/deterministic/fem/module/solver/multigrid.hpp>
#include <ritzkit/deterministic/fem/module/solver/sparse.hpp>

#include <stop_token>

namespace ritzkit::dirichlet::fem {

/// The second derivative of F among the free nodes, which is sparse plus low rank:
///
///     T = Σ Gₖ ∂²tₖ/∂A² + Σ Gₖₗ (∂tₖ/∂A)(∂tₗ/∂A)ᵀ.
///
/// T need not be positive. Its preconditioner is made from a sparse matrix near it that is.
class Tangent {
 public:
  /// At u, where F has that `evaluation`.
  Tangent(const MeshedProblem& meshed, const MeshFunctional& functional, const Vector& u,
          const Evaluation& evaluation);

  /// The Laplacian in place of T, or if F has no gradient in it, the mass matrix. It measures how
  /// far apart two functions are where T says nothing.
  Tangent(const MeshedProblem& meshed, const MeshFunctional& functional);

  /// T x = b by conjugate gradients, which stop early where T is not positive.
  [[nodiscard]] Krylov solve(const Vector& b, double fraction, const std::stop_token& stop);

  /// Whether T is sure to be positive, because the integrands and G are convex.
  [[nodiscard]] bool convex() const { return convex_; }

  /// Has a Cholesky factorisation take the place of multigrid, if it is affordable.
  bool factorise();
  [[nodiscard]] bool factorised() const { return static_cast<bool>(direct_); }

 private:
  /// The coefficients of a bilinear form on each group's support, for `add_cell_matrices`.
  using Forms = std::vector<std::vector<Formula>>;

  [[nodiscard]] Vector cell_matrices(const Forms& forms, const Vector& u) const;
  void precondition_by(const MeshedProblem& meshed, Vector matrices);
  void multiply(const Vector& x, Vector& y) const;

  const MeshFunctional& functional_;
  std::shared_ptr<const Sparse> sparse_, positive_;
  std::vector<Vector> gradients_;  ///< ∂tₖ/∂A, of the terms in which G is not linear.
  Matrix outer_hessian_;           ///< Gₖₗ among those.
  std::unique_ptr<Level> multigrid_;
  Level::Map direct_;
  bool convex_ = true;
};

}  // namespace ritzkit::dirichlet::fem
