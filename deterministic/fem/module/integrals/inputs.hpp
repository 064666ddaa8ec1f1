#pragma once

#include <ritzkit/common/formula/formula.hpp>

#include <string>
#include <vector>

/// The variables that a formula may have at a quadrature point.
namespace ritzkit::dirichlet::fem {

/// x, y, z, then the normal's nx, ny, nz, as far as the dimension goes.
[[nodiscard]] std::vector<std::string> point_names(int dimension);

/// The coordinates of the cell's centre.
[[nodiscard]] std::vector<std::string> centre_names(int dimension);

/// For a mesh that is fitted to jumps: the formula with its comparisons of coordinates decided at
/// the centre of the cell. Where that carries a piece beyond the place that it is defined in, it is
/// the formula itself.
[[nodiscard]] Formula on_side_of_centre(const Formula& f, int dimension);

}  // namespace ritzkit::dirichlet::fem
