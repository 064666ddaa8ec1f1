#pragma once

#include <ritzkit/common/algebra/krylov.hpp>
#include <ritzkit/common/variational/system.hpp>
#include <ritzkit/stochastic/sparse/sparse_normal.hpp>

namespace ritzkit::bayes {

/// A Gaussian whose precision is a Hessian, with as much added to its diagonal as it took to make
/// that positive definite.
struct DampedNormal {
  SparseNormal normal;
  bool damped = false;
};

/// The logarithms of scales are damped first, since a model is often convex in all the rest.
[[nodiscard]] DampedNormal damped_normal(const Model& model, const Sparsity& sparsity,
                                         const Vector& mean, SparseMatrix hessian);

/// ∇E = 0 with a sparse second derivative: `PointSystem` for large models, in free coordinates.
///
/// If the energy has a dear Hessian, that is never formed. The steps are those of Gauss and Newton
/// at first, and near the minimum their matrix preconditions conjugate gradients for Newton's.
class SparsePointSystem : public StationaritySystem {
 public:
  /// No step changes the coordinates that are `held`.
  SparsePointSystem(const Model& model, Energy energy, const Sparsity& sparsity,
                    std::vector<int> held = {})
      : model_(model), energy_(std::move(energy)), sparsity_(sparsity), held_(std::move(held)) {}

  [[nodiscard]] double functional(const Vector& x) const override { return energy_.at_point(x); }
  [[nodiscard]] Linearisation linearise(const Vector& x) const override;

 private:
  [[nodiscard]] bool is_matrix_free() const;
  [[nodiscard]] SparseMatrix hessian(const Vector& x) const;  ///< Or what stands in for it.
  [[nodiscard]] ConjugateGradients::Operators products(const Vector& x,
                                                       const SparseNormal& preconditioner) const;
  [[nodiscard]] Vector newton_step(const Vector& x, const Vector& gradient) const;
  [[nodiscard]] std::optional<Vector> negative_curvature(const Vector& x) const;

  const Model& model_;
  Energy energy_;
  const Sparsity& sparsity_;
  std::vector<int> held_;
  mutable int steps_ = 0;
};

}  // namespace ritzkit::bayes
