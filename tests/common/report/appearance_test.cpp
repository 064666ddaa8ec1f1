#include <ritzkit/common/report/convergence.hpp>
#include <ritzkit/common/report/customise.hpp>
#include <ritzkit/common/report/digits.hpp>
#include <ritzkit/common/report/drawing/alt_text.hpp>
#include <ritzkit/common/report/drawing/layout.hpp>
#include <ritzkit/common/report/drawing/script.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/table.hpp>

#include "sample.hpp"

#include <regex>

namespace ritzkit {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<std::string> texts_in(const FormattedColumn& column) {
  std::vector<std::string> texts;
  for (const Cell& cell : column.cells) texts.push_back(cell.text);
  return texts;
}

std::vector<std::string> headings_of(const Table& table) {
  std::vector<std::string> headings;
  for (const Column& column : table.columns) headings.push_back(column.heading);
  return headings;
}

std::vector<std::string> figure_names(const std::vector<Series>& series) {
  std::vector<std::string> names;
  for (const Figure& figure : convergence_figures({.key = "a", .series = series}, {})) {
    names.push_back(figure.name);
  }
  return names;
}

Panel parabola_panel() {
  const Array x = Array::LinSpaced(9, 0, 1);
  return {.x = {"x"}, .y = {"φ"}, .curves = {{"bump", x, x * (1 - x)}}};
}

TEST(Digits, AValueEndsAtTheSecondDigitOfItsError) {
  EXPECT_EQ(supported_digits(M_PI, 0.003), "3.1416");
  EXPECT_EQ(supported_digits(120.04, 30), "120");
  EXPECT_EQ(supported_digits(12345.6, 4000), "12300");
  EXPECT_EQ(supported_digits(0.999996, 0.003), "1.0000");
  EXPECT_EQ(supported_digits(-6.62607e-34, 2e-37), "-6.6261e-34");
  EXPECT_EQ(supported_digits(M_PI, 1e-15, 6), "3.14159");
  EXPECT_EQ(supported_digits(0.25, std::nullopt), "0.25");
  EXPECT_EQ(error_digits(0.003), "0.0030");
}

TEST(Digits, RoundOffIsZero) {
  EXPECT_EQ(supported_digits(2.220446049e-16, 1e-12), "0");
  EXPECT_EQ(supported_digits(-2.220446049e-16, 3e-16), "0");
  const Table one_quantity{.columns = {{"x"}, {"φ", 10}}, .rows = {{0, 2.2e-16}, {1, 0.75}}};
  EXPECT_THAT(texts_in(formatted(one_quantity)[1]), ElementsAre("0.00", "0.75"));
}

TEST(Digits, ASmallQuantityIsNotRoundOffOfAnother) {
  const Table table{.columns = {{"quantity"}, {"mean", 3}}, .rows = {{"E", 2.1e11}, {"t", 1e-5}}};
  EXPECT_THAT(texts_in(formatted(table)[1]), ElementsAre("2.10e+11", "1.00e-05"));
}

TEST(Digits, OneSmallEntryGivesTheOthersNoExponentAndThePointsLineUp) {
  const Table table{.columns = {{"5%", 4}}, .rows = {{120.01}, {0.0012345678}}};
  const FormattedColumn column = formatted(table)[0];
  EXPECT_THAT(texts_in(column), ElementsAre("120.0", "0.001235"));
  EXPECT_EQ(column.cells[0].padding, 5);
}

TEST(Digits, EachCellFollowsItsOwnError) {
  const Table table{.columns = {{.heading = "mean", .digits = 8, .errors = {0.5, 1e-4, NAN}}},
                    .rows = {{118.62603}, {118.62603}, {118.626}}};
  EXPECT_THAT(texts_in(formatted(table)[0]), ElementsAre("118.63", "118.62603", "118.626"));
}

TEST(TableSettings, KeepTheColumnsInOrderButNeverHideAFailure) {
  Section section{.key = "a", .series = {sample_series("Q2")}};
  const Appearance appearance{.tables = {.digits = 3, .columns = {"F", "cells"}},
                              .quantities = {{"F", "energy", "J"}}};
  const TablePair cut = tables_of(section, {}, appearance)[0];
  EXPECT_THAT(headings_of(cut.shown), ElementsAre("energy (J)", "cells"));
  EXPECT_EQ(formatted(cut.shown)[0].cells[1].text, "-0.996");
  EXPECT_THAT(to_csv(cut.data()), HasSubstr("-0.99609375"));

  section.series[0].rows[3].converged = false;
  EXPECT_THAT(to_latex(tables_of(section, {}, appearance)[0].shown), HasSubstr("NOT CONVERGED"));
}

TEST(TableSettings, AUnitOfAVectorHoldsForItsElements) {
  const Appearance appearance{.quantities = {{"theta", "angle", "rad"}, {"theta[2]", "tilt"}}};
  EXPECT_EQ(appearance.labelled("θ[1]"), "angle[1] (rad)");
  EXPECT_EQ(appearance.labelled("theta[2]"), "tilt (rad)");
  EXPECT_EQ(appearance.labelled("error", "θ"), "error (rad)");
  EXPECT_EQ(appearance.labelled("thetas"), "thetas");
}

TEST(LatexTable, TwelveColumnsOfTwelveDigitsAndEightyRowsFitThePagesUnshrunk) {
  if (lacks("pdflatex")) GTEST_SKIP() << "pdflatex is not installed";
  Table table{.caption = "Wide and long", .columns = {{"row"}}};
  for (int j = 1; j <= 12; ++j) table.columns.push_back({"value " + std::to_string(j), 12});
  for (int i = 1; i <= 80; ++i) {
    std::vector<Value>& row = table.rows.emplace_back(1, i);
    for (int j = 1; j <= 12; ++j) row.emplace_back(-std::sqrt(i + 0.1 * j + 0.03));
  }
  const TemporaryFolder folder;
  write_text(folder.path() / "a.tex",
             "\\documentclass{article}\\usepackage{amsmath,booktabs,graphicx}\n"
             "\\renewcommand\\resizebox[3]{\\typeout{SHRUNK}}\\begin{document}\n" +
                 to_latex(table) + "\\clearpage\\typeout{TABLES \\thetable}\\end{document}\n");
  ASSERT_TRUE(run_in(folder.path(), "pdflatex -halt-on-error -interaction=batchmode a >/dev/null"));
  EXPECT_THAT(contents(folder.path() / "a.log"),
              AllOf(Not(HasSubstr("SHRUNK")), Not(HasSubstr("Overfull")),
                    Not(HasSubstr("Float too large")), HasSubstr("TABLES 1\n")));
  const std::string latex = to_latex(table);
  const std::regex number(R"(\$-\d\.\d{11}\$)");
  EXPECT_EQ(std::distance(std::sregex_iterator(latex.begin(), latex.end(), number), {}), 12 * 80);
}

TEST(Convergence, PlotsAndPrintsTheFreeUnknowns) {
  Section section{.key = "a", .series = {sample_series("Q1")}};
  for (Row& row : section.series[0].rows) {
    const auto cells = static_cast<Index>(*row.size);
    row.unknowns = (cells + 1) * (cells + 1);
    row.free_unknowns = (cells - 1) * (cells - 1);
  }
  const Panel panel = convergence_figures(section, {})[0].panels[0];
  EXPECT_THAT(std::vector(panel.curves[0].x.begin(), panel.curves[0].x.end()),
              ElementsAre(1, 9, 49, 225));
  EXPECT_EQ(panel.marks.at(0).text, "−2");
  EXPECT_THAT(texts_in(formatted(tables_of(section, {})[0].shown)[1]),
              ElementsAre("1", "9", "49", "225"));
}

TEST(Convergence, TimesAreDrawnOnlyIfTheyAreARowsOwnAndLongEnough) {
  Series series = sample_series("Q2");
  for (Row& row : series.rows) row.seconds = 1e-6 * static_cast<double>(row.unknowns);
  EXPECT_THAT(figure_names({series}), Not(Contains("a-time")));
  for (Row& row : series.rows) row.seconds *= 1e4;
  EXPECT_THAT(figure_names({series}), Contains("a-time"));
  for (Row& row : series.rows) row.timed_alone = false;
  EXPECT_THAT(figure_names({series}), Not(Contains("a-time")));
}

TEST(Convergence, LoneMarkersMakeNoFigure) {
  std::vector<Series> singles(3, sample_series("one"));
  for (int i = 0; i < 3; ++i) singles[i].rows = {singles[i].rows[i]};
  EXPECT_THAT(figure_names(singles), ElementsAre());
  const Results pair{.sections = {{.series = {sample_series("Q2")}}, {.series = singles}}};
  EXPECT_TRUE(side_by_side(pair).panels.empty());
}

TEST(Convergence, RoundOffDoesNotStretchTheAxis) {
  Series series = sample_series("Q2");
  series.rows.back().gap = 1e-32;
  for (const bool marked : {true, false}) {
    series.rows.back().round_off = marked;
    const Figure figure = convergence_figures({.series = {series}}, {})[0];
    const Range range = drawing::lay_out(figure.panels[0], 238, 0).y.range;
    EXPECT_LT(std::log10(range.to / range.from), marked ? 4 : 23);
    EXPECT_THAT(figure.caption, HasSubstr("FEM (Q2) reaches round-off"));
  }
}

TEST(Convergence, TheCaptionsSayWhyFIsBelowTheMinimumAndWhatDidNotConverge) {
  Section section{.series = {sample_series("Q1")}, .minimum = -1};
  EXPECT_THAT(convergence_figures(section, {})[1].caption, Not(HasSubstr("below")));
  for (Row& row : section.series[0].rows) {
    row.functional = -1 - *row.gap;
    row.upper_bound = false;
  }
  section.series[0].rows.back().converged = false;
  const Figure figure = convergence_figures(section, {})[1];
  EXPECT_THAT(figure.caption, AllOf(HasSubstr("FEM (Q1) lies below the minimum because a mesh"),
                                    HasSubstr("did not converge")));
  EXPECT_EQ(figure.panels[0].curves[0].x.size(), 3);
}

TEST(Convergence, ASumOfTooFewEigenvaluesIsNotDrawnAsF) {
  Series series = sample_series("Ritz");
  series.rows[0].gap.reset();
  series.rows[0].upper_bound = false;
  EXPECT_EQ(convergence_figures({.series = {series}}, {})[1].panels[0].curves[0].x.size(), 3);
}

TEST(Labels, LongOnesStayDistinctWhereverTheyDiffer) {
  const std::string filler = " regression with a hierarchical prior on the slopes ";
  std::vector<std::string> labels;
  for (const char* middle : {"one", "two"}) {
    for (const char* end : {"1", "2"}) labels.push_back(filler + middle + filler + end);
  }
  labels.push_back("Poisson" + filler);
  for (const double width : {60.0, 95.0, 200.0}) {
    const std::vector<std::string> shown = drawing::shortened(labels, width);
    EXPECT_EQ(std::set(shown.begin(), shown.end()).size(), labels.size());
    for (const std::string& each : shown) EXPECT_LE(drawing::text_width(each), width) << each;
  }
  EXPECT_TRUE(drawing::shortened({filler + "A", filler + "B"}, 95)[1].ends_with("B"));
}

TEST(AltText, SaysWhatIsSeen) {
  EXPECT_THAT(drawing::alt_text(parabola_panel()), HasSubstr("bump peaks at 0.25 where x is 0.5"));
  EXPECT_THAT(
      drawing::alt_text(convergence_figures({.series = {sample_series("Q2")}}, {})[0].panels[0]),
      AllOf(HasSubstr("logarithmic"), HasSubstr("falls from 0.0625 to 1.53e-05")));
  const Panel slight{.curves = {{"F", Array{{0, 1}}, Array{{60.0996, 60.0965}}}}};
  EXPECT_THAT(drawing::alt_text(slight), HasSubstr("falls from 60.0996 to 60.0965"));
  const Panel rows{.y = {.names = {"fall", "drag"}},
                   .curves = {{"", Array{{-60, -31.4}}, Array{{0, -1}}, Curve::Style::points}}};
  EXPECT_THAT(drawing::alt_text(rows), HasSubstr("fall at -60; drag at -31.4"));
  Points values = Points::Zero(3, 3);
  values(2, 1) = 7;
  values(1, 1) = NAN;
  EXPECT_THAT(drawing::alt_text({.fill = Field{"φ", {0, 4}, {0, 2}, values}}),
              HasSubstr("greatest, 7, at (4, 1)"));
  EXPECT_THAT(drawing::alt_text({.contours = {{Field{"exact", {0, 4}, {0, 2}, values}}}}),
              HasSubstr("contours of exact, highest at (4, 1)"));
}

class GnuplotScript : public testing::Test {
 protected:
  void SetUp() override {
    if (lacks("gnuplot")) GTEST_SKIP() << "gnuplot is not installed";
  }

  /// What the script of a figure called "a" draws, which it must do without a warning.
  std::string drawn(const std::string& script, const std::string& format = "svg") {
    write_text(folder.path() / "a.gp", script);
    EXPECT_TRUE(run_in(folder.path(), "LC_ALL=C.UTF-8 gnuplot a.gp 2>log"));
    EXPECT_EQ(contents(folder.path() / "log"), "");
    return contents(folder.path() / ("a." + format));
  }

  static std::string edited(std::string script, const std::string& old, const std::string& by) {
    return script.replace(script.find(old), old.size(), by);
  }

  TemporaryFolder folder;
};

TEST_F(GnuplotScript, AnEditedOneTakesATitleAndItsTicksFollowAWiderRange) {
  const std::string script = drawing::to_gnuplot({"a", "", {parabola_panel()}}, {"svg"});
  EXPECT_THAT(drawn(script), AllOf(HasSubstr(">0.2<"), Not(HasSubstr(">40<"))));
  const std::string wider = edited(edited(script, "xrange [0:1]", "xrange [0:50]"),
                                   "figure_title = \"\"", "figure_title = \"My own\"");
  EXPECT_THAT(drawn(wider), AllOf(HasSubstr(">40<"), Not(HasSubstr(">0.2<")), HasSubstr("My own")));
}

TEST_F(GnuplotScript, TheNewTicksOfSmallNegativeNumbersKeepTheirSign) {
  const std::string script = drawing::to_gnuplot({"a", "", {parabola_panel()}}, {"svg"});
  EXPECT_THAT(drawn(edited(script, "xrange [0:1]", "xrange [-4e-7:0]")), HasSubstr(">-2×10"));
}

TEST_F(GnuplotScript, TheTicksOfALogarithmicAxisFollowToo) {
  Panel panel = parabola_panel();
  panel.y = {"φ", true, Range{0.01, 1}};
  const std::string script = drawing::to_gnuplot({"a", "", {panel}}, {"svg"});
  EXPECT_THAT(drawn(edited(script, "yrange [0.01:1]", "yrange [1e-6:1]")),
              testing::ContainsRegex(">(-|−)6<"));
}

TEST_F(GnuplotScript, TheExponentOfAColourBarIsSetInFullSizedDigits) {
  const Panel panel{.fill = Field{"error", {}, {}, 1e-7 * Matrix::Identity(4, 4).array()}};
  EXPECT_THAT(drawn(drawing::to_gnuplot({"a", "", {panel}}, {"svg"})),
              AllOf(HasSubstr(">−7<"), Not(HasSubstr("⁻"))));
}

TEST_F(GnuplotScript, AFigureHasTheSizeThatWasAskedForAndItsTextStaysText) {
  Figure figure{"a", "", {parabola_panel(), parabola_panel()}};
  const Appearance appearance{.figures = {{.name = "a",
                                           .title = awkward,
                                           .xlabel = "a_b^c",
                                           .width = 2.54 * 8,
                                           .height = 2.54 * 2}}};
  FigureCustomiser(appearance).apply(figure);
  const std::string svg = drawn(drawing::to_gnuplot(figure, {"svg"}));
  EXPECT_THAT(svg, HasSubstr("viewBox=\"0 0 864 216\""));  // At 108 to the inch.
  EXPECT_THAT(
      svg, AllOf(HasSubstr("`echo no` @m \\end{x}"), HasSubstr(">a_b^c<"), Not(HasSubstr("<b>"))));
}

}  // namespace
}  // namespace ritzkit
