#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/report/report.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/table.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace ritzkit {
namespace {

constexpr int page_width = 100;

/// ANSI's graphic renditions.
enum class Ink { plain = 0, bold = 1, faint = 2, red = 31 };

std::string repeated(std::string_view piece, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += piece;
  return text;
}

class Page {
 public:
  explicit Page(bool colour) : colour_(colour) {}

  [[nodiscard]] const std::string& text() const { return text_; }

  void line(std::string_view content = "", Ink ink = Ink::plain) {
    content = content.substr(0, content.find_last_not_of(' ') + 1);
    const bool inked = colour_ && ink != Ink::plain;
    if (inked) text_ += fmt::format("\x1b[{}m", static_cast<int>(ink));
    text_ += printable(content) + (inked ? "\x1b[0m\n" : "\n");
  }

  void heading(const std::string& title, std::string_view rule) {
    if (!text_.empty()) line();
    line(title, Ink::bold);
    line(repeated(rule, std::min(display_width(title), page_width)), Ink::faint);
  }

  void paragraph(std::string_view words, Ink ink = Ink::plain) {
    std::string current;
    while (!words.empty()) {
      const std::string_view word = words.substr(0, words.find_first_of(" \n"));
      words.remove_prefix(std::min(word.size() + 1, words.size()));
      if (!current.empty() && display_width(current) + display_width(word) > page_width) {
        line(current, ink);
        current.clear();
      }
      current.append(word) += ' ';
    }
    line(current, ink);
  }

  void formulas(const std::vector<Math>& lines) {
    for (const Math& math : lines) line("  " + math.text);
  }

  void columns(const std::vector<FormattedColumn>& columns) {
    std::vector<std::string> lines(columns.front().cells.size() + 2);
    for (const FormattedColumn& column : columns) {
      int width = display_width(column.heading);
      for (const Cell& cell : column.cells) width = std::max(width, display_width(cell.text));
      const auto padded = [&](const std::string& text) {
        const std::string padding(width - display_width(text), ' ');
        return "  " + (column.numeric ? padding + text : text + padding);
      };
      lines[0] += padded(column.heading);
      lines[1] += "  " + repeated("─", width);
      for (std::size_t i = 2; i < lines.size(); ++i) lines[i] += padded(column.cells[i - 2].text);
    }
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const bool failed = lines[i].find(not_converged) != std::string::npos;
      const Ink usual = i == 1 ? Ink::faint : Ink::plain;
      line(lines[i], failed ? Ink::red : usual);
    }
  }

 private:
  bool colour_;
  std::string text_;
};

void print(Page& page, const WorkedSolution& worked) {
  page.line();
  page.paragraph(worked.caption, Ink::bold);
  page.formulas(worked.setting);
  if (!worked.matrix.empty()) {
    std::vector<FormattedColumn> columns;
    const auto add = [&](const std::string& heading, const auto& entry) {
      columns.push_back({.heading = heading, .numeric = true});
      for (std::size_t i = 0; i < worked.matrix.size(); ++i) {
        columns.back().cells.push_back({entry(i)});
      }
    };
    const auto add_matrix = [&](const std::string& name, const auto& matrix) {
      for (std::size_t j = 0; j < matrix.size(); ++j) {
        add(notation(fmt::format(fmt::runtime(name), j + 1)).text,
            [&](std::size_t i) { return matrix[i][j]; });
      }
    };
    if (worked.mass.empty()) {
      add_matrix("A_{{{}}}", worked.matrix);
      add("right-hand side", [&](std::size_t i) { return worked.rhs[i]; });
      add("solution Aᵢ", [&](std::size_t i) { return worked.coefficients[i]; });
    } else {
      add_matrix("K_{{i{}}}", worked.matrix);
      add_matrix("M_{{i{}}}", worked.mass);
    }
    page.columns(columns);
  }
  page.formulas(worked.conclusion);
}

void print(Page& page, const Section& section, const std::optional<Sweep>& sweep) {
  page.heading(section.title, "─");
  page.formulas(section.statement);
  if (!section.gap_meaning.empty()) page.line("  gap = " + section.gap_meaning);
  for (const TablePair& table : tables_of(section, sweep)) {
    if (table.shown.columns.empty()) continue;
    page.line();
    page.paragraph(table.shown.caption, Ink::bold);
    page.columns(formatted(table.shown));
  }
  for (const Series& series : section.series) {
    if (series.failure.empty()) continue;
    page.line();
    page.paragraph(series_title(series) + " FAILED: " + series.failure, Ink::red);
  }
  for (const WorkedSolution& worked : section.worked) print(page, worked);
  if (!section.findings.empty()) page.line();
  for (const std::string& finding : section.findings) page.paragraph(finding);
}

}  // namespace

std::string to_terminal(const Results& results, bool colour) {
  Page page(colour);
  if (!results.title.empty()) page.heading(results.title, "═");
  for (const std::string& paragraph : paragraphs(results.description)) {
    page.line();
    page.paragraph(paragraph);
  }
  for (const Section& section : results.sections) print(page, section, results.sweep);
  return page.text();
}

}  // namespace ritzkit
