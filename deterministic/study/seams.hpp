#pragma once

#include <ritzkit/deterministic/problem/problem.hpp>
#include <ritzkit/deterministic/study/canvas.hpp>

namespace ritzkit::dirichlet {

/// The lines across which the problem's data jump, as between two materials, tiles or groups of a
/// mesh, to be added to a `map` of the same view. A curve without points if there are none.
[[nodiscard]] Curve seam_lines(const PosedProblem& problem, const View& view = {});

/// The same on an interval: a vertical line at each jump, as high as the curves of the panel.
void add_seam_lines(const PosedProblem& problem, Panel& graph);

}  // namespace ritzkit::dirichlet
