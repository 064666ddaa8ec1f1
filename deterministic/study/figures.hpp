#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

namespace ritzkit::dirichlet {

/// Adds the figures and the slider's frames.
void add_figures(const PosedProblem& problem, const Comparison& comparison, Section& section);

/// Adds a VTU file of the last solution of each series.
void add_fields(const PosedProblem& problem, const Comparison& comparison, Section& section);

}  // namespace ritzkit::dirichlet
