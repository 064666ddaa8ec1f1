// The command on several MPI ranks, against itself on one.

#include <ritzkit/common/core/files.hpp>

#include <fmt/format.h>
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

std::string mpirun(int ranks) {
  return fmt::format("{} --oversubscribe {} -n {}", RITZKIT_MPIEXEC,
                     getuid() == 0 ? "--allow-run-as-root" : "", ranks);
}

Outcome run(const std::string& study, int ranks) {
  const TemporaryFolder folder;
  write_text(folder.path() / "study.toml", study);
  const int status = std::system(
      fmt::format(
          "cd '{}' && timeout 200 {} '{}' run study.toml --out out --figures none > log 2>&1",
          folder.path().string(), ranks > 1 ? mpirun(ranks) : "", RITZKIT_COMMAND)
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

/// By default round-off. A mode has half the digits of its eigenvalue.
struct Agreement {
  double probe = 1e-11, gap = 1e-6;
};

void expect_the_same_rows_on_two_ranks(const std::string& study, Agreement agreement = {}) {
  const Outcome one = run(study, 1), two = run(study, 2);
  ASSERT_EQ(one.status, 0) << one.output;
  ASSERT_EQ(two.status, 0) << two.output;
  EXPECT_EQ(two.output.find("Results:"), two.output.rfind("Results:")) << "It is written once.";
  ASSERT_EQ(one.series.size(), two.series.size());
  for (std::size_t s = 0; s < one.series.size(); ++s) {
    const nlohmann::json &alone = one.series[s]["rows"], &shared = two.series[s]["rows"];
    ASSERT_EQ(alone.size(), shared.size());
    for (std::size_t r = 0; r < alone.size(); ++r) {
      // The estimate is solved for roughly, so a cell at the threshold may be marked on one side.
      if (alone[r].contains("estimate") && alone[r]["unknowns"] != shared[r]["unknowns"]) {
        EXPECT_NEAR(alone[r]["functional"], shared[r]["functional"],
                    0.01 * alone[r]["gap"].get<double>());
        continue;
      }
      EXPECT_EQ(alone[r]["unknowns"], shared[r]["unknowns"]);
      EXPECT_NEAR(alone[r]["functional"], shared[r]["functional"], 1e-11);
      EXPECT_NEAR(alone[r]["probes"][0], shared[r]["probes"][0], agreement.probe);
      EXPECT_NEAR(alone[r]["gap"], shared[r]["gap"], agreement.gap * alone[r]["gap"].get<double>());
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

TEST(Ranks, TwoGiveTheRowsOfOneWithAnElectrodeAndAnInclusion) {
  expect_the_same_rows_on_two_ranks(R"toml(
[dirichlet]
domain.mesh = ")toml" RITZKIT_SOURCE_DIR R"toml(/tests/deterministic/fem/meshes/quadrilaterals.msh"
conductivity = "if((x - 0.5)^2 + (y - 0.25)^2 < 0.02, 1e-4, 1)"
source = "x"
boundary = { ground = 0, bottom = 1, rest = { flux = 0 } }
probes = [[0.2, 0.4]]
fem = [{ refine = 3 }, { adapt = 0.1 }]
)toml");
}

// Newton's method, a side and a nonlinear outer formula, with hanging nodes.
TEST(Ranks, TwoGiveTheRowsOfOneForAGeneralFunctional) {
  expect_the_same_rows_on_two_ranks(R"toml(
[dirichlet]
domain.polygon = [[0, 0], [1, 0], [1, 1], [-1, 1], [-1, -1], [0, -1]]
functional = """integral(sqrt(1 + u_x^2 + u_y^2) + (u_x^2 + u_y^2)/2 - u) + integral(u^4, edge3)
                + integral(u)^2"""
boundary = { edge3 = "free", rest = "x*y/4" }
probes = [[0.7, 0.6]]
fem = [{ refine = [0, 2, 4] }, { adapt = 1e-2 }]
)toml");
}

// Past 2,000 nodes the tangent is not assembled, and past 20,000 coarser meshes give the start.
TEST(Ranks, TwoGiveTheRowsOfOneForAFunctionalInTheVectorLanes) {
  expect_the_same_rows_on_two_ranks(R"toml(
[dirichlet]
domain.box = [[0, 1], [0, 1]]
functional = "integral((1 + u^2) * (u_x^2 + u_y^2) - 4*u) + integral(u^4, xmax)"
boundary = { xmax = "free", rest = "x*y" }
probes = [[0.7, 0.6]]
fem = { cells = 72 }
)toml");
}

TEST(Ranks, TwoGiveTheEigenvaluesOfOneForAnyQuotient) {
  expect_the_same_rows_on_two_ranks(R"toml(
[dirichlet]
domain.box = [[0, 1], [0, 1]]
functional = "integral(u_x^2 + u_x*u_y + 2*u_y^2) / integral((1 + x) * u^2)"
modes = 2
probes = [[0.7, 0.6]]
fem = { cells = [4, 32] }
)toml",
                                    {.probe = 1e-6, .gap = 1e-2});
}

TEST(Ranks, ARankMayHaveNoCellsOfAGeneralFunctional) {
  expect_the_same_rows_on_two_ranks(R"toml(
[dirichlet]
domain.box = [[0, 1], [0, 1]]
functional = "integral(u_x^2 + u_y^2 + u^4 - u) + integral(u^4, xmax)"
boundary = { xmax = "free", rest = "sin(x)" }
probes = [[0.7, 0.6]]
fem = { degree = 3, refine = [0, 1] }
)toml");
}

TEST(Ranks, TwoGiveTheEigenvaluesOfOne) {
  expect_the_same_rows_on_two_ranks(R"toml(
[dirichlet]
domain.polygon = [[0, 0], [1, 0], [1, 1], [-1, 1], [-1, -1], [0, -1]]
density = "2 + x"
modes = 3
probes = [[0.7, 0.6]]
fem = { refine = [1, 4] }
)toml",
                                    {.probe = 1e-6, .gap = 1e-2});
}

TEST(Ranks, TwoGiveTheRowsOfOneWithFluxesAlone) {
  expect_the_same_rows_on_two_ranks(R"toml(
[dirichlet]
domain.box = [[0, 1], [0, 1]]
source = "exp(x*y) * cos(pi*x) - exp((1 - x)*y) * cos(pi*(1 - x))"
boundary = "free"
probes = [[0.7, 0.6]]
fem = [{ refine = [0, 4] }, { adapt = 1e-3 }]
)toml");
}

/// Studies of φ = q x on the square, for which F = q².
class Launch : public testing::Test {
 protected:
  Launch() {
    for (const int q : {1, 2}) {
      write_text(folder.path() / fmt::format("{}.toml", q),
                 fmt::format("[dirichlet]\ndomain.box = [[0, 1], [0, 1]]\nboundary = '{} * x'\n"
                             "fem.refine = 4\n",
                             q));
    }
  }

  int shell(const std::string& line) const {
    return std::system(
        fmt::format("cd '{}' && timeout 100 {} > log 2>&1", folder.path().string(), line).c_str());
  }

  double functional(const std::string& study) const {
    std::ifstream file(folder.path() / (study + "-results/results.json"));
    return nlohmann::json::parse(file)["dirichlet"]["series"][0]["rows"][0]["functional"];
  }

  TemporaryFolder folder;
  std::string command = "'" RITZKIT_COMMAND "' run --figures none";
};

TEST_F(Launch, RanksWithDifferentStudiesEachSolveAndWriteTheirOwn) {
  ASSERT_EQ(shell(fmt::format("{0} {1} 1.toml : -n 2 {1} 2.toml", mpirun(1), command)), 0);
  EXPECT_NEAR(functional("1"), 1, 1e-12);
  EXPECT_NEAR(functional("2"), 4, 1e-12);
}

TEST_F(Launch, TheChildOfARankWorksAlone) {
  write_text(folder.path() / "script",
             fmt::format("[ $PMIX_RANK = 0 ] || {} 2.toml\nexit\n", command));
  ASSERT_EQ(shell(mpirun(2) + " sh script"), 0);
  EXPECT_NEAR(functional("2"), 4, 1e-12);
}

// As under srun --mpi=pmix.
TEST_F(Launch, PmixAloneIsEnoughToFormATeam) {
  ASSERT_EQ(shell(fmt::format("{} env -u OMPI_COMM_WORLD_RANK -u OMPI_COMM_WORLD_SIZE {} 2.toml",
                              mpirun(2), command)),
            0);
  const std::string log = read_text(folder.path() / "log", 1 << 20)->text;
  EXPECT_EQ(log.find("Results:"), log.rfind("Results:")) << "It is written once.";
  EXPECT_NEAR(functional("2"), 4, 1e-12);
}

// The host is this program, with a test that looks at the rows and the potential.
TEST_F(Launch, AHostProgramGetsItsSeriesOnEveryRank) {
  ASSERT_EQ(
      shell(fmt::format(
          "{} '{}' --gtest_color=no --gtest_filter=Solver.AHugeTransferActsAsAPrescribedValue",
          mpirun(2), std::filesystem::read_symlink("/proc/self/exe").string())),
      0);
  EXPECT_THAT(read_text(folder.path() / "log", 1 << 20)->text,
              testing::ContainsRegex("PASSED  . 1 test.*PASSED  . 1 test"));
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
