#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>

#include <functional>
#include <memory>

namespace ritzkit::dirichlet::fem {

/// One level of multigrid for a positive definite A. Smoothing removes the rough part of an error,
/// and the coarser level the rest, so a cycle gains the same digits on every mesh.
struct Level {
  using Map = std::function<void(Vector& from, Vector& to)>;

  Map subtract;          ///< to −= A from
  Vector inverse_bound;  ///< D⁻¹, for a diagonal D ≥ A.
  Matrix inverse;        ///< A⁻¹, on a level small enough to need nothing else.

  std::unique_ptr<Level> coarser;
  Map prolong;     ///< to = P from
  Map restrict;    ///< to = Pᵀ from
  int visits = 1;  ///< To the coarser level: 1 makes a V-cycle, 2 a W-cycle.
  int smoothing_steps = 3;

  /// Adds about A⁻¹r to x, by a symmetric positive definite map. Afterwards r is the residual that
  /// is left if `track` is set, and otherwise used up.
  void cycle(Vector& r, Vector& x, bool track = false);

  /// Doubles D on this level and those below. That is the cure if a cycle has proved not to be
  /// positive, for D may rest on estimated eigenvalues.
  void damp();

  [[nodiscard]] Index size() const { return inverse_bound.size(); }

  Vector step = {}, coarse_r = {}, coarse_x = {};  ///< Work space.

 private:
  void smooth(Vector& r, Vector& x, bool after_correction, bool track);
};

}  // namespace ritzkit::dirichlet::fem
