#pragma once

#include <ritzkit/deterministic/fem/module/discretisation.hpp>
#include <ritzkit/deterministic/fem/plan.hpp>

namespace ritzkit::dirichlet::fem {

/// The stage on a mesh of cells about twice as large, if there is one.
[[nodiscard]] std::optional<Stage> coarser(Stage stage);

/// Whether Gauss's rule suits all cells of the stage. Cells with a jump or a narrow feature take
/// so many points that a coarse mesh is no cheaper than a fine one.
[[nodiscard]] bool has_plain_data(const Job& job, const Stage& stage);

/// Nested iteration: the stages, the coarsest first, whose solutions lead up to a start for this
/// one. Each has a small share of the unknowns of the next.
///
/// Where the data are smooth they have a higher degree. That leaves them nearer to the exact
/// solution, whose nodal values are in turn far nearer to this stage's than its error suggests.
[[nodiscard]] std::vector<Stage> lead_in(const Job& job, Stage stage);

}  // namespace ritzkit::dirichlet::fem
