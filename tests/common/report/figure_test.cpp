#include <ritzkit/common/report/convergence.hpp>
#include <ritzkit/common/report/drawing/contour.hpp>
#include <ritzkit/common/report/drawing/layout.hpp>

#include "sample.hpp"

namespace ritzkit {
namespace {

namespace fs = std::filesystem;
using namespace drawing;
using testing::HasSubstr;
using testing::Not;

/// The distance from the origin on [−1, 1]², with NaN where it is below `hole`.
Field cone(double hole = 0) {
  return {"r", {-1, 1}, {-1, 1}, Points::NullaryExpr(81, 81, [&](Index i, Index j) {
            const double r = std::hypot(i / 40.0 - 1, j / 40.0 - 1);
            return r < hole ? NAN : r;
          })};
}

/// How often a loop winds round a point; it is filled where that is not zero.
long winding(const Path& loop, Point p) {
  double angle = 0;
  for (std::size_t i = 1; i < loop.size(); ++i) {
    const Point a{loop[i - 1].x - p.x, loop[i - 1].y - p.y}, b{loop[i].x - p.x, loop[i].y - p.y};
    angle += std::atan2(a.x * b.y - a.y * b.x, a.x * b.x + a.y * b.y);
  }
  return std::lround(angle / (2 * M_PI));
}

TEST(Contours, TheLevelLinesOfAConeAreCirclesAndStopAtTheEdge) {
  EXPECT_EQ(level_lines(cone(), 0.5).size(), 1);
  EXPECT_EQ(level_lines(cone(), 1.2).size(), 4);
  for (const Path& line : level_lines(cone(), 1.2)) {
    for (const Point& p : line) EXPECT_NEAR(std::hypot(p.x, p.y), 1.2, 1e-3);
  }
}

TEST(Contours, PaintingThePatchesInOrderGivesEachPointItsBand) {
  const std::vector<Patch> all = patches(cone(0.2), {0, 0.1, 0.4, 0.8, 1.2, 1.6});
  for (const auto& [x, band] : {std::pair(0.05, -1), {0.2, 1}, {0.4, 2}, {0.7, 3}, {0.95, 4}}) {
    int painted = -1;
    for (const Patch& patch : all) painted = winding(patch.loop, {x, x}) ? patch.band : painted;
    EXPECT_EQ(painted, band) << x;
  }
}

TEST(Contours, TheCoverHidesHolesAndSurroundingsAndNothingElse) {
  const std::vector<Path> outline{
      {{0, 0}, {4, 0}}, {{0, 4}, {4, 0}}, {{0, 4}, {0, 0}}, {{1, 1}, {2, 1}, {1, 2}, {1, 1}}};
  const std::vector<Path> cover = cover_outside(outline, {-1, 5}, {-1, 5});
  const auto hidden = [&](Point p) {
    return std::ranges::any_of(cover, [&](const Path& loop) { return winding(loop, p) != 0; });
  };
  EXPECT_TRUE(hidden({3, 3}));
  EXPECT_TRUE(hidden({1.2, 1.2}));
  EXPECT_FALSE(hidden({0.5, 0.5}));
}

TEST(Layout, TheLegendLiesUnderTheAxesAndInsideThePanel) {
  Panel panel;
  for (int i = 0; i < 9; ++i) panel.curves.push_back({std::string(3 + 9 * i, 'n')});
  const Layout layout = lay_out(panel, 238, 0);
  ASSERT_EQ(layout.legend.size(), 9);
  for (const LegendEntry& entry : layout.legend) {
    EXPECT_GT(entry.top, layout.top + layout.height);
    EXPECT_LE(entry.top + line_height, layout.bottom);
    EXPECT_LE(entry.left + legend_sample + text_width(entry.shown), 238);
  }
}

TEST(Layout, EveryAxisHasTwoLabelledTicksOrMore) {
  for (const bool logarithmic : {false, true}) {
    for (const Range data : {Range{0, 0}, {3, 3}, {1e-30, 7}, {1e6, 1e6 + 1e-3}, {2e-9, 3e-9}}) {
      const Array values = Eigen::Array2d(data.from, data.to);
      const Layout layout = lay_out(
          {.x = {"", logarithmic}, .y = {"", logarithmic}, .curves = {{"", values, values}}}, 238,
          0);
      for (const Scale& axis : {layout.x, layout.y}) {
        const auto labelled = [](const Tick& tick) { return !tick.label.empty(); };
        EXPECT_GE(std::ranges::count_if(axis.ticks, labelled), 2) << data.to << logarithmic;
      }
    }
  }
}

TEST(Layout, ALabelThatIsCutShortLeavesRoomForItsPowerOfTen) {
  const Scale small = scale({"a label that is far too long"}, {0, 3e-4}, 80, Direction::vertical);
  EXPECT_EQ(small.factor, " / 10^{−4}");
  EXPECT_TRUE(axis_label(small, 80).back().ends_with("…"));
  EXPECT_LE(text_width(axis_label(small, 80).back() + small.factor), 80);
}

// The gap is h⁴ and there are h⁻² unknowns.
TEST(Convergence, GivesTheFittedOrderAndTheReferenceSlope) {
  const Panel panel = convergence_figures({.series = {sample_series("Q2")}}, {}).at(0).panels.at(0);
  EXPECT_THAT(panel.curves.at(0).label, HasSubstr("order 2.00"));
  EXPECT_EQ(panel.marks.at(0).text, "−2");
}

TEST(Convergence, ClaimsNoOrderForAnExponentialFall) {
  Series series{.method = "ritz"};
  for (int n = 1; n < 12; ++n) {
    series.rows.push_back({.unknowns = n, .gap = std::exp(-n), .converged = true});
  }
  EXPECT_TRUE(convergence_figures({.series = {series}}, {}).at(0).panels.at(0).marks.empty());
}

/// Runs gnuplot, which users need not have in order to get their numbers.
class Drawing : public testing::Test {
 protected:
  void SetUp() override {
    if (lacks("gnuplot")) GTEST_SKIP() << "gnuplot is not installed";
  }

  TemporaryFolder temporary;
  fs::path folder = temporary.path();
};

TEST_F(Drawing, AUsersTextStaysTextAndTheScriptRedrawsAlone) {
  Results results = sample_results(awkward);
  write_report(results, folder);
  EXPECT_EQ(results.notes.size(), 1);
  const std::string svg = contents(folder / "figures/left-own.svg");
  EXPECT_THAT(svg, HasSubstr("`echo no` @m \\end{x}"));
  EXPECT_THAT(contents(folder / "report.html"), Not(HasSubstr("<b>")));

  fs::create_directory(folder / "alone");
  fs::copy(folder / "figures/left-own.gp", folder / "alone");
  ASSERT_TRUE(run_in(folder / "alone", "LC_ALL=C.UTF-8 gnuplot left-own.gp 2>log"));
  EXPECT_EQ(contents(folder / "alone/log"), "");
  EXPECT_THAT(contents(folder / "alone/left-own.svg"), HasSubstr("`echo no`"));
  EXPECT_TRUE(contents(folder / "alone/left-own.pdf").starts_with("%PDF"));
  EXPECT_TRUE(contents(folder / "alone/left-own.png").starts_with("\x89PNG"));
}

TEST_F(Drawing, NoLabelMakesTheSvgInvalid) {
  const Panel panel{.title = "\"2 \\3 @4 `5",
                    .curves = {{"a]]>b", Array::Ones(1), Array::Ones(1)}}};
  Results results{.sections = {{.key = "a", .figures = {{"odd", "", {panel}}}}}};
  write_report(results, folder, {"svg"});
  const std::string svg = contents(folder / "figures/a-odd.svg");
  EXPECT_THAT(svg, HasSubstr("\"2 \\3 @4 `5"));
  EXPECT_THAT(svg, HasSubstr("a]]\u200B>b"));
  EXPECT_THAT(svg, Not(HasSubstr("a]]>")));
}

TEST_F(Drawing, NoDataBreaksAPlot) {
  const auto logarithmic = [](const Array& y) {
    return Panel{.x = {"x", true},
                 .y = {"y", true},
                 .curves = {{"c", Array::Ones(y.size()), y, Curve::Style::marked}}};
  };
  const auto filled = [](double value) {
    return Panel{.fill = Field{"f", {}, {}, Points::Constant(5, 5, value)}, .signed_fill = true};
  };
  const Figure figure{"hard",
                      "",
                      {Panel{}, logarithmic(Array()), logarithmic(Array::Zero(1)),
                       logarithmic(Eigen::Array4d(NAN, -1, INFINITY, 1e-320)),
                       logarithmic(Array::Ones(1)), filled(0), filled(NAN), filled(INFINITY),
                       Panel{.contours = {{cone(), {5}}}, .fill = cone(0.3), .true_shape = true}}};
  Results results{.sections = {{.key = "a", .figures = {figure}}}};
  write_report(results, folder, {"svg"});
  EXPECT_THAT(results.notes, testing::IsEmpty());
  EXPECT_THAT(contents(folder / "figures/a-hard.svg"), HasSubstr("</svg>"));
  EXPECT_FALSE(fs::exists(folder / "figures/a-hard.png"));
}

TEST(MissingGnuplot, CostsNoNumbersAndTheNoteSaysWhatToInstall) {
  const std::string path = std::getenv("PATH");
  for (const bool failing : {false, true}) {
    const TemporaryFolder folder;
    if (failing) {
      write_text(folder.path() / "gnuplot", "#!/bin/sh\necho no such terminal >&2\nexit 1\n");
      fs::permissions(folder.path() / "gnuplot", fs::perms::owner_all);
    }
    Results results = sample_results("plain");
    setenv("PATH", folder.path().c_str(), 1);
    write_report(results, folder.path());
    setenv("PATH", path.c_str(), 1);
    const std::string json = contents(folder.path() / "results.json");
    EXPECT_THAT(json, HasSubstr("apt install gnuplot-nox"));
    EXPECT_THAT(json, HasSubstr(failing ? "no such terminal" : "could not be started"));
    EXPECT_THAT(contents(folder.path() / "report.html"), HasSubstr("0.9375"));
    EXPECT_THAT(contents(folder.path() / "figures/convergence.csv"), HasSubstr(",4,0.0625,"));
  }
}

}  // namespace
}  // namespace ritzkit
