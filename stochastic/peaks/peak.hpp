#pragma once

#include <ritzkit/stochastic/density/normal.hpp>
#include <ritzkit/stochastic/model/energy.hpp>

#include <optional>

namespace ritzkit::bayes {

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

/// The energy along one axis through `x`.
[[nodiscard]] Array along_axis(const Energy& energy, const Vector& x, Index axis,
                               const Array& values);

}  // namespace ritzkit::bayes
