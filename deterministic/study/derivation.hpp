#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/common/study/as_typed.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

namespace ritzkit::dirichlet {

/// The trial function, the system and the solve of a series' method.
[[nodiscard]] Derivation derivation(const PosedProblem& problem, const AsTyped& typed,
                                    const Series& series);

}  // namespace ritzkit::dirichlet
