#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>

#include <functional>

namespace ritzkit {

using LinearMap = std::function<Vector(const Vector&)>;

/// The largest eigenvalue of a symmetric map of n numbers, from below and to about two digits, by
/// Lanczos's method.
[[nodiscard]] double largest_eigenvalue(const LinearMap& map, Index n);

}  // namespace ritzkit
