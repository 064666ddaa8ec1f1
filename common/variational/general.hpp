#pragma once

#include <ritzkit/common/variational/discrete.hpp>
#include <ritzkit/common/variational/system.hpp>
#include <ritzkit/common/variational/trial.hpp>

#include <memory>
#include <vector>

namespace ritzkit {

/// A term of a sparse symmetric matrix: the entries in some rows and the same columns.
struct LocalMatrix {
  std::vector<Index> indices;
  Matrix entries;
};

/// The stationarity system of any trial function in any functional, under a quadrature rule.
///
/// With F = G(t), tₖ = Σ w Lₖ over the points of the rule, and U the jet of u(x; A) at a point,
///
///     ∂tₖ/∂A  = Σ w (∂U/∂A)ᵀ ∂Lₖ/∂U,                ∂F/∂A = Σₖ Gₖ ∂tₖ/∂A,
///     ∂²F/∂A² = Σ w [(∂U/∂A)ᵀ ∂²L/∂U² (∂U/∂A) + ∂L/∂U · ∂²U/∂A²] + (∂t/∂A)ᵀ G″ (∂t/∂A),
///
/// where L = Σₖ GₖLₖ. Every derivative is exact. The matrices are dense.
class GeneralSystem : public StationaritySystem {
 public:
  /// It refers to the trial family.
  GeneralSystem(const TrialFamily& trial, DiscreteFunctional functional);
  GeneralSystem(const TrialFamily& trial, const Functional& functional, const DomainRule& rule)
      : GeneralSystem(trial, DiscreteFunctional(functional, rule)) {}

  [[nodiscard]] double functional(const Vector& coefficients) const override;
  [[nodiscard]] Linearisation linearise(const Vector& coefficients) const override;

  /// ∂²F/∂A²
  [[nodiscard]] Matrix hessian(const Vector& coefficients) const;

  /// The same as a sum of small matrices, for trial functions that have a local `support`.
  [[nodiscard]] std::vector<LocalMatrix> local_hessians(const Vector& coefficients) const;

  [[nodiscard]] Evaluation evaluate(const Vector& coefficients) const;
  [[nodiscard]] const DiscreteFunctional& discrete() const { return functional_; }

  /// The jet of u at the points of block b.
  [[nodiscard]] Points jet(Index b, const Vector& coefficients) const {
    return trial_[b]->jet(coefficients);
  }

 private:
  [[nodiscard]] Matrix term_gradients(const Vector& coefficients) const;  ///< A column for each.
  [[nodiscard]] Matrix hessian(const Vector& coefficients, const Expansion& outer,
                               const Matrix& gradients) const;
  [[nodiscard]] Matrix block_hessian(Index b, const Vector& coefficients,
                                     const Vector& term_weights) const;

  DiscreteFunctional functional_;
  std::vector<std::unique_ptr<SampledTrial>> trial_;  ///< At the points of each block.
};

}  // namespace ritzkit
