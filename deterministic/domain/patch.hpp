#pragma once

#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/deterministic/domain/features.hpp>

#include <functional>
#include <vector>

namespace ritzkit::dirichlet {

/// How one direction of the unit cube is integrated.
struct Direction {
  int points = 1;              ///< Gauss points that would do for the whole of [0, 1].
  std::vector<double> breaks;  ///< Where the integrand is not smooth.
  bool graded = false;         ///< Crowd the points towards the ends and the breaks.
  bool periodic = false;       ///< An angle: with no breaks, 2 · `points` equal steps are best.
};

[[nodiscard]] Rule unit_rule(const Direction& direction);

/// A smooth image of the unit interval, square or cube.
struct Patch {
  std::vector<Direction> directions;
  /// Moves the points of a rule onto the patch, and multiplies its weights by the Jacobian.
  std::function<Rule(Rule)> map;
};

/// Adds the breaks with which a rule on the patch sees the features of the data. Returns whether
/// that many pieces were enough.
[[nodiscard]] bool follow_features(Patch& patch, const Features& features, double most_pieces);

/// The product rule on a patch.
[[nodiscard]] Rule patch_rule(const Patch& patch);

/// A rule for integrands that jump where an output of `levels` changes its sign. It integrates
/// along lines in the first direction, cut at the jumps. The second direction is cut wherever the
/// pattern of jumps on those lines changes, so that in the plane every piece is smooth.
[[nodiscard]] Rule patch_rule(const Patch& patch, const Program& levels);

}  // namespace ritzkit::dirichlet
