#pragma once

#include <ritzkit/deterministic/inverse/forms.hpp>

namespace ritzkit::dirichlet::inverse {

/// The problem whose data a rule has to follow. Its functional has all the integrals of the forms,
/// at the typical θ. Its features are those at every likely θ, and one that moves with θ is taken
/// to be everywhere.
[[nodiscard]] PosedProblem rule_problem(const ParametricProblem& problem, const PosedPair& pair,
                                        const Forms& forms);

/// Whether a datum has a peak or a front whose place is a parameter. It may be out of the domain at
/// any one θ, so this goes by the formulas alone.
[[nodiscard]] bool has_moving_data(const PosedProblem& stated);

/// Whether the data have narrow features, their jumps apart.
[[nodiscard]] bool has_smooth_features(const PosedProblem& problem);

}  // namespace ritzkit::dirichlet::inverse
