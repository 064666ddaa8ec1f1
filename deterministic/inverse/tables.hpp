#pragma once

#include <ritzkit/common/variational/discrete.hpp>
#include <ritzkit/deterministic/bending/basis.hpp>
#include <ritzkit/deterministic/problem/tabulated.hpp>

#include <functional>

/// Bases as tables. `order` is that of the highest derivative in an integral.
namespace ritzkit::dirichlet::inverse {

/// Functions that are not 0 anywhere in particular.
struct GlobalFunctions {
  Index count = 0;

  /// In the layout of a Space, with the derivatives up to that order at least.
  std::function<Matrix(const Points& points, int order)> table;

  bool orthogonal = false;  ///< If not, they are mixed into orthonormal ones.
  bool singular = false;    ///< Whether they or their lift may be 0/0 on the boundary.
};

/// Throws InputError if the tables would not fit in memory.
[[nodiscard]] TabulatedBasis tabulate_global(const PosedProblem& problem, GlobalFunctions functions,
                                             const DomainRule& rule, int order);

/// The rule has a block for each cell.
[[nodiscard]] TabulatedBasis tabulate_hermite(const bending::SharedBasis& basis,
                                              const DomainRule& rule, int order);

/// The continuous polynomials of a degree between the nodes of an interval. The rule has a block
/// for each piece.
[[nodiscard]] TabulatedBasis tabulate_pieces(const PosedProblem& problem,
                                             const std::vector<double>& nodes, int degree,
                                             const DomainRule& rule, int order);

}  // namespace ritzkit::dirichlet::inverse
