#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ritzkit {

struct Arguments {
  enum class Verb : std::uint8_t { run, check, examples };

  Verb verb = Verb::run;
  std::string study;  ///< Or the name of an example; may be empty.
  std::string out;
  std::vector<std::string> formats{"svg", "pdf", "png"};
  std::vector<std::string> settings;
  bool fields = false;
  bool tables = false;  ///< Whether to print them all.
  bool quiet = false;
  int threads = 0;  ///< 0 for all cores.
  std::uint64_t seed = 1;
};

/// Nothing if the command line asked for help or the version, which is then printed.
/// Throws InputError.
[[nodiscard]] std::optional<Arguments> parse_arguments(int argc, const char* const* argv);

}  // namespace ritzkit
