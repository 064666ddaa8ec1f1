// What the manual shows of a run is what the run prints. A block fenced as `output` belongs to the
// last study or shell block above it; a study is run with --tables. The block may leave out lines,
// columns and digits.

#include "command.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <sstream>
#include <utility>

namespace ritzkit {
namespace {

const fs::path manual_folder = fs::path(RITZKIT_SOURCE_DIR) / "docs";

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::vector<std::string> words_of(const std::string& line) {
  std::istringstream stream(line);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::optional<double> number_in(const std::string& word) {
  char* end = nullptr;
  const double value = std::strtod(word.c_str(), &end);
  return *end == '\0' ? std::optional(value) : std::nullopt;
}

/// One unit in the last place of a number with a decimal point, as 1e-5 for 2.94e-03.
double last_place(const std::string& number) {
  const std::size_t e = std::min(number.find('e'), number.size());
  const int exponent = e < number.size() ? std::stoi(number.substr(e + 1)) : 0;
  const int decimals = static_cast<int>(e - number.find('.') - 1);
  return std::pow(10.0, exponent - decimals);
}

bool same_word(const std::string& shown, const std::string& printed) {
  constexpr double places = 1.01;      // Another processor may round the last digit the other way.
  constexpr double round_off = 1e-10;  // An error below this differs from processor to processor.
  const std::optional<double> a = number_in(shown), b = number_in(printed);
  if (!a || !b || shown.find('.') == shown.npos) return shown == printed;
  return std::abs(*a - *b) <= std::max(places * last_place(shown), round_off);
}

/// Whether the words of one line stand in the other, in their order.
bool is_excerpt(const std::string& shown, const std::string& printed) {
  const std::vector<std::string> wanted = words_of(shown);
  auto next = wanted.begin();
  for (const std::string& word : words_of(printed)) {
    if (next != wanted.end() && same_word(*next, word)) ++next;
  }
  return next == wanted.end();
}

/// The first line of `shown` that `printed` does not have in its turn.
std::optional<std::string> first_missing(const std::string& shown, const std::string& printed) {
  const std::vector<std::string> lines = lines_of(printed);
  auto from = lines.begin();
  for (const std::string& line : lines_of(shown)) {
    if (line.empty()) continue;
    from = std::find_if(from, lines.end(), [&](const auto& l) { return is_excerpt(line, l); });
    if (from == lines.end()) return line;
    ++from;
  }
  return std::nullopt;
}

struct FencedBlock {
  std::string language;
  std::string text;
  std::string prose;  ///< Between the block before and this one.
};

std::vector<FencedBlock> blocks_of(const std::string& page) {
  std::vector<FencedBlock> blocks;
  FencedBlock block;
  bool inside = false;
  for (const std::string& line : lines_of(page)) {
    if (!line.starts_with("```")) {
      (inside ? block.text : block.prose) += line + '\n';
      continue;
    }
    if (inside) {
      blocks.push_back(std::exchange(block, {}));
    } else {
      block.language = line.substr(3);
    }
    inside = !inside;
  }
  return blocks;
}

/// The file that the prose tells the reader to save a study as.
std::string file_named_in(const std::string& prose) {
  const std::string extension = ".toml";
  const std::size_t end = prose.rfind(extension + '`');
  if (end == prose.npos) return "study.toml";
  const std::size_t start = prose.rfind('`', end) + 1;
  return prose.substr(start, end - start) + extension;
}

/// The lines of a shell block that neither build nor open a window, with no figures drawn.
std::string commands_in(const std::string& block) {
  std::string commands = "true";
  for (const std::string& line : lines_of(block)) {
    if (line.starts_with("ritzkit run")) {
      commands += " && " + line + " --figures none";
    } else if (line.starts_with("ritzkit ") || line.starts_with("sed ")) {
      commands += " && " + line;
    }
  }
  return commands;
}

TEST(ManualExcerpt, MayLeaveThingsOutButNotChangeThem) {
  const std::string printed = "terms F gap\n1 -2.222222 2.70e-02\n2 -2.246290 2.94e-03\n";
  EXPECT_FALSE(first_missing("terms gap\n2 2.9e-03\n", printed));
  EXPECT_FALSE(first_missing("2 -2.2463\n", printed));
  EXPECT_TRUE(first_missing("2 -2.2466\n", printed));
  EXPECT_TRUE(first_missing("2 2.94e-04\n", printed));
  EXPECT_TRUE(first_missing("3 -2.2463\n", printed));
  EXPECT_TRUE(first_missing("gap F\n", printed));
  EXPECT_TRUE(first_missing("2 -2.2463\n1 -2.2222\n", printed));
}

TEST_F(Command, EveryOutputInTheManualIsWhatTheRunPrints) {
  int outputs = 0;
  for (const fs::path& page : fs::directory_iterator(manual_folder)) {
    if (page.extension() != ".md") continue;
    std::string commands;  // They run when an output needs them.
    for (const FencedBlock& block : blocks_of(content(page))) {
      if (block.language == "toml") {
        const std::string file = file_named_in(block.prose);
        write_text(scratch.path() / file, block.text);
        commands = fmt::format("ritzkit run '{}' --tables --figures none", file);
      } else if (block.language == "sh") {
        commands = commands_in(block.text);
      } else if (block.language == "output") {
        if (!commands.empty()) shell(std::exchange(commands, {}));
        EXPECT_EQ(first_missing(block.text, out + err), std::nullopt) << page << '\n' << out << err;
        ++outputs;
      }
    }
  }
  EXPECT_GT(outputs, 0);
}

}  // namespace
}  // namespace ritzkit
