#pragma once

#include <ritzkit/common/report/results.hpp>

#include <string>
#include <vector>

namespace ritzkit {

/// Nothing, if the row ends before this column.
[[nodiscard]] const Value& cell_of(const std::vector<Value>& row, std::size_t column);

struct Cell {
  std::string text;     ///< A number is in C's notation: "-1.25e-07".
  bool number = false;  ///< Numbers are set to the right and words to the left.
  int padding = 0;  ///< The digits' widths to leave blank after it, so that decimal points line up.
};

/// The cells of a table as people read them, column by column. An empty column is left out.
struct FormattedColumn {
  std::string heading;
  std::vector<Cell> cells;
  bool numeric = false;
};
[[nodiscard]] std::vector<FormattedColumn> formatted(const Table& table);

/// A number in C's notation, or a fraction such as "-53/18", as mathematics.
[[nodiscard]] Math typeset_number(std::string_view text);

/// Every digit of every number. A spreadsheet takes no text in it for a formula.
[[nodiscard]] std::string to_csv(const Table& table);

/// A floating table, which needs the packages amsmath, booktabs and graphicx. One that is too wide
/// is set in blocks of columns, and one that is too long goes on in further floats.
[[nodiscard]] std::string to_latex(const Table& table);

/// The system and its solution, each as one line of mathematics.
[[nodiscard]] std::vector<Math> typeset(const WorkedSolution& worked);

/// The whole worked solution, which needs the packages amsmath and graphicx.
[[nodiscard]] std::string to_latex(const WorkedSolution& worked);

}  // namespace ritzkit
