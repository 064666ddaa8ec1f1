#pragma once

#include <filesystem>

namespace ritzkit {

/// The least memory limit, in bytes, of this process's control group and of those above it, under
/// version 1 or 2; infinity if there is none. `root` holds /proc and /sys.
[[nodiscard]] double control_group_memory(const std::filesystem::path& root = "/");

}  // namespace ritzkit
