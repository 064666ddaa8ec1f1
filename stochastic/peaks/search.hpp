#pragma once

#include <ritzkit/stochastic/peaks/minima.hpp>

namespace ritzkit::bayes {

/// Looks for all the minima that have mass.
///
/// A generalised linear model has one for each value of its scales, so only their valleys are
/// followed. Any other is searched in independent rounds. A round descends from the best of many
/// random starts, and then looks around its lowest minimum for a lower: along each axis, with a few
/// coordinates drawn afresh, and at its mirror images. The search is settled when further rounds
/// come back to the same peaks and find no new mass.
/// Where a forward problem makes such rounds too dear, see dear_search.hpp.
///
/// Throws InputError if the energy is finite at no start.
[[nodiscard]] Minima find_minima(const Model& model, const Energy& energy);

}  // namespace ritzkit::bayes
