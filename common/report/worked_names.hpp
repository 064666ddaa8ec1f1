#pragma once

#include <ritzkit/common/report/series_table.hpp>

#include <string>
#include <vector>

namespace ritzkit {

/// The name of the file of each worked solution of a section, without its extension.
[[nodiscard]] inline std::vector<std::string> worked_names(const Section& section) {
  FileNames unique;
  std::vector<std::string> names;
  for (const WorkedSolution& worked : section.worked) {
    const bool marked = worked.name.find("worked") != std::string::npos;
    names.push_back(unique(qualified(section, (marked ? "" : "worked-") + worked.name)));
  }
  return names;
}

}  // namespace ritzkit
