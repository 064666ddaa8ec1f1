#pragma once

#include <ritzkit/deterministic/equation/divergence.hpp>

#include <string>

namespace ritzkit::dirichlet {

/// Gives the problem the F whose first variation is twice the weak form: as the keys k, c and f if
/// it has them, and otherwise as a functional. With an eigenvalue, F − λM is that. Returns why
/// there is no such F, or else nothing. Throws InputError.
[[nodiscard]] std::string adopt_energy(const WeakForm& weak, const EquationSamples& samples,
                                       PosedProblem& problem);

/// A formula in the jet with the user's names: y′ for u_x, and the eigenvalue's own. `at` a point
/// it has y′(1).
[[nodiscard]] Syntax in_own_names(const PosedProblem& problem, const Formula& f,
                                  const std::vector<double>& at = {});
[[nodiscard]] Syntax in_own_names(const PosedProblem& problem, const Functional& functional);

}  // namespace ritzkit::dirichlet
