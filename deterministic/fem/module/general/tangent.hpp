#pragma once

#include <ritzkit/common/algebra/krylov.hpp>
#include <ritzkit/deterministic/fem/module/general/hessian.hpp>
#include <ritzkit/deterministic/fem/module/solver/multigrid.hpp>
#include <ritzkit/deterministic/fem/module/solver/sparse.hpp>

#include <stop_token>

namespace ritzkit::dirichlet::fem {

/// The second derivative T of F, with the means to solve with it.
///
/// T need not be positive. Its preconditioner is made from a matrix near it that is.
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

  [[nodiscard]] const Hessian& hessian() const { return hessian_; }

  /// Adds about T⁻¹r to z, which is zero, and uses r up.
  void precondition(Vector& r, Vector& z) const;

 private:
  void precondition_by(const MeshedProblem& meshed, Forms positive, const Vector& u);

  const MeshFunctional& functional_;
  Hessian hessian_;
  std::shared_ptr<const FormMatrix> positive_;
  std::unique_ptr<Level> multigrid_;
  Level::Map direct_;
  bool convex_ = true;
};

}  // namespace ritzkit::dirichlet::fem
