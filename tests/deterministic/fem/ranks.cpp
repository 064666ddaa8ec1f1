// The command on two MPI ranks, against itself on one.

#include <ritzkit/common/files.hpp>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>

namespace ritzkit {
namespace {

struct Outcome {
  int status = 0;
  std::string output;
  nlohmann::json series;
};

Outcome run(const std::string& study, int ranks) {
  const TemporaryFolder folder;
  write_text(folder.path() / "study.toml", study);
  const std::string launcher = fmt::format("{} -n {} --oversubscribe {}", RITZKIT_MPIEXEC, ranks,
                                           getuid() == 0 ? "--allow-run-as-root" : "");
  const int status = std::system(
      fmt::format(
          "cd '{}' && timeout 200 {} '{}' run study.toml --out out --figures none > log 2>&1",
          folder.path().string(), ranks > 1 ? launcher : "", RITZKIT_COMMAND)
          .c_str());
  const auto text = [&](const char* name) {
    std::ifstream file(folder.path() / name);  // Open MPI 5 puts a NUL into its messages.
    return std::string(std::istreambuf_iterator<char>(file), {});
  };
  Outcome outcome{WEXITSTATUS(status), text("log")};
  if (status == 0)
    outcome.series = nlohmann::json::parse(text("out/results.json"))["dirichlet"]["series"];
  return outcome;
}

void expect_the_same_rows_on_two_ranks(const std::string& study) {
  const Outcome one = run(study, 1), two = run(study, 2);
  ASSERT_EQ(one.status, 0) << one.output;
  ASSERT_EQ(two.status, 0) << two.output;
  EXPECT_EQ(two.output.find("Results:"), two.output.rfind("Results:")) << "It is written once.";
  ASSERT_EQ(one.series.size(), two.series.size());
  for (std::size_t s = 0; s < one.series.size(); ++s) {
    const nlohmann::json &alone = one.series[s]["rows"], &shared = two.series[s]["rows"];
    ASSERT_EQ(alone.size(), shared.size());
    for (std::size_t r = 0; r < alone.size(); ++r) {
      EXPECT_EQ(alone[r]["unknowns"], shared[r]["unknowns"]);
      EXPECT_NEAR(alone[r]["functional"], shared[r]["functional"], 1e-11);
      EXPECT_NEAR(alone[r]["probes"][0], shared[r]["probes"][0], 1e-11);
      EXPECT_NEAR(alone[r]["gap"], shared[r]["gap"], 1e-6 * alone[r]["gap"].get<double>());
      EXPECT_LE(shared[r]["iterations"], alone[r]["iterations"].get<int>() + 15);
    }
  }
}

TEST(Ranks, TwoGiveTheRowsOfOneInThePlaneWhateverTheMethods) {
  expect_the_same_rows_on_two_ranks(R"toml(
[dirichlet]
domain.polygon = [[0, 0], [1, 0], [1, 1], [-1, 1], [-1, -1], [0, -1]]
source = "1 + x"
boundary = { edge3 = { flux = "x", transfer = "2" }, rest = "0" }
probes = [[0.7, 0.6]]
ritz = { degree = "1..3" }
fem = [{ degree = [1, 2], refine = [0, 3, 6] }, { degree = 3, adapt = 1e-3 },
       { shape = "triangle", refine = 3 }]
)toml");
}

TEST(Ranks, TwoGiveTheRowsOfOneInABall) {
  expect_the_same_rows_on_two_ranks(R"toml(
[dirichlet]
domain.ellipse = [1, 1, 1]
exact = "exp(-9 * ((x - 0.5)^2 + y^2 + (z - 0.2)^2))"
manufactured = true
probes = [[0.1, 0.2, 0.9]]
fem = [{ refine = [0, 3] }, { adapt = 3e-2 }]
)toml");
}

TEST(Ranks, AnErrorThatOnlyOneMeetsEndsBoth) {
  const Outcome two = run(R"toml(
[dirichlet]
domain.box = [[0, 1], [0, 1]]
conductivity = "1 - 2 * exp(-1e6 * ((x - 0.8317)^2 + (y - 0.9133)^2))"
source = "1"
fem = { degree = 4, cells = 256 }
)toml",
                          2);
  EXPECT_EQ(two.status, 2);
  EXPECT_THAT(two.output, testing::HasSubstr("conductivity"));
}

}  // namespace
}  // namespace ritzkit
