#pragma once

#include <ritzkit/common/variational/row.hpp>

namespace ritzkit::dirichlet {

/// Gives each small row of an eigenvalue problem the detail `system`: its `matrix` K, its `mass` M
/// and its `vectors`, each scaled so that its first entry that is not 0 is 1. Up to three unknowns
/// it also has the `characteristic` polynomial det(K − λM), with the highest power first.
void write_out_modes(Series& series);

}  // namespace ritzkit::dirichlet
