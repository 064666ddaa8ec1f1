#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/report/answer.hpp>
#include <ritzkit/common/report/report.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/table.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit {
namespace {

constexpr int page_width = 100;

/// ANSI's graphic renditions.
enum class Ink { plain = 0, bold = 1, faint = 2, red = 31, green = 32, yellow = 33 };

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
      std::vector<std::string> cells;
      for (const Cell& cell : column.cells) {
        cells.push_back(cell.text + std::string(cell.padding, ' '));
        width = std::max(width, display_width(cells.back()));
      }
      const auto padded = [&](const std::string& text) {
        const std::string padding(width - display_width(text), ' ');
        return "  " + (column.numeric ? padding + text : text + padding);
      };
      lines[0] += padded(column.heading);
      lines[1] += "  " + repeated("─", width);
      for (std::size_t i = 2; i < lines.size(); ++i) lines[i] += padded(cells[i - 2]);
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

void print(Page& page, const Table& table) {
  if (table.columns.empty()) return;
  page.line();
  page.paragraph(table.caption, Ink::bold);
  page.columns(formatted(table));
}

void print_statement(Page& page, const Section& section) {
  page.heading(section.title, "─");
  page.formulas(section.statement);
  if (!section.gap_meaning.empty()) page.line("  gap = " + section.gap_meaning);
}

void print_brief(Page& page, const Results& results) {
  for (const Section& section : results.sections) {
    print_statement(page, section);
    if (is_member(section, results)) continue;  // With a table each, models would fill screens.
    print(page, last_rows(section, results.sweep, results.appearance));
  }
}

void print_full(Page& page, const Results& results) {
  for (const std::string& paragraph : paragraphs(results.description)) {
    page.line();
    page.paragraph(paragraph);
  }
  for (const Section& section : results.sections) {
    print_statement(page, section);
    for (const TablePair& table : tables_of(section, results.sweep, results.appearance)) {
      print(page, table.shown);
    }
    for (const WorkedSolution& worked : section.worked) print(page, worked);
    if (!section.findings.empty()) page.line();
    for (const std::string& finding : section.findings) page.paragraph(finding);
  }
}

Ink ink_for(SectionAnswer::Trust trust) {
  // clang-format off
  switch (trust) {
    case SectionAnswer::Trust::checked:   return Ink::green;
    case SectionAnswer::Trust::rough:
    case SectionAnswer::Trust::unchecked: return Ink::yellow;
    default:                              return Ink::red;
  }
  // clang-format on
}

void print_answer(Page& page, const Section& section, const Results& results) {
  const SectionAnswer& answer = section.answer;
  page.heading(results.sections.size() > 1 ? "Answer (" + section.title + ")" : "Answer", "═");
  if (!answer.source.empty()) page.paragraph(answer.source);
  if (!answer.values.empty()) {
    page.columns(formatted(answer_table(section, results.appearance).shown));
  }
  if (!answer.verdict.empty()) {
    page.paragraph(fmt::format("{} {}", words_for(answer.trust).headline, answer.verdict),
                   ink_for(answer.trust));
  }
  for (const std::string& shortfall : shortfalls(section, results))
    page.paragraph(shortfall, Ink::red);
}

}  // namespace

std::string work_to_terminal(const Results& results, Length length, bool colour) {
  Page page(colour);
  if (!results.title.empty()) page.heading(results.title, "═");
  if (length == Length::brief) {
    print_brief(page, results);
  } else {
    print_full(page, results);
  }
  return page.text();
}

std::string answers_to_terminal(const Results& results, bool colour) {
  Page page(colour);
  for (const Section& section : results.sections) {
    if (has_answer(section)) print_answer(page, section, results);
  }
  return page.text();
}

std::string to_terminal(const Results& results, bool colour) {
  const std::string answers = answers_to_terminal(results, colour);
  return work_to_terminal(results, Length::full, colour) + (answers.empty() ? "" : "\n") + answers;
}

}  // namespace ritzkit
