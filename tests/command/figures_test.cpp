// What the figures of a study show, read from their CSV files and scripts.

#include "command.hpp"

#include <cmath>
#include <sstream>

namespace ritzkit {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

struct DrawnPoint {
  int panel = 0;
  std::string curve;
  double x = 0, y = 0;
};

class Figures : public Command {
 protected:
  int draw(const std::string& study) {
    write_text(scratch.path() / "a.toml", study);
    return shell("ritzkit run a.toml --figures svg");
  }

  [[nodiscard]] std::string file(const std::string& name) const {
    return content(scratch.path() / "a-results/figures" / name);
  }

  /// The points of a figure's curves, without those of its fields.
  [[nodiscard]] std::vector<DrawnPoint> points(const std::string& figure) const {
    std::vector<DrawnPoint> all;
    std::istringstream lines(file(figure + ".csv"));
    for (std::string line; std::getline(lines, line);) {
      if (!line.ends_with(',') || line.ends_with(",,")) continue;
      const std::size_t y = line.rfind(',', line.size() - 2), x = line.rfind(',', y - 1);
      const std::size_t label = line.find(',');
      all.push_back({std::stoi(line), line.substr(label + 1, x - label - 1),
                     std::stod(line.substr(x + 1)), std::stod(line.substr(y + 1))});
    }
    return all;
  }
};

const std::string line_fit = R"toml(
[dirichlet]
domain.box = [[0, 1]]
conductivity = 1e-9
reaction = 1
source = "exp(x)"
boundary = { xmin = { flux = 0 }, xmax = { flux = 0 } }
ritz.functions = ["1", "x"]
)toml";

// The best line through exp(x) is (4e − 10) + (18 − 6e) x, which is off by 8 − 3e at x = 1.
TEST_F(Figures, TheErrorOfTheBestRowIsItsTrueError) {
  ASSERT_EQ(draw(line_fit), 0) << err;
  double at_the_end = NAN;
  for (const DrawnPoint& p : points("dirichlet-solution")) {
    if (p.panel == 2 && p.curve == "2 terms") at_the_end = p.y;
  }
  EXPECT_NEAR(at_the_end, 8 - 3 * M_E, 1e-3);
}

TEST_F(Figures, WithNothingBetterTheBestRowHasNoErrorCurve) {
  ASSERT_EQ(draw(line_fit + "reference = false\n"), 0) << err;
  EXPECT_THAT(file("dirichlet-solution.csv"),
              AllOf(HasSubstr("\n2,1 term,"), Not(HasSubstr("\n2,2 terms,"))));
  EXPECT_THAT(file("dirichlet-solution.gp"), HasSubstr("\"difference\""));
}

TEST_F(Figures, TheErrorFigureHasEverySeries) {
  ASSERT_EQ(draw(R"toml(
[dirichlet]
domain.box = [[0, 1], [0, 1]]
exact = "sin(pi*x) * sin(pi*y)"
manufactured = true
ritz.degree = [0, 2]
fem = { degree = [1, 2], refine = [1, 2] }
)toml"),
            0)
      << err;
  EXPECT_THAT(file("dirichlet-error.gp"),
              AllOf(HasSubstr("Ritz"), HasSubstr("Q1"), HasSubstr("Q2")));
}

// The inclusion is [0.5, 1] × [0.25, 1]. The lines x = 0.5 and y = 0.25 go on, but its sides do
// not.
TEST_F(Figures, AnInclusionIsOutlinedWhereItsDataJumpAndNowhereElse) {
  for (const char* statement :
       {"conductivity = \"if(x > 0.5 and y > 0.25, 10, 1 + abs(x - y))\"\nsource = 1",
        "functional = \"integral(if(x > 0.5 and y > 0.25, 10, 1) * (u_x^2 + u_y^2) - 1e6*u)\""}) {
    ASSERT_EQ(draw(fmt::format("[dirichlet]\ndomain.box = [[0, 1], [0, 1]]\n{}\nreference = false\n"
                               "fem = {{ degree = 1, refine = 2 }}",
                               statement)),
              0)
        << err;
    int upright = 0, level = 0;
    for (const DrawnPoint& p : points("dirichlet-solution")) {
      if (p.x == std::round(p.x) && p.y == std::round(p.y)) continue;  // The domain's corners.
      constexpr double tolerance = 1e-6;
      if (std::abs(p.x - 0.5) < tolerance && p.y > 0.25) {
        ++upright;
      } else {
        ++level;
        EXPECT_TRUE(std::abs(p.y - 0.25) < tolerance && p.x > 0.5) << p.x << ' ' << p.y;
      }
    }
    EXPECT_NEAR(upright, 0.75 * 127, 2) << statement;
    EXPECT_NEAR(level, 0.5 * 127, 2) << statement;
  }
}

TEST_F(Figures, ARowThatDidNotConvergeSaysSo) {
  EXPECT_EQ(draw(R"toml(
[dirichlet]
domain.box = [[0, 1]]
functional = "integral(u_x^2 + u^4 - 200*u)"
ritz = { degree = [1, 3], iterations = 1 }
[bayes]
parameters = ["theta"]
model = "theta ~ normal(3, 1)\ny ~ normal(theta^2, 1)"
data.y = 2
gaussian.iterations = 1
)toml"),
            1)
      << err;
  EXPECT_THAT(file("dirichlet-solution.csv"), HasSubstr("degree 1 (not converged)"));
  EXPECT_THAT(file("bayes-posterior.csv"), HasSubstr("Gaussian (not converged)"));
}

TEST_F(Figures, UnitsAndLabelsReachTheAxesAndTheHeadings) {
  ASSERT_EQ(draw(line_fit + R"toml(
[units]
x = "m"
phi = "K"
temperature = "K"
[labels]
phi = "heat_1"
[figures.dirichlet-convergence]
title = "Mine"
xrange = [0.5, "2^4"]
)toml"),
            0)
      << err;
  EXPECT_THAT(
      file("dirichlet-solution.gp"),
      AllOf(HasSubstr("\"x (m)\""), HasSubstr("\"heat_1 (K)\""), HasSubstr("\"error (K)\"")));
  EXPECT_THAT(file("dirichlet-convergence.gp"),
              AllOf(HasSubstr("\"Mine\""), HasSubstr("xrange [0.5:16]")));
  EXPECT_THAT(content(scratch.path() / "a-results/tables/dirichlet-values-1.tex"),
              HasSubstr("x (m)"));
  EXPECT_THAT(err, HasSubstr("\"temperature\" is on no axis"));
}

TEST_F(Figures, AMistakeThatShowsOnlyAfterSolvingLosesNoResults) {
  for (const auto& [mistake, message] :
       {std::pair{"[figures.solution]\ntitle = \"a\"", "dirichlet-solution"},
        {"[figures.dirichlet-convergence]\nyrange = [0, 1]", "logarithmic"},
        {"[tables]\ncolumns = [\"gaps\"]", "\"gap\""}}) {
    fs::remove_all(scratch.path() / "a-results");
    EXPECT_EQ(draw(line_fit + mistake), 2) << mistake;
    EXPECT_THAT(err, AllOf(HasSubstr("a.toml:"), HasSubstr(message)));
    EXPECT_EQ(results()["dirichlet"]["series"][0]["rows"].size(), 2);
    EXPECT_THAT(file("dirichlet-convergence.gp"), HasSubstr("plot"));
  }
}

TEST_F(Figures, AnyOtherMistakeIsRefusedAtOnce) {
  for (const auto& [mistake, message] :
       {std::pair{"[figures]\ntitle = \"a\"", "[figures.NAME]"},
        {"[figures.convergence.pdf]\ntitle = \"a\"", "without .pdf"},
        {"[figures.a]\nx_label = \"a\"", "xlabel"},
        {"[figures.a]\nxrange = [2, 1]", "lower end first"},
        {"[figures.a]\nxrange = 2", "two ends"},
        {"[figures.a]\nyrange = [1, 1.000000000001]", "nine digits"},
        {"[figures.a]\nwidth = 800", "in cm"},
        {"[tables]\ndigits = 0", "from 1 to 16"},
        {"[units]\nx = 1", "text in quotes"}}) {
    EXPECT_EQ(run(line_fit + mistake), 2) << mistake;
    EXPECT_THAT(err, AllOf(HasSubstr("a.toml:"), HasSubstr(message)));
    EXPECT_FALSE(fs::exists(scratch.path() / "a-results"));
  }
}

}  // namespace
}  // namespace ritzkit
