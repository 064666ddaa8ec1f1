// How the numbers of a column are written for people to read.

#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/report/digits.hpp>
#include <ritzkit/common/report/table.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit {
namespace {

/// Of a number's size: what a few operations on doubles lose.
constexpr double rounding_share = 1e-14;

int leading_power(double x) { return static_cast<int>(std::floor(std::log10(x))); }

/// The magnitudes of the finite numbers other than zero.
std::vector<double> magnitudes(const std::vector<double>& numbers) {
  std::vector<double> sizes;
  for (const double x : numbers) {
    if (std::isfinite(x) && x != 0) sizes.push_back(std::abs(x));
  }
  return sizes;
}

/// The numbers of a column; NaN for any other cell. Where rows are told apart by a number, as by a
/// size or a point, a column is one quantity, and what is round-off beside the rest of it is 0.
/// Rows with names may be different quantities, of any sizes.
std::vector<double> numbers_in(const Table& table, std::size_t j) {
  std::vector<double> numbers;
  for (const std::vector<Value>& row : table.rows) numbers.push_back(cell_of(row, j).number());
  const std::vector<double> sizes = magnitudes(numbers);
  const Column& column = table.columns[j];
  const bool one_quantity = j > 0 && !sizes.empty() && cell_of(table.rows[0], 0).text().empty();
  if (!one_quantity || column.notation != Column::Notation::automatic || !column.errors.empty()) {
    return numbers;
  }
  const double round_off = rounding_share * std::ranges::max(sizes);
  std::ranges::replace_if(numbers, [&](double x) { return std::abs(x) < round_off; }, 0.0);
  return numbers;
}

bool end_after(const std::vector<double>& sizes, int decimals) {
  const double scale = std::pow(10.0, decimals);
  return std::ranges::all_of(sizes, [&](double x) {
    return std::abs(x * scale - std::round(x * scale)) < rounding_share * x * scale;
  });
}

/// The decimals that suit a whole column of numbers with these `sizes`, if any do.
std::optional<int> shared_decimals(const Column& column, const std::vector<double>& sizes) {
  if (column.notation == Column::Notation::fixed) return column.digits;
  if (sizes.empty()) return 0;
  if (!column.errors.empty() || column.notation == Column::Notation::individual)
    return std::nullopt;
  const auto [least, most] = std::ranges::minmax(sizes);
  constexpr double least_plain = 1e-4;  // Below it, the leading zeros outnumber an exponent.
  constexpr double most_whole = 1e12;   // Above it, any number seems whole.
  if (most < most_whole && end_after(sizes, 0)) return 0;
  const int for_largest = column.digits - 1 - leading_power(most);
  const int for_least = std::min(column.digits, 3) - 1 - leading_power(least);
  if (least < least_plain || for_largest < 0) return std::nullopt;
  for (int decimals = 1; decimals <= std::max(for_largest, for_least); ++decimals) {
    if (end_after(sizes, decimals)) return decimals;
  }
  return for_least <= for_largest ? std::optional(for_largest) : std::nullopt;
}

std::string with_decimals(double x, int decimals) {
  const std::string text = fmt::format("{:.{}f}", x, decimals);
  const bool negative_zero = text[0] == '-' && text.find_first_not_of("-0.") == text.npos;
  return negative_zero ? text.substr(1) : text;
}

std::string number_text(double x, const Column& column, std::optional<int> decimals, double error) {
  if (std::isinf(x)) return x > 0 ? "∞" : "-∞";
  if (column.notation == Column::Notation::scientific) {
    return x == 0 ? "0" : fmt::format("{:.{}e}", x, column.digits - 1);
  }
  if (decimals) return with_decimals(x, *decimals);
  if (x == 0 || !column.errors.empty()) return supported_digits(x, error, column.digits);
  return significant_digits(x, column.digits);
}

/// Pads the numbers on the right so that their points line up, unless some have exponents.
void align_points(std::vector<Cell>& cells) {
  const auto after_units = [](const Cell& cell) {
    return static_cast<int>(cell.text.size() - std::min(cell.text.find('.'), cell.text.size()));
  };
  int longest = 0;
  for (const Cell& cell : cells) {
    if (!cell.number) continue;
    if (cell.text.find('e') != cell.text.npos) return;
    longest = std::max(longest, after_units(cell));
  }
  for (Cell& cell : cells) cell.padding = cell.number ? longest - after_units(cell) : 0;
}

FormattedColumn formatted_column(const Table& table, std::size_t j) {
  const Column& column = table.columns[j];
  const std::vector<double> numbers = numbers_in(table, j);
  const std::optional<int> decimals = shared_decimals(column, magnitudes(numbers));
  FormattedColumn result{printable(column.heading)};
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const Value& value = cell_of(table.rows[i], j);
    if (!std::isnan(numbers[i])) {
      const double error = i < column.errors.size() ? column.errors[i] : NAN;
      result.cells.push_back({number_text(numbers[i], column, decimals, error), true});
      result.numeric = true;
    } else if (const bool* truth = std::get_if<bool>(&value.data())) {
      result.cells.push_back({*truth ? "yes" : "no"});
    } else {
      result.cells.push_back({printable(value.text())});
    }
  }
  align_points(result.cells);
  return result;
}

}  // namespace

std::vector<FormattedColumn> formatted(const Table& table) {
  std::vector<FormattedColumn> columns;
  for (std::size_t j = 0; j < table.columns.size(); ++j) {
    FormattedColumn column = formatted_column(table, j);
    const auto blank = [](const Cell& each) { return each.text.empty(); };
    if (j > 0 && !column.cells.empty() && std::ranges::all_of(column.cells, blank)) continue;
    columns.push_back(std::move(column));
  }
  return columns;
}

}  // namespace ritzkit
