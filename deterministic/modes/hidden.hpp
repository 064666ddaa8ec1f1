#pragma once

#include <ritzkit/deterministic/problem/problem.hpp>

namespace ritzkit::dirichlet {

/// Whether a mode below this eigenvalue could live where polynomials of this degree cannot follow
/// it. Residuals show that modes are true ones, but not that they are the lowest: they do not see
/// a narrow well in which all the modes that were found vanish.
///
/// A mode needs a place where it can oscillate, with the wave number κ² = (λρ − c)/k > 0. At x in
/// (a, b), degree p follows waves up to κ = p / √((x − a)(b − x)).
[[nodiscard]] bool may_hide_a_mode(const PosedProblem& problem, double eigenvalue, int degree);

}  // namespace ritzkit::dirichlet
