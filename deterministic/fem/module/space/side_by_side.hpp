#pragma once

#include <ritzkit/common/machine.hpp>

namespace ritzkit::dirichlet::fem {

/// Runs two tasks, at once if there are threads, so that the loops of one fill the time in which
/// the other has a single thread. Unlike `both`, it suits tasks that may throw: neither has its
/// loops cut short, and if both fail, the first is reported. Not for ranks that share a mesh, which
/// must talk in a fixed order.
inline void side_by_side(const std::function<void()>& first, const std::function<void()>& second) {
  in_order(2, [&](std::size_t task) { (task == 0 ? first : second)(); }, [](std::size_t) {});
}

}  // namespace ritzkit::dirichlet::fem
