#pragma once

#include <ritzkit/deterministic/problem/potential.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <cmath>
#include <vector>

namespace ritzkit::dirichlet {

struct Extreme {
  double value = -HUGE_VAL;
  Points at;            ///< One row.
  double largest = 0;   ///< Of the absolute values that were seen, and the typical size.
  bool settled = true;  ///< If not, it still grew as the search closed in, and may be infinite.
};

/// The greatest value of a formula in the coordinates and the jet, over the domain or over some
/// parts of its boundary. The best of many samples are each followed to their local maximum.
[[nodiscard]] Extreme greatest(const Formula& f, const Potential& phi, const PosedProblem& problem,
                               const std::vector<int>& parts, double typical_size);

}  // namespace ritzkit::dirichlet
