#pragma once

#include <ritzkit/deterministic/forward/jacobian.hpp>

namespace ritzkit::forward {

/// Newton's method in all lanes at once, each with its own step lengths and its own end.
///
/// It starts from the workspace's unknowns. For a functional F the outputs of `merit` are the
/// magnitude of F and then F, and it seeks a minimum; for a weak form there is only the magnitude.
/// It leaves the factors at the solution, and returns those `wanted` lanes that have one.
[[nodiscard]] Mask newton(const Jacobian& jacobian, const Circuit& merit, const Layout& layout,
                          Workspace& work, Factors& factors, const Mask& wanted, bool is_shared);

}  // namespace ritzkit::forward
