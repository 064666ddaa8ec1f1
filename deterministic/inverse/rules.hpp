#pragma once

#include <ritzkit/deterministic/inverse/forms.hpp>

namespace ritzkit::dirichlet::inverse {

/// The problem whose data a rule has to follow. Its functional has all the integrals of the forms,
/// at the typical θ. Its features are those at every likely θ, and one that moves with θ is taken
/// to be everywhere.
[[nodiscard]] PosedProblem rule_problem(const ParametricProblem& problem, const PosedPair& pair,
                                        const Forms& forms);

/// Whether the data have narrow features, their jumps apart.
[[nodiscard]] bool has_smooth_features(const PosedProblem& problem);

}  // namespace ritzkit::dirichlet::inverse
