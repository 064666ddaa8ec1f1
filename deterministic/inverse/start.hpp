#pragma once

#include <ritzkit/deterministic/inverse/trials.hpp>

#include <functional>

namespace ritzkit::dirichlet::inverse {

/// The `start` of a `forward::Discretised`. For an initial value problem it gives the coefficients
/// that come nearest to its `March`; any other has none.
[[nodiscard]] std::function<Points(const Points& theta)> newton_start(
    const ParametricProblem& problem, const PosedPair& pair, const Trial& trial);

}  // namespace ritzkit::dirichlet::inverse
