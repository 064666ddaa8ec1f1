#pragma once

#include <ritzkit/stochastic/density/normal.hpp>
#include <ritzkit/stochastic/model/energy.hpp>

#include <optional>

namespace ritzkit::bayes {

/// The relative round-off of an energy: a sum over many rows, with room for cancellation.
inline constexpr double energy_round_off = 1e-9;

/// Energies closer than this give densities that no result tells apart.
inline constexpr double same_height = 1e-6;

/// Descents to minima that are equal by symmetry end this close in energy.
inline constexpr double equal_minima = 1e-8;

/// With flat priors, a nonlinear regression often levels off far from its peak, and is strictly
/// improper. That is passed over if the way there is lower than the peak by this, in the logarithm
/// of the mass: a chain of a million draws would not take it.
inline constexpr double low_plateau = 15;

/// A peak of the posterior and its rough shape.
struct Peak {
  Normal normal;
  double log_mass = 0;
  bool singular = false;        ///< The curvature vanishes in some direction.
  bool regular = true;          ///< The curvature tells how the energy rises, on every side.
  bool walled = false;          ///< The energy leaps close by, so the widths may be far too small.
  std::optional<Vector> level;  ///< A direction in which the energy rises on neither side.
  std::optional<Vector> open;   ///< One in which it rises on one side at most.
};

/// The Gaussian at `x` whose axes are those of the curvature, each as long as it takes the energy
/// to rise by about ½. Unlike Laplace's, it makes sense for x⁴, at a kink and away from a mode.
/// If `x` is a top beside a wall or at the edge of a plateau, it moves to the side that has the
/// mass.
[[nodiscard]] Peak peak_at(const Energy& energy, const Vector& x, bool is_top = true);

/// The unit along each axis that gives `hessian` a diagonal of ±1, or 1 where it has no curvature.
[[nodiscard]] Vector curvature_units(const Matrix& hessian);

/// The energy along one axis through `x`.
[[nodiscard]] Array along_axis(const Energy& energy, const Vector& x, Index axis,
                               const Array& values);

}  // namespace ritzkit::bayes
