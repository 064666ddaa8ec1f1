#pragma once

#include <ritzkit/common/core/error.hpp>
#include <ritzkit/deterministic/fem/mesh/cells.hpp>

#include <functional>

namespace ritzkit::dirichlet::fem {

/// Cells that touch or overlap without sharing nodes pass no flux, which is seldom meant. Throws
/// InputError where they do, unless they are of one piece and one of their faces `may_be_slit`.
void require_shared_nodes(const Cells& cells, const std::function<bool(const Face&)>& may_be_slit,
                          const Location& location);

}  // namespace ritzkit::dirichlet::fem
