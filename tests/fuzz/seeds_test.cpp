// A seed that is refused would start the fuzzer at the first check, and not deep in its parser.

#include <ritzkit/common/core/files.hpp>

#include "readers.hpp"

#include <gtest/gtest.h>

namespace ritzkit::fuzz {
namespace {

void expect_seeds_are_read(const std::string& name, void (*reader)(const Text&)) {
  const std::string file = RITZKIT_SOURCE_DIR "/tests/fuzz/seeds/" + name + ".txt";
  const std::string all = read_text(file, 1 << 20)->text + '\n';
  int seeds = 0;
  for (std::size_t from = 0, to = 0; (to = all.find("\n\n", from)) != all.npos; from = to + 2) {
    EXPECT_NO_THROW(reader(all.substr(from, to - from))) << all.substr(from, to - from);
    ++seeds;
  }
  EXPECT_GT(seeds, 0) << name;
}

TEST(Fuzzing, EverySeedIsValid) {
  expect_seeds_are_read("formula", formula);
  expect_seeds_are_read("functional", functional);
  expect_seeds_are_read("equation", equation);
  expect_seeds_are_read("conditions", conditions);
  expect_seeds_are_read("model", model);
  expect_seeds_are_read("data", data);
}

}  // namespace
}  // namespace ritzkit::fuzz
