#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/data/cell.hpp>
#include <ritzkit/common/report/latex_table.hpp>
#include <ritzkit/common/report/table.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit {
namespace {

/// A matrix in round brackets.
Math matrix(const std::vector<std::vector<std::string>>& rows) {
  Math result{.latex = "\\left(\\begin{array}{" + std::string(rows.front().size(), 'c') + "}\n",
              .mathml = "<mrow><mo>(</mo><mtable displaystyle='true'>"};
  for (const std::vector<std::string>& row : rows) {
    result.mathml += "<mtr>";
    for (const std::string& entry : row) {
      const Math number = typeset_number(entry);
      result.latex += (entry.find('/') == entry.npos ? "" : "\\displaystyle") + number.latex +
                      (&entry == &row.back() ? "" : " & ");
      result.mathml += "<mtd>" + number.mathml + "</mtd>";
    }
    const bool tall = result.latex.find("\\frac") != std::string::npos;
    if (&row != &rows.back()) result.latex += tall ? " \\\\[9pt]" : " \\\\";
    result.latex += "\n";
    result.mathml += "</mtr>";
  }
  return result + Math{.latex = "\\end{array}\\right)", .mathml = "</mtable><mo>)</mo></mrow>"};
}

Math column_vector(const std::vector<std::string>& entries) {
  std::vector<std::vector<std::string>> rows;
  for (const std::string& entry : entries) rows.push_back({entry});
  return matrix(rows);
}

}  // namespace

const Value& cell_of(const std::vector<Value>& row, std::size_t column) {
  static const Value nothing;
  return column < row.size() ? row[column] : nothing;
}

Math typeset_number(std::string_view text) {
  const std::size_t split = text.find_first_of("/e");
  if (split == std::string_view::npos || text.find_first_not_of("0123456789.+-/e") != text.npos) {
    return notation(text);
  }
  std::string_view left = text.substr(0, split), right = text.substr(split + 1);
  if (text[split] == 'e') {
    const char* sign = right.starts_with('-') ? "-" : "";
    right.remove_prefix(std::min(right.find_first_not_of("+-0"), right.size()));
    return notation(fmt::format("{}×10^{{{}{}}}", left, sign, right.empty() ? "0" : right));
  }
  const bool negative = left.starts_with('-');
  left.remove_prefix(negative);
  return notation(negative ? "-" : "") +
         Math{fmt::format("{}/{}", left, right), fmt::format("\\frac{{{}}}{{{}}}", left, right),
              fmt::format("<mfrac><mn>{}</mn><mn>{}</mn></mfrac>", left, right)};
}

std::string to_csv(const Table& table) {
  std::string text;
  const std::size_t count = table.columns.size();
  for (std::size_t j = 0; j < count; ++j) {
    text += csv_text(table.columns[j].heading) + (j + 1 < count ? ',' : '\n');
  }
  for (const std::vector<Value>& row : table.rows) {
    for (std::size_t j = 0; j < count; ++j) {
      const Value& value = cell_of(row, j);
      if (!std::isnan(value.number())) {
        fmt::format_to(std::back_inserter(text), "{}", value.number());
      } else if (const bool* truth = std::get_if<bool>(&value.data())) {
        text += *truth ? "TRUE" : "FALSE";
      } else {
        text += csv_text(value.text());
      }
      text += j + 1 < count ? ',' : '\n';
    }
  }
  return text;
}

std::vector<Math> typeset(const WorkedSolution& worked) {
  if (worked.matrix.empty()) return {};
  if (!worked.mass.empty())
    return {matrix(worked.matrix) + notation("A = λ") + matrix(worked.mass) + notation("A")};
  return {matrix(worked.matrix) + notation("A = ") + column_vector(worked.rhs),
          notation("A = ") + column_vector(worked.coefficients)};
}

std::string to_latex(const WorkedSolution& worked) {
  std::string text =
      "% Needs \\usepackage{amsmath,graphicx}\n\\paragraph{" + latex_text(worked.caption) + "}\n";
  const auto add = [&](const char* sentence, const std::vector<Math>& lines) {
    if (!lines.empty()) text += sentence;
    for (const Math& line : lines) {
      text += "\\[" + fitted_to_line("$\\displaystyle " + line.latex + "$") + "\\]\n";
    }
  };
  add("The functional and the trial function are\n", worked.setting);
  if (worked.mass.empty()) {
    add("Setting $\\partial F/\\partial A_i = 0$ gives the system and its solution,\n",
        typeset(worked));
    add("With these coefficients,\n", worked.conclusion);
  } else {
    add("The quotient is stationary where $KA = \\lambda MA$,\n", typeset(worked));
    add("That has a solution other than $A = 0$ for\n", worked.conclusion);
  }
  return text;
}

}  // namespace ritzkit
