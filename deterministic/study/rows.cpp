#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/deterministic/study/rows.hpp>

#include <fmt/format.h>

#include <cmath>

namespace ritzkit::dirichlet {

std::string size_text(const Series& series, const Row& row) {
  const double size = row.size.value_or(0);
  if (series.size_name.ends_with('s')) {  // It counts things: terms, cells, coefficients.
    return counted(static_cast<Index>(size),
                   series.size_name.substr(0, series.size_name.size() - 1));
  }
  return fmt::format("{} {:g}", series.size_name, size);
}

std::string row_text(const Series& series, const Row& row) {
  return with_outcome(series_title(series) + ", " + size_text(series, row), row);
}

std::vector<const Row*> kept(const Series& series) {
  std::vector<const Row*> rows;
  for (const Row& row : series.rows) {
    if (row.trial) rows.push_back(&row);
  }
  return rows;
}

Index free_unknowns(const Row& row) { return solved_unknowns(row); }

std::vector<const Row*> first_distinct(const Series& series, std::size_t count) {
  constexpr double visible_fall = 0.9;  // Of the gap.
  std::vector<const Row*> rows;
  double before = HUGE_VAL;
  for (const Row* row : kept(series)) {
    if (rows.size() == count || (row->gap && *row->gap > visible_fall * before)) continue;
    before = row->gap.value_or(HUGE_VAL);
    rows.push_back(row);
  }
  return rows;
}

}  // namespace ritzkit::dirichlet
