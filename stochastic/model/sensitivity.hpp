#pragma once

#include <ritzkit/common/variational/forward.hpp>

#include <memory>

/// A forward map's Jacobian J = ∂y/∂θ as a dense matrix, where that is cheaper than its solves.
namespace ritzkit::bayes {

/// The solution at one θ with these many entries, made linear: the same values and J, and no
/// curvature. If there are fewer observables than entries, J is tabulated by adjoints.
[[nodiscard]] std::shared_ptr<ForwardSolution> linearised(std::shared_ptr<ForwardSolution> solution,
                                                          Index parameters);

/// A linear map as y(0) + J θ, if that product is cheaper than a solve. Any other as it is.
[[nodiscard]] std::shared_ptr<const ForwardMap> tabulated_if_linear(
    std::shared_ptr<const ForwardMap> map, Index parameters, Index observables);

/// Directions that are given to one solution at a time. It keeps the states of so many between
/// `tangent` and `curvature`.
inline constexpr Index directions_at_once = ForwardMap::lanes;

}  // namespace ritzkit::bayes
