#pragma once

#include <ritzkit/common/algebra/lanczos.hpp>
#include <ritzkit/common/variational/system.hpp>
#include <ritzkit/deterministic/ritz/dirichlet_integral.hpp>

#include <functional>
#include <map>
#include <memory>

namespace ritzkit::dirichlet {

/// F(A) = F₀ − 2bᵀA + AᵀKA on the first functions of a basis, whose minimum solves K A = b.
class RitzSystem : public StationaritySystem {
 public:
  LinearMap stiffness;  ///< K
  LinearMap inverse;    ///< Close to K⁻¹; empty if K is not positive definite.
  Vector load;          ///< b
  Assessment lift;      ///< F₀

  /// With this K, and no load.
  [[nodiscard]] static RitzSystem dense(Matrix stiffness);

  [[nodiscard]] double functional(const Vector& coefficients) const override;
  [[nodiscard]] Linearisation linearise(const Vector& coefficients) const override;
  [[nodiscard]] bool quadratic() const override { return true; }

  [[nodiscard]] Matrix matrix() const;

  /// The ratio of K's extreme eigenvalues, to about two digits. Near 1e16 it only says that K is
  /// singular in double precision.
  [[nodiscard]] double condition() const;
};

/// Along one axis of a separable integral, whose K is the sum over the axes of that axis's
/// stiffness, times the masses along the others.
struct AxisMatrices {
  Matrix stiffness, mass;
};
[[nodiscard]] std::vector<AxisMatrices> axis_matrices(const DirichletIntegral& integral);

/// The systems of all sizes of a nested basis, from one assembly.
///
/// If the problem separates, K is never formed: it is diagonalised axis by axis. Otherwise the
/// Cholesky factor of K holds those of its leading blocks. A shift of K's diagonal at the level of
/// round-off lets nearly dependent functions pass, with the smallest coefficients that serve.
///
/// In a floating problem a constant function has no energy. No solve moves its coefficient.
class Factorisation : public NestedSystems {
 public:
  /// Throws SolveError if K is not positive definite.
  explicit Factorisation(const DirichletIntegral& integral);

  /// It refers to this object. Throws SolveError likewise.
  [[nodiscard]] const RitzSystem& system(Index count);

  [[nodiscard]] Rung rung(Index count, const Vector& before) override;
  [[nodiscard]] RitzSystem quadratic_model(const Vector& coefficients) override;

  [[nodiscard]] Vector with_mean_zero(const Vector& coefficients) const override;

  /// By Pythagoras it is the squared distance in K's norm, which keeps all its digits.
  [[nodiscard]] double excess(const Vector& coefficients, const Vector& minimiser) override;

  /// The round-off in AᵀKA, which grows with the cancellation among the terms of Σ AᵢΦᵢ.
  [[nodiscard]] double round_off(const Vector& coefficients) const override;

  /// The upper triangular L⁻ᵀ, which mixes the functions into nearly orthonormal ones.
  [[nodiscard]] Matrix orthonormaliser() const;

 private:
  void factorise(const PosedProblem& problem);
  void diagonalise(RitzSystem& system, Index count) const;

  const TrialSpace& space_;
  Assessment lift_;
  Vector load_;
  Matrix stiffness_, factor_;
  std::vector<AxisMatrices> axes_;
  Vector volumes_;                       ///< ∫Φᵢ, if the problem is floating and Φ₁ is a constant.
  std::map<Index, RitzSystem> systems_;  ///< Those asked for so far, by their size.
};

}  // namespace ritzkit::dirichlet
