#pragma once

#include <ritzkit/deterministic/problem/problem.hpp>

/// Between a functional and the keys k, c, f of the Dirichlet integral.
namespace ritzkit::dirichlet {

/// Looks at the problem's `functional`. If that is the Dirichlet integral plus a constant, it is
/// replaced by k, c, f, the natural conditions, the loads and the offset, which every fast path
/// works on. A factor in front stays in those, so F is the same number for every φ.
void reduce(PosedProblem& problem);

/// What the methods minimise: the problem's `functional`, or else its Dirichlet integral without
/// the offset.
[[nodiscard]] Functional as_functional(const PosedProblem& problem);

}  // namespace ritzkit::dirichlet
