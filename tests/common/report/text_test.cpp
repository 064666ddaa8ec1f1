#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/table.hpp>

#include "sample.hpp"

namespace ritzkit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string latex(const char* formula) {
  std::string text = typeset(parse(formula)).latex;
  std::erase(text, ' ');
  return text;
}

std::vector<std::string> cells(Column column, const std::vector<double>& numbers) {
  Table table{.columns = {std::move(column)}};
  for (const double x : numbers) table.rows.push_back({x});
  std::vector<std::string> texts;
  const std::vector<FormattedColumn> columns = formatted(table);
  for (const Cell& cell : columns.front().cells) texts.push_back(cell.text);
  return texts;
}

std::string terminal(const Series& series) {
  return to_terminal({.sections = {{.series = {series}}}});
}

TEST(Typeset, KeepsTheBracketsThatTheMeaningNeedsAndNoOthers) {
  EXPECT_EQ(latex("(a + b) / (2 * pi)"), "\\frac{a+b}{2\\pi}");
  EXPECT_EQ(latex("a - (b - c)"), "a-(b-c)");
  EXPECT_EQ(latex("(-x)^2"), "{(-x)}^{2}");
  EXPECT_EQ(latex("-x^2"), "-{x}^{2}");
  EXPECT_EQ(latex("(1/x)^(2/3)"), "{\\left(\\frac{1}{x}\\right)}^{2/3}");
  EXPECT_EQ(latex("a * -b"), "a\\,(-b)");
}

TEST(Typeset, NumbersInAProductDoNotRunTogether) {
  EXPECT_EQ(latex("2 * 3"), "2\\cdot3");
  EXPECT_EQ(latex("2 * (1/3)"), "2\\cdot\\frac{1}{3}");
}

TEST(Notation, ReadsScriptsInEitherSpelling) {
  EXPECT_EQ(notation("A_{ij}^2").latex, notation("Aᵢⱼ²").latex);
  EXPECT_EQ(notation("A_{ij}^2 ∫_Ω").text, "Aᵢⱼ² ∫_Ω");
  EXPECT_EQ(notation("x_i^2").mathml,
            "<msubsup><mi>x</mi><mrow><mi>i</mi></mrow><mrow><mn>2</mn></mrow></msubsup>");
}

TEST(Notation, TellsASumFromACovariance) {
  EXPECT_THAT(notation("Σ AᵢΦᵢ").latex, HasSubstr("\\sum"));
  EXPECT_THAT(notation("N(μ, Σ)").latex, HasSubstr("\\Sigma"));
}

TEST(Unicode, WidthCountsCellsAndMalformedBytesAreReplaced) {
  EXPECT_EQ(display_width("θ中e\u0301"), 4);
  EXPECT_EQ(printable("𝒩θ\xFF\xC0\xAF\x1b"), "𝒩θ\uFFFD\uFFFD\uFFFD ");
}

TEST(Table, AColumnSharesOneFormat) {
  EXPECT_THAT(cells({}, {4, 16641}), ElementsAre("4", "16641"));
  EXPECT_THAT(cells({}, {0.2, -3.85}), ElementsAre("0.20", "-3.85"));
  EXPECT_THAT(cells({"", 4}, {1.0 / 3, 20.0 / 3}), ElementsAre("0.333", "6.667"));
  EXPECT_THAT(cells({"", 3}, {0.5, 2e-9, NAN}), ElementsAre("0.500", "2.00e-09", ""));
}

TEST(Table, CsvKeepsEveryDigitAndHoldsNoFormula) {
  const Table table{.columns = {{"=cmd"}, {"a,\"b\""}}, .rows = {{-1.0 / 3, " @x"}, {{}, true}}};
  EXPECT_EQ(to_csv(table), "'=cmd,\"a,\"\"b\"\"\"\n-0.3333333333333333,' @x\n,TRUE\n");
}

TEST(Table, LabelsGiveDistinctPlainFileNames) {
  FileNames names;
  EXPECT_EQ(names("../Q2 θ"), "q2");
  EXPECT_EQ(names("q2"), "q2-2");
  const std::string long_label(100, 'a');
  EXPECT_NE(names(long_label + " Q1"), names(long_label + " Q2"));
}

TEST(Json, HasWholeNumbersAsIntegersAndNullForWhatIsUndefined) {
  Series series = sample_series("Q2");
  series.rows[0].functional = INFINITY;
  series.rows[0].details.set("mean", Value::Record{{"z[3]", 0.1}});
  std::string json = to_json({.sections = {{.key = "bayes", .series = {series}}}});
  std::erase_if(json, [](char c) { return c == ' ' || c == '\n'; });
  EXPECT_THAT(json, HasSubstr(R"("unknowns":4,"h":0.5,"functional":null,"gap":0.0625,)"));
  EXPECT_THAT(json, HasSubstr(R"("history":[],"mean":{"z[3]":0.1}})"));
}

TEST(Terminal, CallsFABoundOnlyWhereItIsOne) {
  Series series = sample_series("Q2");
  EXPECT_THAT(terminal(series), HasSubstr("F is an upper bound"));
  series.rows[1].upper_bound = false;
  EXPECT_THAT(terminal(series), Not(HasSubstr("F is an upper bound")));
  EXPECT_THAT(terminal(series), HasSubstr("3.91e-03  no bound"));
  for (Row& row : series.rows) row.lower_bound = true;
  EXPECT_THAT(terminal(series), HasSubstr("F is a lower bound"));
}

TEST(Terminal, MarksEstimatesAndRoundOff) {
  Series series = sample_series("Q2");
  series.rows[2].gap_kind = GapKind::estimate;
  series.rows[3].round_off = true;
  EXPECT_THAT(terminal(series), HasSubstr("2.44e-04  gap estimated"));
  EXPECT_THAT(terminal(series), HasSubstr("1.53e-05  round-off"));
}

TEST(Terminal, AbridgesALongSweepButShowsTheRowThatFailed) {
  Series series{.method = "gaussian"};
  for (int i = 0; i < 1000; ++i) series.rows.push_back({.converged = i != 437, .at = i});
  const std::string text =
      to_terminal({.sweep = Sweep{"t"}, .sections = {{.key = "bayes", .series = {series}}}});
  EXPECT_LT(std::ranges::count(text, '\n'), 25);
  EXPECT_THAT(text, HasSubstr("437  NOT CONVERGED"));
  EXPECT_THAT(text, HasSubstr("of 1000 rows; all are in bayes-gaussian.csv"));
}

TEST(Terminal, HasEscapeCodesOnlyForOurOwnColours) {
  EXPECT_THAT(to_terminal(sample_results(awkward)), Not(HasSubstr("\x1b")));
  EXPECT_THAT(to_terminal(sample_results("plain"), true), HasSubstr("\x1b[1mplain\x1b[0m"));
}

TEST(Latex, EveryFragmentCompilesWhateverTheUserWrote) {
  if (lacks("pdflatex")) GTEST_SKIP() << "pdflatex is not installed";
  const TemporaryFolder folder;
  Results results = sample_results(awkward);
  write_report(results, folder.path(), {});
  std::string document =
      "\\documentclass{article}\\usepackage{amsmath,booktabs,graphicx}\\begin{document}\n";
  for (const char* name :
       {"left-own", "left-worked", "left-fem-1-1-b-x-q-echo-no-m-end-x-50-31m"}) {
    document += "\\input{tables/" + std::string(name) + "}\n";
  }
  for (const Math& line : results.sections[0].statement) document += "\\[" + line.latex + "\\]\n";
  std::u32string everything;
  for (char32_t c = 1; c < 0x2300; c += c < 0x400 || c > 0x2000 ? 1 : 97) everything += {c, U' '};
  write_text(folder.path() / "all.tex",
             document + latex_text(utf8(everything)) + "\\end{document}\n");
  EXPECT_TRUE(
      run_in(folder.path(), "pdflatex -halt-on-error -interaction=batchmode all >/dev/null"))
      << contents(folder.path() / "all.log");
}

}  // namespace
}  // namespace ritzkit
