#pragma once

#include <ritzkit/deterministic/fem/module/solver/multigrid.hpp>

namespace ritzkit::dirichlet::fem {

/// A positive definite map near |K|⁻¹: multigrid, with remedies for where that fails.
///
/// If k jumps within a cell, some functions are steep only where k is small. They have little
/// energy and large nodal values, so that neither smoothing nor a lower degree finds them. The
/// nodes of such cells are solved for directly, before and after each cycle.
class Preconditioner {
 public:
  /// Smoothing alone is enough if the error is `rough` and the cells are all easy.
  Preconditioner(const MeshedProblem& meshed, std::shared_ptr<const Stiffness> stiffness,
                 bool rough, LinearLevels linear = {});

  /// Adds about |K|⁻¹r to z, and uses r up.
  void apply(Vector& r, Vector& z);

  /// D⁻¹, for a diagonal D ≥ |K|.
  [[nodiscard]] const Vector& inverse_bound() const { return multigrid_->inverse_bound; }

  /// The cure for a map that has proved not to be positive, as in Level. False if that has been
  /// tried.
  [[nodiscard]] bool damp();

  /// The cure for slow convergence: solves directly on the cells of high contrast, or if that has
  /// been tried, on all. False if there is nothing more that it can afford.
  [[nodiscard]] bool solve_more_directly();

 private:
  bool solve_directly_on(const std::vector<int>& cells);

  std::shared_ptr<const Stiffness> stiffness_;
  std::vector<int> contrasted_;  ///< The cells of high contrast.
  std::unique_ptr<Level> multigrid_;
  Level::Map direct_;
  Vector step_;
  bool damped_ = false, tried_contrasted_ = false, tried_all_ = false;
};

}  // namespace ritzkit::dirichlet::fem
