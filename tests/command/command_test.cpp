#include "command.hpp"

#include <cmath>
#include <cstdlib>
#include <numbers>

namespace ritzkit {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

const fs::path root = RITZKIT_SOURCE_DIR;

/// The fenced blocks in one language, of the README and the manual.
std::vector<std::string> documented(const std::string& language) {
  std::vector<fs::path> pages(fs::directory_iterator(root / "docs"), {});
  pages.push_back(root / "README.md");
  std::vector<std::string> blocks;
  const std::string fence = "```" + language + "\n";
  for (const fs::path& page : pages) {
    const std::string text = page.extension() == ".md" ? content(page) : "";
    for (std::size_t at = 0; (at = text.find(fence, at)) != text.npos;) {
      at += fence.size();
      blocks.push_back(text.substr(at, text.find("```", at) - at));
    }
  }
  return blocks;
}

/// −φ″ = q has F* = −q²/12, which one Ritz term reaches.
const std::string bar = R"(
[dirichlet]
domain.box = [[0, 1]]
source = "q"
[dirichlet.ritz]
degree = 0
)";

TEST_F(Command, EveryBuiltInStudyRunsWithItsFigures) {
  for (const fs::path& file : fs::directory_iterator(root / "examples/studies")) {
    if (file.extension() != ".toml") continue;
    const std::string name = file.stem();
    EXPECT_EQ(shell("ritzkit run --figures svg " + name), 0) << name << '\n' << err;
    EXPECT_THAT(err, Not(HasSubstr("gnuplot"))) << name;
    EXPECT_THAT(content(scratch.path() / (name + "-results/report.html")), HasSubstr("<svg"))
        << name;
    EXPECT_THAT(content(root / "docs/gallery.md"), HasSubstr(name));
  }
}

TEST_F(Command, EveryStudyInTheManualRuns) {
  fs::copy(root / "examples/studies", scratch.path());  // For their data files.
  const std::vector<std::string> studies = documented("toml");
  EXPECT_FALSE(studies.empty());
  for (const std::string& study : studies) EXPECT_EQ(run(study), 0) << study << err;
}

TEST_F(Command, EveryCppSnippetInTheManualIsPartOfAProgramThatRuns) {
  const auto without_spaces = [](std::string text) {
    std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
    return text;
  };
  std::string programs;
  for (const fs::path& file : fs::directory_iterator(root / "examples/programs")) {
    programs += without_spaces(content(file));
  }
  for (const std::string& snippet : documented("cpp")) {
    EXPECT_TRUE(programs.find(without_spaces(snippet)) != programs.npos) << snippet;
  }
}

// F* by exact integration; −ln Z by quadrature in 30 digits.
TEST_F(Command, OnThePairedStudyBothFunctionalsFallToTheirMinima) {
  ASSERT_EQ(shell("ritzkit examples paired > a.toml && ritzkit run a.toml --figures none"), 0)
      << err;
  const json found = results();
  for (const auto& [side, minimum] :
       {std::pair{"dirichlet", -45.7266271474194359}, {"bayes", 3.23675669884154}}) {
    for (const json& series : found[side]["series"]) {
      double before = HUGE_VAL;
      for (const json& row : series["rows"]) {
        const double f = row["functional"];
        EXPECT_TRUE(minimum - 1e-9 <= f && f <= before + 1e-9) << series["label"] << ' ' << f;
        before = f;
      }
      if (series["method"] == "ritz") {
        EXPECT_NEAR(before, minimum, 1e-9);
      }
    }
  }
}

TEST_F(Command, DefinitionsComeInAnyOrderAndSetOverridesOne) {
  ASSERT_EQ(run("[define]\nq = \"2 * p\"\np = 1\n" + bar, "--set p=3"), 0) << err;
  EXPECT_NEAR(results()["dirichlet"]["series"][0]["rows"][0]["functional"], -3, 1e-13);
  EXPECT_EQ(run("[define]\nq = 1\n" + bar, "--set Q=3"), 2);
  EXPECT_THAT(err, AllOf(StartsWith("a.toml:1:"), HasSubstr("\"q\"?")));
}

TEST_F(Command, ASweepSolvesAtEachValue) {
  ASSERT_EQ(run("[sweep]\nq = { from = 1, to = 4, points = 4 }\nshow = [1, 4]\n" + bar), 0) << err;
  const json rows = results()["dirichlet"]["series"][0]["rows"];
  ASSERT_EQ(rows.size(), 4);
  for (const json& row : rows)
    EXPECT_NEAR(row["functional"], -std::pow(double(row["at"]), 2) / 12, 1e-13);
}

TEST_F(Command, AMistakeGetsItsPlaceAndWritesNothing) {
  const std::pair<std::string, std::string> mistakes[] = {
      {"[define]\nq = \"r\"\nr = \"q\"\n", "itself"},
      {"[define]\nq = 1\nx = 2\n", "coordinate"},
      {"[defien]\nq = 1\n", "\"define\"?"},
      {"[define]\nq = 1\n[sweep]\nload = [1, 2]\n", "no formula uses"},
      {"[sweep]\nq = { from = 0, to = 1, points = 1e9 }\n", "10000"},
      {"[sweep]\nq = [1, 2]\nshow = [7]\n", "outside"}};
  for (const auto& [start, word] : mistakes) {
    EXPECT_EQ(run(start + bar), 2) << start;
    EXPECT_THAT(err, AllOf(StartsWith("a.toml:"), HasSubstr(word), HasSubstr("^")));
    EXPECT_EQ(shell("ritzkit check a.toml"), 2) << start;
  }
  EXPECT_FALSE(fs::exists(scratch.path() / "a-results"));
}

TEST_F(Command, OneMethodThatFailsDoesNotCostTheOthers) {
  EXPECT_EQ(run(R"(
[bayes]
parameters = ["x"]
energy = "x^4 + x^2/2"
start = { x = 2 }
[bayes.delta]
iterations = 1
[bayes.gaussian]
)"),
            1);
  EXPECT_THAT(err, HasSubstr("did not converge"));
  const json found = results();
  for (const json& series : found["bayes"]["series"]) {
    EXPECT_EQ(series["rows"][0]["converged"], series["method"] != "delta");
  }
}

TEST_F(Command, ResultsDependOnNeitherThreadsNorLocale) {
  const std::string hierarchy = R"toml(
[bayes]
parameters = ["mu", "tau > 0", "effect[150]"]
model = """
mu     ~ normal(0, 1)
tau    ~ half_normal(1)
effect ~ normal(mu, tau)
3      ~ poisson(exp(effect))
ratio  = mu / tau
"""
[bayes.diagonal]
)toml";
  const auto without_times = [&](const std::string& study, const std::string& options,
                                 const std::string& before) {
    EXPECT_EQ(run(study, options, before), 0) << err;
    EXPECT_THAT(out + err, Not(HasSubstr("\x1b")));  // No colour and no progress in a pipe.
    json flat = results().flatten();
    for (auto& [path, value] : flat.items()) {
      if (path.ends_with("/seconds")) value = 0;
    }
    return flat;
  };
  for (const std::string& study : {content(root / "examples/studies/paired.toml"), hierarchy}) {
    EXPECT_EQ(json::diff(without_times(study, "--threads 1", "LC_ALL=C"),
                         without_times(study, "--threads 3", "LC_ALL=de_DE.UTF-8")),
              json::array());
  }
}

TEST_F(Command, AFullDiskLeavesTheEarlierResultsWhole) {
  ASSERT_EQ(run("[define]\nq = 1\n" + bar), 0);
  const json earlier = results();
  EXPECT_EQ(run("[sweep]\nq = \"1..100\"\n" + bar, "--quiet", "ulimit -f 8;"), 1);
  EXPECT_THAT(err, HasSubstr("cannot write"));
  EXPECT_EQ(results(), earlier);
}

TEST_F(Command, CtrlCSavesTheFinishedRowsBesideTheEarlierResults) {
  ASSERT_EQ(run("[define]\nq = 1\n" + bar), 0);
  const json earlier = results();
  // Minutes of work, of which the first row takes milliseconds.
  EXPECT_EQ(run(R"toml(
[sweep]
q = { from = 1, to = 2, points = 2000 }
[dirichlet]
domain.box = [[0, 1], [0, 1]]
conductivity = "2 + sin(q*x*y)"
source = 1
[dirichlet.ritz]
degree = [0, 20]
)toml",
                "", "timeout --preserve-status -s INT -k 10 4"),
            128 + SIGINT)
      << err;
  EXPECT_EQ(results("partial.json")["dirichlet"]["series"][0]["rows"][0]["unknowns"], 1);
  EXPECT_EQ(results(), earlier);
}

}  // namespace
}  // namespace ritzkit
