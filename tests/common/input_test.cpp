#include <ritzkit/common/core/files.hpp>
#include <ritzkit/common/data/data_file.hpp>
#include <ritzkit/common/report/results_folder.hpp>
#include <ritzkit/common/study/entry.hpp>

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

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
           "x,y,note\n1,1.5,ok\n2,-2,late; again\n3,1000.25,wet; windy\n",
           "x,y,note\n1,1.5,a; b\n2,-2,see; 2\n3,1000.25,a\tb; 3\n",
           "x,y,a; b\n1,1.5,a; b\n2,-2,c; d\n3,1000.25,e; f\n",
           "x y note\n1 1.5 a;b\n2 -2 c;d\n3 1000.25 e;f\n",
           "Dose, mg;y;a, b\n1,5;1,5;c, d\n2,5;-2;e, f\n3,5;1000,25;g, h\n",
           "x,y\n5\" nail,1.5\n\"a \"\"big\"\" one\",-2\n2\" nail,1000.25\n",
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
  EXPECT_THAT(refused("y\n\"\"\n3\n4\n"), HasSubstr("data.csv:2"));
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

TEST(DataFile, AStrayQuoteJoinsNoRowsAndShiftsNoCells) {
  const auto refused = [](const std::string& bytes) { return refusal([&] { column(bytes); }); };
  for (const char* bytes :
       {"x,y\nA,1\n\"Big\" B,100\nC,100\n\"E, F\",1\nG,1\n",
        "x,y\nA,1\n\"Big B,100\nC,100\n\"E, F\",1\nG,1\n",
        "x,y,z,w\nA,1,a,2\n\"Big\" B,100,\"b\",3\n", "y,note\n1,dry\n2,\"\n3,\"\n4,wet\n"}) {
    EXPECT_THAT(refused(bytes), AllOf(HasSubstr("data.csv:3"), HasSubstr("quote"))) << bytes;
  }
}

TEST(DataFile, InOneColumnAPointIsDecimalAndACommaMustBeSettled) {
  EXPECT_THAT(column("y\n1.917\n3.083\n"), ElementsAre(1.917, 3.083));
  EXPECT_THAT(column("y\n1,917\n3,5\n"), ElementsAre(1.917, 3.5));
  EXPECT_THAT(refusal([] { column("y\n1,917\n3,083\n"); }), HasSubstr("ambiguous"));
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

TEST(Toml, NestingIsLimitedInEveryForm) {
  const auto repeated = [](const std::string& piece) {
    std::string text;
    for (int i = 0; i < 30'000; ++i) text += piece;
    return text;
  };
  const auto refused = [](const std::string& text) {
    return refusal([&] { (void)parse_toml(saved("a.toml", text)); });
  };
  const std::string key = repeated("a.") + "a";
  for (const std::string& text :
       {key + " = 1", "[" + key + "]", "[[" + key + "]]", "k = { " + key + " = 1 }",
        repeated("'=' . ") + "a = 1", "s = \"\"\"a\"\"\"\"\nt = '\\'\n" + key + " = 1"}) {
    EXPECT_THAT(refused(text), HasSubstr("30001 parts")) << text.substr(0, 30);
  }
  EXPECT_THAT(refused("k = " + repeated("[")), HasSubstr("too deeply"));
  EXPECT_THAT(refused("k = " + repeated("{ a = ")), HasSubstr("too deeply"));
  EXPECT_EQ(refused("k = '" + key + " = 1' # " + key + " = 1"), "accepted");
}

TEST(Toml, TextOfAnyScriptArrivesAsItWasTyped) {
  const Entry root = parse_toml(saved("a.toml", "θ = { é = \"\"\"\\\n  π² − 中ー\"\"\" }"));
  EXPECT_EQ(root.at("θ").at("é").string, "π² − 中ー");
  EXPECT_THAT(refusal([] { (void)parse_toml(saved("a.toml", "θ = π")); }),
              AllOf(HasSubstr("a.toml:1:5"), HasSubstr("θ = \"π\"")));
}

class Folder : public testing::Test {
 protected:
  std::vector<std::string> run(const std::vector<std::string>& files, const std::string& text) {
    return ResultsFolder(out).replace([&](const fs::path& staged) {
      for (const std::string& file : files) write_text(staged / file, text);
      if (text == "fail") throw std::runtime_error("the disk is full");
    });
  }
  std::string content(const std::string& file) const { return read_text(out / file, 1000)->text; }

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

TEST_F(Folder, AnEditedScriptIsKeptAndTheRunSaysSo) {
  const std::vector<std::string> files{"figures/a.gp", "figures/b.gp", "results.json"};
  run(files, "first\n");
  const std::string edited = "set grid\n" + content("figures/a.gp");
  write_text(out / "figures/a.gp", edited);
  EXPECT_THAT(run(files, "second\n"), testing::Contains(HasSubstr("a.gp was edited")));
  run(files, "third\n");
  EXPECT_EQ(content("figures/a.gp"), edited);
  EXPECT_TRUE(content("figures/a.1.gp").starts_with("third"));
  EXPECT_TRUE(content("figures/b.gp").starts_with("third"));
}

TEST_F(Folder, AScriptWithoutAChecksumIsJudgedByItsAge) {
  write_text(out / ".ritzkit-files", "a.gp\nb.gp\nresults.json\n");
  for (const char* file : {"a.gp", "b.gp", "results.json"}) write_text(out / file, "old");
  fs::last_write_time(out / "a.gp", fs::file_time_type::clock::now() + std::chrono::seconds(9));
  run({"results.json"}, "new");
  EXPECT_EQ(content("a.gp"), "old");
  EXPECT_FALSE(fs::exists(out / "b.gp"));
}

/// Two runs of many files, some of which only one of them has.
class TwoRuns : public Folder {
 protected:
  void run_as(const std::string& name) {
    std::vector<std::string> files{"results.json"};
    for (int i = 0; i < 20; ++i) {
      files.insert(files.end(),
                   {"tables/" + std::to_string(i), "tables/" + name + std::to_string(i)});
    }
    run(files, name);
  }

  pid_t repeat_in_child(const std::vector<std::string>& names, int times) {
    const pid_t child = fork();
    if (child != 0) return child;
    for (int i = 0; i < times; ++i) run_as(names[i % names.size()]);
    _exit(0);
  }

  void expect_one_whole_run() {
    const std::string name = content("results.json");
    EXPECT_EQ(std::distance(fs::directory_iterator(out / "tables"), {}), 40);
    for (const fs::path& file : fs::directory_iterator(out / "tables")) {
      EXPECT_EQ(content(file), name) << file;
    }
  }
};

TEST_F(TwoRuns, AtOnceLeaveTheFilesOfOne) {
  for (const pid_t child : {repeat_in_child({"a"}, 15), repeat_in_child({"b"}, 15)}) {
    int status = 1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  expect_one_whole_run();
}

TEST_F(TwoRuns, AKillAtAnyMomentLeavesTheFilesOfOne) {
  run_as("a");
  for (int trial = 0; trial < 40; ++trial) {
    int ends[2];  // The pipe closes when the child and all that it started have ended.
    ASSERT_EQ(pipe(ends), 0);
    const pid_t child = repeat_in_child({"b", "a"}, 1000);
    close(ends[1]);
    usleep(3000 + 250 * trial);
    kill(child, SIGKILL);
    char byte = 0;
    EXPECT_EQ(read(ends[0], &byte, 1), 0);
    close(ends[0]);
    waitpid(child, nullptr, 0);
    expect_one_whole_run();
  }
  run_as("a");
  EXPECT_EQ(std::distance(fs::directory_iterator(out), {}), 3);  // Nothing half written is left.
}

}  // namespace
}  // namespace ritzkit
