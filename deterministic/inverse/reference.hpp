#pragma once

#include <ritzkit/common/variational/forward.hpp>
#include <ritzkit/deterministic/inverse/choice.hpp>
#include <ritzkit/deterministic/inverse/parametric.hpp>

#include <optional>
#include <stop_token>

namespace ritzkit::dirichlet::inverse {

/// The observables at one θ by the ordinary solver, far more accurately than the choice gives them.
/// Nothing if that fails, or its own checks do.
[[nodiscard]] std::optional<Vector> reference_values(const ParametricProblem& problem,
                                                     const Choice& choice,
                                                     const std::vector<Observable>& observables,
                                                     const Vector& theta,
                                                     const std::stop_token& stop);

}  // namespace ritzkit::dirichlet::inverse
