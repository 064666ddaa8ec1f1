#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/common/study/as_typed.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

namespace ritzkit::dirichlet {

/// The answer, statement, derivations, findings, tables, worked solutions and glossary.
[[nodiscard]] Section present(const PosedProblem& problem, const Comparison& comparison,
                              const AsTyped& typed = {});

}  // namespace ritzkit::dirichlet
