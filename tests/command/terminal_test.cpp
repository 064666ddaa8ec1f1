#include "command.hpp"

#include <algorithm>

namespace ritzkit {
namespace {

TEST_F(Command, TheFirstRunFitsATallScreenAndEndsWithTheSameAnswersAsTheFullOne) {
  constexpr int tall_screen = 60;
  const auto answers = [&] { return out.substr(out.find("\nAnswer (Dirichlet")); };
  ASSERT_EQ(shell("ritzkit run --figures none"), 0) << err;
  EXPECT_LE(std::ranges::count(out + err, '\n'), tall_screen);
  EXPECT_THAT(out, testing::Not(testing::HasSubstr("right-hand side")));
  const std::string brief = answers();
  EXPECT_THAT(brief, testing::HasSubstr("-45.726627"));

  ASSERT_EQ(shell("ritzkit run --figures none --tables"), 0) << err;
  EXPECT_THAT(out, testing::HasSubstr("right-hand side"));
  EXPECT_EQ(answers(), brief);
}

TEST_F(Command, NotesComeBeforeTheAnswer) {
  ASSERT_EQ(shell("ritzkit run regression --figures none 2>&1"), 0) << out;
  EXPECT_LT(out.rfind("note: "), out.find("\nAnswer"));
}

}  // namespace
}  // namespace ritzkit
