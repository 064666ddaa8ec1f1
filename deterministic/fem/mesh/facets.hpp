#pragma once

#include <ritzkit/deterministic/fem/mesh/cells.hpp>

#include <vector>

namespace ritzkit::dirichlet::fem {

/// A function whose zeros a mesh follows, and for each vertex whether it is one of them.
struct FittedLevel {
  Program level;
  std::vector<bool> on_it;
};

/// Bends the facets of straight simplices onto the zeros that their corners lie on, where that
/// folds no cell. Returns the share of each cell that still lies between a facet and its zeros.
[[nodiscard]] Vector bend_facets(const std::vector<FittedLevel>& levels, Cells& cells);

}  // namespace ritzkit::dirichlet::fem
