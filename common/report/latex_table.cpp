// A table for LaTeX, at a size that can be read. It needs no package for long tables: those fail in
// two columns, and a table that has grown must not ask for another preamble.

#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/report/digits.hpp>
#include <ritzkit/common/report/latex_table.hpp>
#include <ritzkit/common/report/table.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace ritzkit {
namespace {

// Widths are counted in digits, and heights in lines, of \small type on a page of the class
// article.
constexpr int line_width = 88;  ///< 75 fit; a table that is shrunk by a seventh still reads well.
constexpr int page_lines = 34;  ///< 40 fit, with the caption.
constexpr int column_gap = 2;
constexpr int heading_lines = 3;  ///< With the rules, and the space above them.
constexpr int widest_text = 32;   ///< A column of longer words is broken into lines.

struct MeasuredColumn : FormattedColumn {
  int natural_width;
};
using Block = std::vector<const MeasuredColumn*>;

std::vector<MeasuredColumn> measured_columns(const Table& table) {
  std::vector<MeasuredColumn> columns;
  for (FormattedColumn& column : formatted(table)) {
    int width = display_width(column.heading);
    for (const Cell& cell : column.cells) {
      width = std::max(width, display_width(cell.text) + cell.padding);
    }
    columns.push_back({std::move(column), width});
  }
  return columns;
}

bool is_broken(const MeasuredColumn& column) { return column.natural_width > widest_text; }

int block_width(const Block& block) {
  int width = 0;
  for (const MeasuredColumn* column : block) {
    width += std::min(column->natural_width, widest_text) + column_gap;
  }
  return width;
}

/// The first columns, as many as tell the rows apart. Each block starts with them.
Block key_columns(const std::vector<MeasuredColumn>& columns) {
  Block keys;
  std::vector<std::string> rows(columns.front().cells.size());
  for (const MeasuredColumn& column : columns) {
    if (!keys.empty() && block_width(keys) + block_width({&column}) > line_width / 2) break;
    keys.push_back(&column);
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] += column.cells[i].text + '\n';
    if (std::set(rows.begin(), rows.end()).size() == rows.size()) break;
  }
  return keys;
}

std::vector<Block> blocks_within(const std::vector<MeasuredColumn>& columns, const Block& keys,
                                 int width) {
  std::vector<Block> blocks{keys};
  for (std::size_t j = keys.size(); j < columns.size(); ++j) {
    const bool full = block_width(blocks.back()) + block_width({&columns[j]}) > width;
    if (full && blocks.back().size() > keys.size()) blocks.push_back(keys);
    blocks.back().push_back(&columns[j]);
  }
  return blocks;
}

/// The fewest blocks that fit the line, as even in width as they can be.
std::vector<Block> blocks_of(const std::vector<MeasuredColumn>& columns) {
  if (columns.empty()) return {};
  const Block keys = key_columns(columns);
  std::vector<Block> blocks = blocks_within(columns, keys, line_width);
  for (int width = line_width - 1; width > line_width / 2; --width) {
    std::vector<Block> narrower = blocks_within(columns, keys, width);
    if (narrower.size() > blocks.size()) break;
    blocks = std::move(narrower);
  }
  return blocks;
}

int lines_in_row(const Block& block, std::size_t row) {
  int lines = 1;
  for (const MeasuredColumn* column : block) {
    lines =
        std::max(lines, (display_width(column->cells[row].text) + widest_text - 1) / widest_text);
  }
  return lines;
}

std::string latex_cell(const Cell& cell) {
  if (!cell.number) return latex_text(cell.text);
  std::string blank(cell.padding, '0');
  if (!blank.empty() && cell.text.find('.') == cell.text.npos) blank.front() = '.';
  return "$" + typeset_number(cell.text).latex + (blank.empty() ? "" : "\\phantom{" + blank + "}") +
         "$";
}

std::string latex_heading(const MeasuredColumn& column) {
  const bool is_symbol = display_width(column.heading) == 1 && column.numeric;
  return is_symbol ? "$" + notation(column.heading).latex + "$" : latex_text(column.heading);
}

std::string latex_line(const Block& block, const auto& entry) {
  std::string text;
  for (const MeasuredColumn* column : block) {
    text += entry(*column) + (column == block.back() ? " \\\\\n" : " & ");
  }
  // The rule or the line above would take a leading [, ( or * for its own.
  return text.find_first_of("[*( ") == 0 ? "{}" + text : text;
}

std::string alignment(const MeasuredColumn& column) {
  if (is_broken(column))
    return fmt::format("p{{{}em}}", widest_text / 2);  // A digit is half an em.
  return column.numeric ? "r" : "l";
}

/// The rows from `first` up to `end`.
std::string tabular(const Block& block, std::size_t first, std::size_t end) {
  std::string text = "\\begin{tabular}{";
  for (const MeasuredColumn* column : block) text += alignment(*column);
  text += "}\n\\toprule\n" + latex_line(block, latex_heading) + "\\midrule\n";
  for (std::size_t i = first; i < end; ++i) {
    text += latex_line(block, [i](const MeasuredColumn& c) { return latex_cell(c.cells[i]); });
  }
  return fitted_to_line(text + "\\bottomrule\n\\end{tabular}");
}

/// What goes on each page. A block starts on a new one unless all of it fits.
std::vector<std::string> pages_of(const std::vector<Block>& blocks, std::size_t rows) {
  std::vector<std::string> pages;
  int used = page_lines;
  for (const Block& block : blocks) {
    std::size_t first = 0;
    do {
      int lines = heading_lines;
      std::size_t end = first;
      while (end < rows && lines < page_lines) lines += lines_in_row(block, end++);
      if (used + lines > page_lines) {
        pages.emplace_back();
        used = 0;
      }
      pages.back() += (used == 0 ? "" : "\\par\\medskip\n") + tabular(block, first, end);
      used += lines;
      first = end;
    } while (first < rows);
  }
  return pages;
}

}  // namespace

std::string fitted_to_line(const std::string& content) {
  return "\\sbox0{" + content +
         "}%\n\\ifdim\\wd0>\\linewidth\\resizebox{\\linewidth}{!}{\\usebox0}\\else\\usebox0\\fi\n";
}

std::string to_latex(const Table& table) {
  const std::vector<MeasuredColumn> columns = measured_columns(table);
  const std::vector<std::string> pages = pages_of(blocks_of(columns), table.rows.size());
  std::string text = "% Needs \\usepackage{amsmath,booktabs,graphicx}\n";
  for (const std::string& page : pages) {
    const std::string caption =
        &page == &pages.front() ? "\\caption{" + latex_text(with_powers_of_ten(table.caption)) + "}"
                                : "\\tablename~\\thetable, continued\\par";
    text += "\\begin{table}[htbp]\n\\centering\n" + caption +
            "\n\\smallskip\\small\\setlength{\\tabcolsep}{4pt}\\medmuskip=1mu\n" + page +
            "\\end{table}\n";
  }
  return text;
}

}  // namespace ritzkit
