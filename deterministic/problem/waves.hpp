#pragma once

#include <ritzkit/deterministic/problem/problem.hpp>

#include <vector>

namespace ritzkit::dirichlet {

/// How fast a mode below some eigenvalue λ can oscillate: with the wave number κ² = (λρ − c)/k.
///
/// Residuals and error estimates show that modes are true ones, but not that they are the lowest.
/// They do not see a narrow well in which all the modes that were found vanish. A basis can hide a
/// mode only where it does not follow that wave number. The problem is of second order.
class LocalWaves {
 public:
  LocalWaves(const PosedProblem& problem, double eigenvalue);

  /// Whether polynomials of this degree over the whole domain follow them. At x in (a, b), degree
  /// p follows waves up to κ = p / √((x − a)(b − x)).
  [[nodiscard]] bool followed_on_domain(int degree) const;

  /// The same for polynomials on a cell within this box.
  [[nodiscard]] bool followed_on(const Extent& cell, int degree) const;

 private:
  Box bounds_;
  Points points_;   ///< They crowd about narrow features. The fastest waves come first.
  Points squares_;  ///< κ² along each axis, less what is usual in the domain.
};

}  // namespace ritzkit::dirichlet
