#pragma once

#include <ritzkit/common/study/study.hpp>

#include <string_view>
#include <vector>

namespace ritzkit {

/// A file built into the command: a study, or the data of one.
struct ExampleFile {
  std::string_view name;  ///< "paired.toml"
  std::string_view text;
};

/// The `ritzkit` command. Returns its exit status: 0 done, 1 a solve failed, 2 the input is wrong.
int command(int argc, const char* const* argv, const std::vector<ProblemKind>& kinds,
            const std::vector<ExampleFile>& examples);

}  // namespace ritzkit
