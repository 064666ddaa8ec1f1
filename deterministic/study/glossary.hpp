#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/common/study/as_typed.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

namespace ritzkit::dirichlet {

/// Puts the symbols of the statement and of the methods into the glossary, with F and the gap.
/// Other columns are defined where they are made.
void define_symbols(const PosedProblem& problem, const AsTyped& typed, const Comparison& comparison,
                    Section& section);

/// Whether F, and so the gap, has an integrating factor that varies.
[[nodiscard]] bool has_weighted_gap(const PosedProblem& problem);

}  // namespace ritzkit::dirichlet
