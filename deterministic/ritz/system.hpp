#pragma once

#include <ritzkit/common/variational/system.hpp>
#include <ritzkit/deterministic/ritz/functional.hpp>

#include <functional>
#include <memory>

namespace ritzkit::dirichlet {

using LinearMap = std::function<Vector(const Vector&)>;

/// F(A) = F₀ − 2bᵀA + AᵀKA on the first functions of a basis, whose minimum solves K A = b.
class RitzSystem : public StationaritySystem {
 public:
  LinearMap stiffness;  ///< K
  LinearMap inverse;    ///< Close to K⁻¹.
  Vector load;          ///< b
  Assessment lift;      ///< F₀

  [[nodiscard]] double functional(const Vector& coefficients) const override;
  [[nodiscard]] Linearisation linearise(const Vector& coefficients) const override;
  [[nodiscard]] bool quadratic() const override { return true; }

  [[nodiscard]] Matrix matrix() const;

  /// The ratio of K's extreme eigenvalues, to about two digits. Near 1e16 it only says that K is
  /// singular in double precision.
  [[nodiscard]] double condition() const;
};

/// The systems of all sizes of a nested basis, from one assembly.
///
/// If the problem separates, K is never formed: it is diagonalised axis by axis. Otherwise the
/// Cholesky factor of K holds those of its leading blocks. A shift of K's diagonal at the level of
/// round-off lets nearly dependent functions pass, with the smallest coefficients that serve.
class Galerkin {
 public:
  /// Throws SolveError if K is not positive definite.
  explicit Galerkin(const Functional& functional);

  /// It refers to this object. Throws SolveError likewise.
  [[nodiscard]] RitzSystem system(Index count) const;

  /// The round-off in AᵀKA, which grows with the cancellation among the terms of Σ AᵢΦᵢ.
  [[nodiscard]] double round_off(const Vector& coefficients) const;

  /// The upper triangular L⁻ᵀ, which mixes the functions into nearly orthonormal ones.
  [[nodiscard]] Matrix orthonormaliser() const;

 private:
  struct Axis {
    Matrix stiffness, mass;
  };

  void factorise(bool indefinite);
  void separate(const Functional& functional);
  void diagonalise(RitzSystem& system, Index count) const;

  const TrialSpace& space_;
  Assessment lift_;
  Vector load_;
  Matrix stiffness_, factor_;
  std::vector<Axis> axes_;
};

}  // namespace ritzkit::dirichlet
