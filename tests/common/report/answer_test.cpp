// The answer in each place where it is given, and what a program's report leaves alone.

#include <ritzkit/common/report/convergence.hpp>
#include <ritzkit/common/report/digits.hpp>
#include <ritzkit/common/report/html_formula.hpp>
#include <ritzkit/common/report/series_table.hpp>

#include "sample.hpp"

#include <regex>

namespace ritzkit {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

Results answered(const std::string& text = "plain") {
  Results results{.title = text, .sections = {sample_section("left", text, 2)}};
  results.sections[0].answer = {.source = "By elements.",
                                .values = {{"area", M_PI, 0.003, "estimated"},
                                           {"mean", M_E, {}, "", 0.5},
                                           {.name = "winner", .text = text}},
                                .figure = "own",
                                .trust = SectionAnswer::Trust::checked,
                                .verdict = "Two methods agree."};
  return results;
}

std::size_t occurrences(const std::string& text, const std::string& piece) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(piece, at)) != text.npos; ++at) ++count;
  return count;
}

TEST(AnswerText, HasTheDigitsThatItsErrorsSupportAndSaysWhereNoneIsKnown) {
  const std::string text = answers_to_terminal(answered());
  EXPECT_THAT(text, ContainsRegex("area +3.1416 +0.0030 +estimated"));
  EXPECT_THAT(text, ContainsRegex("mean +2.71828 +0.5 +not known"));
  EXPECT_THAT(text, EndsWith("Checked. Two methods agree.\n"));
  EXPECT_THAT(to_terminal(answered()), EndsWith(text));
}

TEST(AnswerText, NamesEachMethodThatFellShort) {
  Results results = answered();
  results.sections[0].answer = {};
  EXPECT_EQ(answers_to_terminal(results), "");
  results.sections[0].series[0].rows[1].converged = false;
  results.sections[0].series.push_back({.method = "ritz", .failure = "K is singular."});
  EXPECT_THAT(answers_to_terminal(results), AllOf(HasSubstr("NOT CONVERGED in 1 of 4 rows"),
                                                  HasSubstr("Ritz FAILED: K is singular.")));
}

TEST(AnswerText, NamesTheSweptValueOfARowThatDidNotConverge) {
  Results results = answered();
  results.sweep = {"c", {3, 4}, {3}};
  for (Row& row : results.sections[0].series[0].rows) row.at = 3;
  Row& last = results.sections[0].series[0].rows.back();
  last.at = 4;
  last.converged = false;
  EXPECT_THAT(answers_to_terminal(results), HasSubstr("in 1 of 4 rows, at c = 4."));
}

TEST(AnswerText, HasTheDigitsUnitsAndLabelsThatWereAskedFor) {
  Results results = answered();
  results.sections[0].answer.values.push_back(
      {.name = "predicted d at t = 7", .value = 1234.5678, .quantity = "d", .predictor = "t"});
  results.appearance = {.tables = {.digits = 3},
                        .quantities = {{{"d"}, "depth", "m"}, {{"t"}, "time", "s"}}};
  const std::string text = answers_to_terminal(results);
  EXPECT_THAT(text, ContainsRegex("area +3.14 +0.0030 "));
  EXPECT_THAT(text, ContainsRegex("predicted depth \\(m\\) at time = 7 s +1230 "));
}

TEST(Prose, HasPowersOfTenButLeavesNamesAlone) {
  EXPECT_EQ(with_powers_of_ten("At k = 1e+06. (4.32e+04, -1.2e-11)"),
            "At k = 10⁶. (4.32×10⁴, −1.2×10⁻¹¹)");
  const std::string names = "ritz-tol-1e-06.csv 1e-06x e+06 1e5 ...";
  EXPECT_EQ(with_powers_of_ten(names), names);
}

TEST(SweepAxis, IsLogarithmicOnlyForStepsThroughDecades) {
  const auto is_logarithmic = [](std::vector<double> values) {
    return sweep_axis({"k", std::move(values)}).logarithmic;
  };
  EXPECT_TRUE(is_logarithmic({0.01, 0.1, 1, 10, 100}));
  EXPECT_TRUE(is_logarithmic({0, 1e5, 1e6, 1e7}));
  EXPECT_FALSE(is_logarithmic({0.01, 25, 50, 75, 100}));
  EXPECT_FALSE(is_logarithmic({-1, 1, 10, 100}));
  EXPECT_FALSE(is_logarithmic({1, 2, 4, 8}));
  EXPECT_THAT(sweep_axis_remark({"k", {0, 1, 10, 100}}), HasSubstr("k = 0"));
}

TEST(ConvergenceFigure, FollowsAGapOfZeroOutOfTheFrame) {
  Section section = sample_section("left", "plain", 2);
  section.series[0].rows.back().gap = 0;
  const Panel panel = convergence_figures(section, {}).at(0).panels.at(0);
  const Array& gaps = panel.curves.at(0).y;
  ASSERT_EQ(gaps.size(), 4);
  EXPECT_EQ(gaps(3), 0);
  EXPECT_LT(panel.y.range->from, gaps(2) / 2);  // There is room to see it fall.
}

TEST(BriefWork, HasTheLastRowAndNoOther) {
  const std::string gap_at_2_cells = "6.25e-02", gap_at_16_cells = "1.53e-05";
  EXPECT_THAT(work_to_terminal(answered(), Length::brief),
              AllOf(HasSubstr(gap_at_16_cells), Not(HasSubstr(gap_at_2_cells))));
  EXPECT_THAT(work_to_terminal(answered(), Length::full), HasSubstr(gap_at_2_cells));
}

TEST(FormulaOnAPage, BreaksAfterSignsButNeverInsideAFractionOrShortOrGrowingBrackets) {
  const auto pieces = [](const char* formula) {
    return occurrences(to_html(typeset(parse(formula))), "<math");
  };
  EXPECT_EQ(pieces("a + 2*tanh(b) - c"), 3);
  EXPECT_EQ(pieces("-a"), 1);
  EXPECT_EQ(pieces("x*(1 - x)"), 1);
  EXPECT_GT(pieces("x*(a + b + c + d + f + g)"), 1);
  EXPECT_EQ(pieces("(a + b)/(c + d)"), 1);
  EXPECT_EQ(pieces("x*(a/b + c)"), 1);
}

TEST(Notebook, HasTheAnswerAndEachFigureOnceAndTouchesNothingOutsideItself) {
  if (lacks("gnuplot")) GTEST_SKIP() << "gnuplot is not installed";
  const std::string html = to_notebook(answered(awkward));
  EXPECT_THAT(html, AllOf(HasSubstr("3.1416"), HasSubstr("Two methods agree."), HasSubstr("<svg")));
  EXPECT_EQ(occurrences(html, "data-name=\"left-own\""), 1);
  EXPECT_LT(html.find("data-name=\"left-own\""), html.find("<details>"));
  for (const char* unwanted : {"<script", " id=\"", "<b>"})
    EXPECT_EQ(occurrences(html, unwanted), 0);

  const std::size_t start = html.find("<style>") + std::string("<style>").size();
  std::string styles = html.substr(start, html.find("</style>") - start);
  const std::regex comment(R"(/\*[^*]*\*/)"), alternatives(R"(:is\([^)]*\))"), body(R"(\{[^}]*\})");
  styles = std::regex_replace(std::regex_replace(styles, comment, ""), alternatives, "");
  std::istringstream selectors(std::regex_replace(styles, body, ","));
  int count = 0;
  for (std::string each; std::getline(selectors >> std::ws, each, ','); ++count) {
    EXPECT_THAT(each, testing::StartsWith(".ritzkit "));
  }
  EXPECT_GT(count, 10);
}

TEST(WriteReport, KeepsAnEditedScriptAndRenewsTheOthers) {
  const TemporaryFolder folder;
  const std::filesystem::path figures = folder.path() / "figures";
  Results first = answered("first"), second = answered("second");
  EXPECT_FALSE(write_report(first, folder.path(), {"svg"}).kept_files);
  const std::string edited = "set grid\n" + contents(figures / "left-own.gp");
  write_text(figures / "left-own.gp", edited);

  EXPECT_TRUE(write_report(second, folder.path(), {"svg"}).kept_files);
  EXPECT_EQ(contents(figures / "left-own.gp"), edited);
  EXPECT_THAT(contents(figures / "left-own.1.gp"), HasSubstr("second"));
  EXPECT_THAT(contents(figures / "left-convergence.gp"), HasSubstr("second"));
  EXPECT_THAT(second.notes, testing::Contains(HasSubstr("left-own.gp was edited")));
}

TEST(WriteReport, ThrowsASystemErrorWhereItCannotWrite) {
  const TemporaryFolder folder;
  write_text(folder.path() / "file", "");
  Results results = answered();
  EXPECT_THROW(write_report(results, folder.path() / "file/below", {}), std::system_error);
}

}  // namespace
}  // namespace ritzkit
