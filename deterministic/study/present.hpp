#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

namespace ritzkit::dirichlet {

/// The statement, derivations, findings, tables and worked solutions.
[[nodiscard]] Section present(const PosedProblem& problem, const Comparison& comparison);

}  // namespace ritzkit::dirichlet
