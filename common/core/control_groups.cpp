#include <ritzkit/common/core/control_groups.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <string>

namespace ritzkit {
namespace {

namespace fs = std::filesystem;

/// The least number in the files of this name from `mount` down to `group`. In a container the
/// mount may be the group itself, and the folders below it are then missing.
double least_limit(fs::path mount, const fs::path& group, const char* name) {
  const auto limit_in = [&](const fs::path& folder) {
    std::uint64_t bytes = 0;  // "max" is no number, and no limit.
    return std::ifstream(folder / name) >> bytes ? static_cast<double>(bytes) : HUGE_VAL;
  };
  double least = limit_in(mount);
  for (const fs::path& step : group.relative_path())
    least = std::min(least, limit_in(mount /= step));
  return least;
}

}  // namespace

double control_group_memory(const fs::path& root) {
  const fs::path mount = root / "sys/fs/cgroup";
  double least = HUGE_VAL;
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string number, controllers, group; std::getline(lines, number, ':') &&
                                               std::getline(lines, controllers, ':') &&
                                               std::getline(lines, group);) {
    if (controllers.empty()) {
      least = std::min(least, least_limit(mount, group, "memory.max"));
    } else if (("," + controllers + ",").find(",memory,") != std::string::npos) {
      least = std::min(least, least_limit(mount / "memory", group, "memory.limit_in_bytes"));
    }
  }
  return least;
}

}  // namespace ritzkit
