#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/data/cell.hpp>
#include <ritzkit/common/report/table.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ritzkit {
namespace {

using Notation = Column::Notation;

/// How all the numbers of one column are written: C's conversion and its precision.
struct NumberFormat {
  char conversion = 'g';
  int precision = 6;

  [[nodiscard]] std::string operator()(double x) const {
    if (std::isinf(x)) return x > 0 ? "∞" : "-∞";
    if (x == 0 && conversion != 'f') return "0";
    if (conversion == 'e') return fmt::format("{:.{}e}", x, precision);
    if (conversion == 'g') return fmt::format("{:.{}g}", x, precision);
    const std::string text = fmt::format("{:.{}f}", x, precision);
    return text.find_first_not_of("-0.") == std::string::npos ? text.substr(text[0] == '-') : text;
  }
};

int exponent(double x) { return static_cast<int>(std::floor(std::log10(x))); }

/// `sizes` are the magnitudes of the column's finite numbers other than zero.
NumberFormat choose_format(const Column& column, const std::vector<double>& sizes) {
  if (column.notation == Notation::fixed) return {'f', column.digits};
  if (column.notation == Notation::scientific) return {'e', column.digits - 1};
  if (sizes.empty()) return {'f', 0};
  const auto [least, most] = std::ranges::minmax(sizes);
  constexpr double rounding = 1e-14;
  constexpr double least_plain = 1e-4;  // Below it, the leading zeros outnumber an exponent.
  const auto ends_after = [&](int decimals) {
    const double scale = std::pow(10.0, decimals);
    return std::ranges::all_of(sizes, [&](double x) {
      return std::abs(x * scale - std::round(x * scale)) < rounding * x * scale;
    });
  };
  if (most < 1e12 && ends_after(0)) return {'f', 0};
  if (least < least_plain || most >= std::pow(10.0, std::max(column.digits, 5)) ||
      most > 1e4 * least) {
    return column.digits <= 4 ? NumberFormat{'e', column.digits - 1}
                              : NumberFormat{'g', column.digits};
  }
  const int decimals = std::max(
      {0, column.digits - 1 - exponent(most), std::min(column.digits, 3) - 1 - exponent(least)});
  for (int fewer = 1; fewer < decimals; ++fewer) {
    if (ends_after(fewer)) return {'f', fewer};
  }
  return {'f', decimals};
}

const Value& cell(const std::vector<Value>& row, std::size_t column) {
  static const Value nothing;
  return column < row.size() ? row[column] : nothing;
}

std::string latex_cell(const Cell& cell) {
  return cell.number ? "$" + typeset_number(cell.text).latex + "$" : latex_text(cell.text);
}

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

/// `content` as it is if it fits the line, and otherwise scaled down until it does.
std::string fitted(const std::string& content) {
  return "\\sbox0{" + content +
         "}%\n\\ifdim\\wd0>\\linewidth\\resizebox{\\linewidth}{!}{\\usebox0}\\else\\usebox0\\fi\n";
}

}  // namespace

std::vector<FormattedColumn> formatted(const Table& table) {
  std::vector<FormattedColumn> columns;
  for (std::size_t j = 0; j < table.columns.size(); ++j) {
    std::vector<double> sizes;
    for (const std::vector<Value>& row : table.rows) {
      const double x = cell(row, j).number();
      if (std::isfinite(x) && x != 0) sizes.push_back(std::abs(x));
    }
    const NumberFormat format = choose_format(table.columns[j], sizes);
    FormattedColumn& column = columns.emplace_back(printable(table.columns[j].heading));
    for (const std::vector<Value>& row : table.rows) {
      const Value& value = cell(row, j);
      if (!std::isnan(value.number())) {
        column.cells.push_back({format(value.number()), true});
        column.numeric = true;
      } else if (const bool* truth = std::get_if<bool>(&value.data())) {
        column.cells.push_back({*truth ? "yes" : "no"});
      } else {
        column.cells.push_back({printable(value.text())});
      }
    }
    const auto blank = [](const Cell& each) { return each.text.empty(); };
    if (j > 0 && !column.cells.empty() && std::ranges::all_of(column.cells, blank))
      columns.pop_back();
  }
  return columns;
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
      const Value& value = cell(row, j);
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

std::string to_latex(const Table& table) {
  const std::vector<FormattedColumn> columns = formatted(table);
  const auto line = [&](const auto& entry) {
    std::string text = "{}";  // Or the rule above would take a leading [ or * for its own.
    for (const FormattedColumn& column : columns) {
      text += entry(column) + (&column == &columns.back() ? " \\\\\n" : " & ");
    }
    return text.find_first_of("[*( ") == 2 ? text : text.substr(2);
  };
  std::string body = "\\begin{tabular}{";
  for (const FormattedColumn& column : columns) body += column.numeric ? 'r' : 'l';
  body += "}\n\\toprule\n" + line([](const FormattedColumn& column) {
            return display_width(column.heading) == 1 && column.numeric
                       ? "$" + notation(column.heading).latex + "$"
                       : latex_text(column.heading);
          }) +
          "\\midrule\n";
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    body += line([&](const FormattedColumn& column) { return latex_cell(column.cells[i]); });
  }
  return fmt::format(
      "% Needs \\usepackage{{amsmath,booktabs,graphicx}}\n"
      "\\begin{{table}}[htbp]\n\\centering\n\\caption{{{}}}\n\\smallskip\\small\\setlength{{"
      "\\tabcolsep}}{{4pt}}\\medmuskip=1mu\n{}\\end{{table}}\n",
      latex_text(table.caption), fitted(body + "\\bottomrule\n\\end{tabular}"));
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
      text += "\\[" + fitted("$\\displaystyle " + line.latex + "$") + "\\]\n";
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
