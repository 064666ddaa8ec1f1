#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/stochastic/ising/ising.hpp>

namespace ritzkit::ising {

/// Each spin's magnetisation; null unless the row is a mean field's and still has its solution.
[[nodiscard]] const Array* magnetisations(const Row& row);

/// The magnetisation of each spin, and the slider's frames.
void add_figures(const Problem& problem, const Comparison& comparison, Section& section);

/// The magnetisation and the free energy over a sweep: against temperature if beta is swept, and
/// with Onsager's curves if they apply. `problem` is null if more than its beta changes.
void add_sweep_figures(Section& section, const Sweep& sweep, const Problem* problem);

}  // namespace ritzkit::ising
