#pragma once

#include <ritzkit/common/machine.hpp>

#include <string_view>

namespace ritzkit::dirichlet {

/// Starts MPI, and unites this process with those that give the same `job`, to share their meshes.
/// Every process of the launch must call it. Without finite elements each works alone.
[[nodiscard]] Rank join_team(std::string_view job);

}  // namespace ritzkit::dirichlet
