#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/report/digits.hpp>
#include <ritzkit/common/report/table.hpp>
#include <ritzkit/common/report/table_settings.hpp>

#include <algorithm>

namespace ritzkit {
namespace {

bool any_text_starts_with(const Table& table, std::size_t column, std::string_view start) {
  return std::ranges::any_of(table.rows, [&](const std::vector<Value>& row) {
    return column < row.size() && !row[column].text().empty() &&
           row[column].text().starts_with(start);
  });
}

}  // namespace

bool is_called(const Column& column, const std::string& name) {
  return lower_case(display_name(column.heading)) == lower_case(display_name(name));
}

void keep_columns(Table& table, const std::vector<Text>& wanted) {
  std::vector<std::size_t> kept;
  const auto is_kept = [&](std::size_t j) { return std::ranges::find(kept, j) != kept.end(); };
  for (const Text& name : wanted) {
    for (std::size_t j = 0; j < table.columns.size(); ++j) {
      if (is_called(table.columns[j], name.value) && !is_kept(j)) kept.push_back(j);
    }
  }
  if (kept.empty()) return;
  if (!is_kept(0) && any_text_starts_with(table, 0, "")) kept.insert(kept.begin(), 0);
  for (std::size_t j = 0; j < table.columns.size(); ++j) {
    if (!is_kept(j) && any_text_starts_with(table, j, not_converged)) kept.push_back(j);
  }

  const auto select = [&]<class Item>(std::vector<Item>& items) {
    std::vector<Item> selected;
    for (const std::size_t j : kept) selected.push_back(j < items.size() ? items[j] : Item());
    items = std::move(selected);
  };
  select(table.columns);
  for (std::vector<Value>& row : table.rows) select(row);
}

void set_digits(Table& table, std::size_t j, int digits) {
  Column& column = table.columns[j];
  const bool is_value = column.notation == Column::Notation::automatic ||
                        column.notation == Column::Notation::individual;
  column.digits = is_value ? digits : std::min(column.digits, digits);
  for (std::size_t i = 0; i < std::min(column.errors.size(), table.rows.size()); ++i) {
    const double value = cell_of(table.rows[i], j).number();
    if (supported_digits(value, column.errors[i]) == "0") table.rows[i][j] = 0.0;
  }
  column.errors.clear();
}

void apply_digits_and_units(Table& table, const Appearance& appearance) {
  for (std::size_t j = 0; j < table.columns.size(); ++j) {
    Column& column = table.columns[j];
    column.heading = appearance.labelled(column.heading, column.unit_of);
    if (appearance.tables.digits) set_digits(table, j, *appearance.tables.digits);
  }
  for (std::vector<Value>& row : table.rows) {
    if (!row.empty() && !row[0].text().empty()) row[0] = appearance.labelled(row[0].text());
  }
}

}  // namespace ritzkit
