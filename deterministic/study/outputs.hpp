#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

/// The numbers that a study asks for: outputs, values at probes, and cuts.
namespace ritzkit::dirichlet {

/// "φ(0.5, 0.25)"
[[nodiscard]] std::string probe_name(const PosedProblem& problem, Index probe);

/// Their tables and columns.
void present_outputs(const PosedProblem& problem, const Comparison& comparison, Section& section);

void add_output_figures(const PosedProblem& problem, const Comparison& comparison,
                        Section& section);

/// The outputs and the values at the probes against the swept value.
void add_sweep_figures(const PosedProblem& problem, const Sweep& sweep, Section& section);

}  // namespace ritzkit::dirichlet
