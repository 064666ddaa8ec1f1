#pragma once

#include <ritzkit/common/core/files.hpp>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <sys/wait.h>

#include <cstdlib>

/// Runs the built command as a user does.
namespace ritzkit {

namespace fs = std::filesystem;
using nlohmann::json;

inline std::string content(const fs::path& file) { return read_text(file, 1 << 28)->text; }

class Command : public testing::Test {
 protected:
  /// Runs a shell line in the scratch folder, with the built command on the path.
  int shell(const std::string& line) {
    const int status =
        std::system(fmt::format("cd '{}' && PATH='{}':$PATH && ({}) >stdout 2>stderr",
                                scratch.path().string(), RITZKIT_BINARY_DIR, line)
                        .c_str());
    out = content(scratch.path() / "stdout");
    err = content(scratch.path() / "stderr");
    return WEXITSTATUS(status);
  }

  int run(const std::string& study, const std::string& options = "",
          const std::string& before = "") {
    write_text(scratch.path() / "a.toml", study);
    return shell(before + " ritzkit run a.toml --figures none " + options);
  }

  json results(const std::string& file = "results.json") const {
    return json::parse(content(scratch.path() / "a-results" / file));
  }

  TemporaryFolder scratch;
  std::string out, err;
};

}  // namespace ritzkit
