#pragma once

#include <ritzkit/common/study/side.hpp>
#include <ritzkit/deterministic/dirichlet.hpp>

#include <vector>

namespace ritzkit::dirichlet {

/// The statement, derivations, findings, tables and worked solutions.
[[nodiscard]] Section present(const PosedProblem& problem, const Comparison& comparison);

/// Adds the figures and the slider's frames.
void add_figures(const PosedProblem& problem, const Comparison& comparison, Section& section);

/// Adds a VTU file of the last solution of each series.
void add_fields(const PosedProblem& problem, const Comparison& comparison, Section& section);

/// Adds the values at the probes against the swept value.
void add_sweep_figure(const PosedProblem& problem, const Sweep& sweep, Section& section);

}  // namespace ritzkit::dirichlet
