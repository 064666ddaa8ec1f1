#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/stochastic/model/model.hpp>

namespace ritzkit::bayes {

/// The densities of one solve: overlays, marginals, contours, paths, and the slider's frames.
void add_figures(const Model& model, const Comparison& comparison, Section& section);

/// Mean and variance against the swept value, as in the paper's Fig. 3.
void add_sweep_figure(const Sweep& sweep, Section& section);

}  // namespace ritzkit::bayes
