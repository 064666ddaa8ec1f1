#pragma once

#include <ritzkit/deterministic/fem/plan.hpp>
#include <ritzkit/deterministic/problem/tabulated.hpp>

namespace ritzkit::dirichlet::fem {

/// Which elements to tabulate.
struct ElementRequest {
  Fem method;  ///< For its coarse mesh. With `adapt`, simplices are fitted to the jumps.
  Stage stage;

  /// If given, the coarse mesh of a box has these lines along each axis.
  std::vector<std::vector<double>> lines;

  /// The cells at these points are halved so many times more, as are those that fit a jump badly.
  Points corners;
  int grading = 0;

  bool lean = false;  ///< Whether the rule has no more points than smooth data need.
};

/// The mesh and the essential parts are those of `problem`. The rule follows the data of `rules`,
/// and covers the parts that its functional has integrals on.
[[nodiscard]] TabulatedBasis tabulate(const PosedProblem& problem, const PosedProblem& rules,
                                      const ElementRequest& request);

}  // namespace ritzkit::dirichlet::fem
