#include <ritzkit/common/files.hpp>
#include <ritzkit/common/study/data_file.hpp>
#include <ritzkit/common/study/entry.hpp>
#include <ritzkit/common/study/results_folder.hpp>

#include <gmock/gmock.h>

namespace ritzkit {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::shared_ptr<const Source> saved(const std::string& name, const std::string& bytes) {
  const TemporaryFolder folder;
  write_text(folder.path() / name, bytes);
  return read_text(folder.path() / name, 1 << 20);
}

std::vector<double> column(const std::string& bytes, const std::string& name = "y") {
  const DataFile file(saved("data.csv", bytes));
  const Array values = file.column(file.find(name).value()).values;
  return {values.begin(), values.end()};
}

std::string refusal(const std::function<void()>& read) {
  try {
    read();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(DataFile, EveryWayOfSavingGivesTheSameNumbers) {
  for (const char* bytes : {
           "x,y\n1,1.5\n2,-2\n3,1000.25\n",
           "\uFEFFx,y\r\n1,1.5\r\n2,-2\r\n3,1000.25",
           "x,y\r1,1.5\r2,-2\r3,1000.25\r",
           "x;Y\n1;1,5\n2;−2\n3;1.000,25\n",
           "x\ty (mg)\n1\t1,5\n2\t-2\n3\t1 000,25\n",
           "x,y\n1,\"1,5\"\n2,-2\n3,\"1000,25\"\n",
           "Run 2, as measured\n\nx,y,note\n1,1.5,\n\n,,\n2,-2,\"a, b\nc\"\n3,\"1,000.25\",\n",
           "Title;;\nrun;7;\n;;\nx;y;\n1;1,5;\n2;-2;\n3;1000,25;\n",
           "sep=;\nx;y\n1;1,5\n2;-2\n3;1000,25\n",
           "# made by hand\nx, y\n1, +1.5\n2, -2e0\n3, 1000.25\n\n\n",
           "\"\",\"x\",\"y\"\n\"1\",1,1.5\n\"2\",2,-2\n\"3\",3,1000.25\n",
           "\"x\" \"y\"\n\"1\" 1 1.5\n\"2\" 2 -2\n\"3\" 3 1000.25\n",
           "x    y\n1   1.5\n2    -2\n3  1000.25\n",
           "y\n1.5\n-2\n1000.25\n",
           "Lengths in mm\ny\n1,5\n-2\n1000,25\n",
       }) {
    EXPECT_THAT(column(bytes), ElementsAre(1.5, -2, 1000.25)) << bytes;
  }
}

TEST(DataFile, HeadersCanBeNamedInAModel) {
  const std::string bytes = "Sepal.Length,dose (mg),ok,site\n1,2,TRUE,b\n1,2,FALSE,a\n1,2,TRUE,b\n";
  EXPECT_EQ(column(bytes, "sepal_length")[0], 1);
  for (const char* name : {"dose", "dose_mg", "dose (mg)"}) EXPECT_EQ(column(bytes, name)[0], 2);
  EXPECT_THAT(column(bytes, "ok"), ElementsAre(1, 0, 1));
  EXPECT_THAT(column(bytes, "site"), ElementsAre(1, 2, 1));
}

TEST(DataFile, WhatIsMissingOrAmbiguousIsRefusedWithItsLine) {
  const auto refused = [](const std::string& bytes) { return refusal([&] { column(bytes); }); };
  EXPECT_THAT(refused("x,y\n1,2\n2,\n3,4\n"),
              AllOf(HasSubstr("data.csv:3:3"), HasSubstr("no value")));
  EXPECT_THAT(refused("x,y\nNA,NA\n3,4\n"), HasSubstr("data.csv:2"));
  EXPECT_THAT(refused("x,y\na,\nb,4\n"), HasSubstr("data.csv:2"));
  EXPECT_THAT(refused("y\n1\n\n3\n4\n"), HasSubstr("data.csv:3"));
  EXPECT_THAT(refused("x,y\n1,2\n2,<0.1\n"), HasSubstr("\"<0.1\" is none"));
  EXPECT_THAT(refused("x,y\n1,\"1,234\"\n"), HasSubstr("ambiguous"));
  EXPECT_THAT(refused("x;y\n1;2,5\n1;1.234\n"),
              AllOf(HasSubstr("data.csv:3"), HasSubstr("ambiguous")));
  EXPECT_THAT(refused("x,y\n1,2,5\n4,3,5\n"), HasSubstr("3 cells"));
  EXPECT_THAT(refused("x,y\na,1\nb,2\nTotal,3\n"), HasSubstr("sums up"));
  EXPECT_THAT(refused("y,y\n1,2\n"), HasSubstr("could mean"));
  EXPECT_THAT(refused("1,2\n3,4\n"), HasSubstr("header"));
  EXPECT_THAT(refused("x,y\n1,\"2\n3,4\n"), HasSubstr("never closed"));
  EXPECT_THAT(refused("x,y\ncaf\xE9,2\n"), AllOf(HasSubstr("data.csv:2:4"), HasSubstr("UTF-8")));
}

// Found by the fuzzer: text that a program hands over has not had its line ends made plain.
TEST(DataFile, ACarriageReturnAloneEndsNoRow) {
  EXPECT_EQ(DataFile(Text("x,y\r\n1,2\r\n").location.source).column(1).values(0), 2);
  EXPECT_THAT(refusal([] { DataFile(Text(" a.\r2 a").location.source); }), HasSubstr("no data"));
}

TEST(Toml, MistakesShowTheRightSpelling) {
  const auto refused = [](const std::string& bytes) {
    return refusal([&] { (void)parse_toml(saved("a.toml", bytes)).at("k").sizes({}, 0, 100); });
  };
  EXPECT_THAT(refused("\nk = “1..3”"), AllOf(HasSubstr("a.toml:2:5"), HasSubstr("k = \"1..3\"")));
  EXPECT_THAT(refused("k = 1..3"), HasSubstr("k = \"1..3\""));
  EXPECT_THAT(refused("k = \"1-3\""), HasSubstr("\"1..3\""));
  EXPECT_THAT(refused("k = 2.5"), HasSubstr("whole number"));
  EXPECT_THAT(refused("k = \"\"\"\r\n1 +\r\n  n\"\"\""), HasSubstr("a.toml:3:3"));
}

TEST(Toml, KeysKeepTheOrderOfTheFile) {
  const Entry root = parse_toml(saved("a.toml", "κ = [4, \"1..2\", \"2*3\"]\na = 1"));
  EXPECT_THAT(root.members()[0].sizes({}, 0, 9), ElementsAre(1, 2, 4, 6));
}

class Folder : public testing::Test {
 protected:
  void run(const std::vector<std::string>& files, const std::string& text) {
    ResultsFolder(out).replace([&](const fs::path& staged) {
      for (const std::string& file : files) write_text(staged / file, text);
      if (text == "fail") throw std::runtime_error("the disk is full");
    });
  }
  std::string content(const std::string& file) const { return read_text(out / file, 100)->text; }

  TemporaryFolder scratch;
  fs::path out = scratch.path() / "out";
};

TEST_F(Folder, ARerunReplacesOurFilesAndNoOthers) {
  run({"results.json", "figures/old.svg", "tables/a.csv"}, "first");
  write_text(out / "tables/mine.csv", "mine");
  write_text(out / "report.html", "mine");
  run({"results.json", "report.html"}, "second");
  EXPECT_EQ(content("results.json"), "second");
  EXPECT_FALSE(fs::exists(out / "figures") || fs::exists(out / "tables/a.csv"));
  EXPECT_EQ(content("tables/mine.csv"), "mine");
  EXPECT_EQ(content("report.html"), "mine");
  EXPECT_EQ(content("report.1.html"), "second");
}

TEST_F(Folder, AFailureLeavesTheEarlierResultsWhole) {
  run({"results.json", "tables/a.csv"}, "first");
  EXPECT_THROW(run({"results.json"}, "fail"), std::runtime_error);
  EXPECT_EQ(content("results.json"), "first");
  EXPECT_EQ(std::distance(fs::directory_iterator(out), {}), 3);  // With the list of our files.
}

}  // namespace
}  // namespace ritzkit
