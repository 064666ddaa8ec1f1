#pragma once

#include <ritzkit/common/algebra/lanczos.hpp>
#include <ritzkit/common/variational/general.hpp>
#include <ritzkit/deterministic/bending/basis.hpp>

#include <Eigen/SparseCore>

#include <optional>

namespace ritzkit::dirichlet::bending {

using SparseMatrix = Eigen::SparseMatrix<double>;

/// The solve with a symmetric matrix, by a dense or a sparse Cholesky factorisation as suits it.
/// It is empty unless the matrix is positive definite but for round-off. The diagonal is raised by
/// `least_shift` of itself.
[[nodiscard]] LinearMap inverse_of(const SparseMatrix& matrix, double least_shift = 0);

/// The A for which Φ₀ + Σ AᵢΦᵢ is nearest to f in the mean square.
[[nodiscard]] Vector nearest_to(const std::function<Array(const Points&)>& f,
                                const TrialBasis& basis, const DiscreteFunctional& rule);

/// The shared GeneralSystem, with a step that suits a problem of fourth order.
///
/// The condition of its matrix grows like h⁻⁴, and a solve with the matrix loses that many digits.
/// A residual that is summed point by point loses only half of them. So the solve is repeated on
/// that residual until it has nothing more to correct (iterative refinement).
class BendingSystem : public StationaritySystem {
 public:
  /// It refers to the basis. Throws SolveError if its tables would not fit in memory.
  BendingSystem(const TrialBasis& basis, const Functional& functional, const DomainRule& rule);

  [[nodiscard]] double functional(const Vector& coefficients) const override {
    return general_.functional(coefficients);
  }

  /// The step throws NoMinimum if F is quadratic and not convex.
  [[nodiscard]] Linearisation linearise(const Vector& coefficients) const override;
  [[nodiscard]] bool quadratic() const override { return quadratic_; }

  [[nodiscard]] const DiscreteFunctional& discrete() const { return general_.discrete(); }

  /// ∂F/∂A
  [[nodiscard]] Vector residual(const Vector& coefficients) const {
    return general_.linearise(coefficients).residual;
  }

  /// K = ½ ∂²F/∂A², and the solve with it. They are valid until another A is asked for.
  [[nodiscard]] const SparseMatrix& stiffness(const Vector& coefficients) const;
  [[nodiscard]] const LinearMap& inverse(const Vector& coefficients) const;

 private:
  [[nodiscard]] Step refined_step(const Vector& coefficients, const Vector& residual) const;

  GeneralSystem general_;
  bool quadratic_, local_;

  struct Tangent {
    Vector at;
    SparseMatrix stiffness;
    std::optional<LinearMap> inverse;
  };
  mutable std::optional<Tangent> tangent_;
};

}  // namespace ritzkit::dirichlet::bending
