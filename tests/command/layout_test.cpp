// The rules by which the folders of the source may include each other.

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <set>
#include <string>
#include <utility>

namespace {

using Includes = std::set<std::pair<std::string, std::string>>;

/// Each folder with each other folder that a file in it includes from.
Includes includes_between_folders() {
  namespace fs = std::filesystem;
  const fs::path root = RITZKIT_SOURCE_DIR;
  const std::string start = "#include <ritzkit/";
  Includes found;
  for (const char* top : {"common", "deterministic", "stochastic"}) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root / top)) {
      const std::string from = entry.path().parent_path().lexically_relative(root).string();
      std::ifstream file(entry.path());
      for (std::string line; entry.is_regular_file() && std::getline(file, line);) {
        if (!line.starts_with(start)) continue;
        const std::string to = fs::path(line.substr(start.size())).parent_path().string();
        if (to != from) found.emplace(from, to);
      }
    }
  }
  return found;
}

TEST(Layout, NoTwoFoldersIncludeEachOther) {
  const Includes all = includes_between_folders();
  ASSERT_FALSE(all.empty());
  for (const auto& [from, to] : all)
    EXPECT_FALSE(all.contains({to, from})) << from << " and " << to;
}

TEST(Layout, TheSidesKnowNothingOfEachOtherAndCommonOfNeither) {
  const auto top = [](const std::string& folder) { return folder.substr(0, folder.find('/')); };
  for (const auto& [from, to] : includes_between_folders()) {
    EXPECT_TRUE(top(to) == "common" || top(to) == top(from)) << from << " includes " << to;
  }
}

TEST(Layout, NoNumericalCodeIncludesTheCommandOrTheReport) {
  const auto presents = [](const std::string& folder) {
    return folder.ends_with("/study") || folder.starts_with("common/report") ||
           folder == "common/python";
  };
  for (const auto& [from, to] : includes_between_folders()) {
    EXPECT_TRUE(presents(from) || !presents(to)) << from << " includes " << to;
  }
}

}  // namespace
