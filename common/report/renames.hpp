#pragma once

#include <filesystem>
#include <vector>

namespace ritzkit {

struct Rename {
  std::filesystem::path from, to;
};

/// Does all the renames in turn, or undoes them and throws std::system_error. A kill of this
/// process does not stop them half way, for a process of their own does them.
void rename_all(const std::vector<Rename>& renames);

}  // namespace ritzkit
