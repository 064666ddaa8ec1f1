#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/report/digits.hpp>
#include <ritzkit/common/report/series_table.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace ritzkit {
namespace {

using Notation = Column::Notation;

constexpr std::size_t most_swept_rows = 24;
constexpr std::size_t most_shown_rows = 120;

struct Line {
  const Series* series;
  const Row* row;
};

std::string hyphenated(std::string_view text) {
  std::string result;
  for (const char c : lower_case(text.substr(0, 80))) {
    if (is_letter(c) || is_digit(c)) {
      result += c;
    } else if (!result.empty() && result.back() != '-') {
      result += '-';
    }
  }
  if (result.ends_with('-')) result.pop_back();
  return result;
}

std::string method_title(const Series& series) {
  if (!series.title.empty()) return series.title;
  std::string title = series.method;
  std::ranges::replace(title, '_', ' ');
  if (!title.empty() && title[0] >= 'a' && title[0] <= 'z') title[0] += 'A' - 'a';
  return title;
}

std::string abridgement(std::size_t shown, std::size_t all, const std::string& name) {
  return shown == all ? "" : fmt::format(" ({} of {} rows; all are in {}.csv)", shown, all, name);
}

/// Of a long sweep: the largest basis at evenly spaced values, and the first rows that failed.
std::vector<Line> lines_to_show(const Series& series) {
  const std::vector<Row>& rows = series.rows;
  std::set<const Row*> chosen;
  if (rows.size() > most_swept_rows && rows.front().at != rows.back().at) {
    std::vector<const Row*> largest;
    for (const Row& row : rows) {
      if (&row == &rows.back() || (&row + 1)->at != row.at) largest.push_back(&row);
    }
    for (const std::size_t i : spaced(largest.size(), most_swept_rows / 2)) {
      chosen.insert(largest[i]);
    }
  } else {
    for (const std::size_t i : spaced(rows.size(), most_shown_rows)) chosen.insert(&rows[i]);
  }
  const std::size_t most = chosen.size() + most_swept_rows / 2;
  for (const Row& row : rows) {
    if (!row.converged && chosen.size() < most) chosen.insert(&row);
  }
  std::vector<Line> lines;
  for (const Row* row : chosen) lines.push_back({&series, row});
  return lines;
}

/// Adds a column, unless no line has a value for it.
void add_column(Table& table, const std::vector<Line>& lines, const Column& column,
                const std::function<Value(const Line&)>& value) {
  std::vector<Value> cells;
  for (const Line& line : lines) cells.push_back(value(line));
  if (std::ranges::none_of(cells, &Value::defined)) return;
  table.columns.push_back(column);
  table.rows.resize(lines.size());
  for (std::size_t i = 0; i < lines.size(); ++i) table.rows[i].push_back(std::move(cells[i]));
}

void add_details(Table& table, const std::vector<Line>& lines, const Section& section) {
  for (const Detail& detail : section.details) {
    if (detail.data_only && !table.data_only) continue;
    Column column = detail.column;
    if (detail.error && !table.data_only) {
      for (const Line& line : lines) column.errors.push_back(detail.error(*line.row));
    }
    add_column(table, lines, column, [&](Line line) { return detail.value(*line.row); });
  }
}

/// What is known of F against the true minimum.
enum class Standing { not_asked, upper_bound, lower_bound, no_bound };

Standing standing(Line line) {
  if (!line.row->functional || line.series->reference) return Standing::not_asked;
  if (line.row->lower_bound) return Standing::lower_bound;
  return line.row->upper_bound ? Standing::upper_bound : Standing::no_bound;
}

struct StandingWords {
  const char *in_cell, *in_caption;
};

StandingWords words_for(Standing standing) {
  // clang-format off
  switch (standing) {
    case Standing::upper_bound: return {"upper bound", ": F is an upper bound"};
    case Standing::lower_bound: return {"lower bound", ": F is a lower bound"};
    case Standing::no_bound:    return {"no bound", ": F is not sure to be a bound"};
    default:                    return {"", ""};
  }
  // clang-format on
}

bool is_estimate(Line line) { return line.row->gap && line.row->gap_kind == GapKind::estimate; }

/// What holds for every line is said once in the caption, and the rest beside its line.
void add_remarks(Table& table, const std::vector<Line>& lines) {
  std::set<Standing> standings;
  for (const Line& line : lines) standings.insert(standing(line));
  standings.erase(Standing::not_asked);
  const bool shared = standings.size() == 1 && lines.front().series == lines.back().series;
  const bool estimates =
      std::ranges::any_of(lines, is_estimate) &&
      std::ranges::all_of(lines, [](Line line) { return !line.row->gap || is_estimate(line); });
  if (shared) table.caption += words_for(*standings.begin()).in_caption;
  if (estimates) table.caption += shared ? "; gaps are estimates" : ": gaps are estimates";

  add_column(table, lines, {"remarks"}, [&](Line line) {
    std::string text;
    const auto add = [&](bool holds, const std::string& remark) {
      if (holds && !remark.empty()) text += (text.empty() ? "" : ", ") + remark;
    };
    add(!line.row->converged, std::string(not_converged));
    add(!shared, words_for(standing(line)).in_cell);
    add(!estimates && is_estimate(line), "gap estimated");
    add(line.row->round_off && !line.series->reference, "round-off");
    return text.empty() ? Value() : Value(text);
  });
}

/// Enough to see the least gap in F, but no fewer than a calculation by hand would be checked to.
int functional_digits(const std::vector<Line>& lines) {
  constexpr int least = 7, without_gaps = 10, most = 12;
  std::optional<int> needed;
  for (const Line& line : lines) {
    const Row& row = *line.row;
    if (!row.functional || !row.gap || line.series->reference) continue;
    const std::optional<int> last = last_supported_place(*row.gap);
    const std::optional<int> second = last_supported_place(*row.functional);
    needed = std::max(needed.value_or(least), last && second ? *second - *last + 2 : most);
  }
  return std::min(needed.value_or(without_gaps), most);
}

void add_method_column(Table& table, const std::vector<Line>& lines) {
  add_column(table, lines, {"method"}, [](Line line) { return series_title(*line.series); });
}

Value unknowns_cell(const Row& row) { return row.unknowns > 0 ? solved_unknowns(row) : Value(); }

Table shown_table(const std::vector<Line>& lines, std::string caption, const Section& section,
                  const std::optional<Sweep>& sweep) {
  Table table{.caption = std::move(caption)};
  const Series& first = *lines.front().series;
  const bool one_series = &first == lines.back().series;
  const auto add = [&](const Column& column, const std::function<Value(const Row&)>& value) {
    add_column(table, lines, column, [&](Line line) { return value(*line.row); });
  };
  if (!one_series) add_method_column(table, lines);
  if (sweep) add({display_name(sweep->name)}, &Row::at);
  add({one_series ? first.size_name : "size"}, &Row::size);
  add({"unknowns"}, unknowns_cell);
  if (first.uniform) add({"h", 3}, &Row::h);
  add({"F", functional_digits(lines)}, &Row::functional);
  add({"gap", 3, Notation::scientific}, &Row::gap);
  add({"rate", 2, Notation::fixed}, &Row::rate);
  add_details(table, lines, section);
  if (std::ranges::any_of(lines, [](Line line) { return line.row->iterations > 1; })) {
    add_column(table, lines, {"iterations"},
               [](Line line) { return line.series->reference ? Value() : line.row->iterations; });
  }
  add_remarks(table, lines);
  return table;
}

Table data_table(const Series& series, const Section& section) {
  Table table{.data_only = true};
  std::vector<Line> lines;
  for (const auto& [name, value] : core_fields({})) table.columns.push_back({name});
  for (const Row& row : series.rows) {
    lines.push_back({&series, &row});
    std::vector<Value>& cells = table.rows.emplace_back();
    cells.reserve(table.columns.size() + section.details.size());
    for (auto& [name, value] : core_fields(row)) cells.push_back(std::move(value));
  }
  add_details(table, lines, section);
  add_column(table, lines, {"free_unknowns"}, [](Line line) { return solved_unknowns(*line.row); });
  return table;
}

bool has_column(const Table& table, const Text& name) {
  return std::ranges::any_of(table.columns,
                             [&](const Column& c) { return is_called(c, name.value); });
}

Table abridged(const Table& table, const std::string& name) {
  Table result{.caption = table.caption, .columns = table.columns};
  const std::size_t count = table.rows.size();
  for (Column& column : result.columns) column.errors.clear();
  for (const std::size_t i : spaced(count, count > most_shown_rows ? most_swept_rows : count)) {
    result.rows.push_back(table.rows[i]);
    for (std::size_t j = 0; j < table.columns.size(); ++j) {
      const std::vector<double>& errors = table.columns[j].errors;
      if (i < errors.size()) result.columns[j].errors.push_back(errors[i]);
    }
  }
  result.caption += abridgement(result.rows.size(), count, name);
  return result;
}

}  // namespace

std::string FileNames::operator()(std::string_view wish) {
  const std::string stem = hyphenated(wish);
  std::string name = stem;
  for (int copy = 2; name.empty() || !taken_.insert(name).second; ++copy) {
    name = fmt::format("{}{}{}", stem, stem.empty() ? "" : "-", copy);
  }
  return name;
}

std::string series_title(const Series& series) {
  const std::string title = series.reference ? series.method : method_title(series);
  if (series.label.empty()) return title;
  if ((series.label + " ").starts_with(series.method + " ")) {
    return title + series.label.substr(series.method.size());
  }
  const bool says_it =
      hyphenated(series.label).find(hyphenated(series.method)) != std::string::npos;
  return says_it ? series.label : fmt::format("{} ({})", title, series.label);
}

std::string with_outcome(std::string label, const Row& row) {
  return row.converged ? std::move(label) : label + " (not converged)";
}

Curve against_sweep(const Series& series, int look,
                    const std::function<double(const Row&)>& number) {
  std::map<double, double> values;
  for (const Row& row : series.rows) values[*row.at] = row.converged ? number(row) : std::nan("");
  Curve curve{series_title(series), Array(values.size()), Array(values.size()),
              values.size() > 41 ? Curve::Style::line : Curve::Style::marked, look};
  if (series.reference) curve.style = Curve::Style::exact;
  for (Index i = 0; const auto& [x, y] : values) {
    curve.x(i) = x;
    curve.y(i++) = y;
  }
  return curve;
}

std::string sweep_remark(const Section& section) {
  const bool converged = std::ranges::all_of(section.series, [](const Series& series) {
    return std::ranges::all_of(series.rows, &Row::converged);
  });
  return converged ? "" : " Rows that did not converge are left out.";
}

Axis sweep_axis(const Sweep& sweep) {
  constexpr double least_ratio = 99;  // Two decades, but for round-off.
  // A linear axis would crowd half of the values into less than this share of its length.
  constexpr double crowded_share = 0.2;
  Axis axis{display_name(sweep.name)};
  std::vector<double> values = sweep.values;
  std::erase(values, 0.0);
  std::ranges::sort(values);
  if (values.size() < 3 || values.front() < 0) return axis;
  const double least = values.front(), median = values[(values.size() - 1) / 2],
               most = values.back();
  axis.logarithmic = most > least_ratio * least && median - least < crowded_share * (most - least);
  return axis;
}

std::string sweep_axis_remark(const Sweep& sweep) {
  if (!sweep_axis(sweep).logarithmic || std::ranges::count(sweep.values, 0.0) == 0) return "";
  return fmt::format(" The logarithmic axis cannot show {} = 0, which is in the tables.",
                     display_name(sweep.name));
}

std::vector<std::size_t> spaced(std::size_t count, std::size_t most) {
  const std::size_t stride = count <= most ? 1 : (count + most - 3) / (most - 1);
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i + 1 < count; i += stride) indices.push_back(i);
  if (count > 0) indices.push_back(count - 1);
  return indices;
}

std::array<std::pair<const char*, Value>, 13> core_fields(const Row& row) {
  const Value kind = row.gap_kind == GapKind::exact ? "exact" : "estimate";
  return {{{"at", row.at},
           {"size", row.size},
           {"unknowns", row.unknowns},
           {"h", row.h},
           {"functional", row.functional},
           {"gap", row.gap},
           {"gap_kind", row.gap ? kind : Value()},
           {"rate", row.rate},
           {"upper_bound", row.upper_bound},
           {"round_off", row.round_off},
           {"converged", row.converged},
           {"iterations", row.iterations},
           {"seconds", row.seconds}}};
}

std::vector<TablePair> tables_of(const Section& section, const std::optional<Sweep>& sweep,
                                 const Appearance& appearance) {
  const auto is_single = [](const Series& series) { return series.rows.size() == 1; };
  const bool merge = std::ranges::count_if(section.series, is_single) > 1;
  std::vector<TablePair> tables;
  std::vector<Line> singles;
  FileNames names;
  for (const Series& series : section.series) {
    if (series.rows.empty()) continue;
    const bool named = hyphenated(series.label).starts_with(hyphenated(series.method));
    TablePair& table = tables.emplace_back();
    table.name = names(section.key + " " + (named ? "" : series.method) + " " + series.label);
    table.data = [&series, &section] { return data_table(series, section); };
    if (merge && is_single(series)) {
      singles.push_back({&series, &series.rows.front()});
      continue;
    }
    const std::vector<Line> lines = lines_to_show(series);
    table.shown = shown_table(lines, series_title(series), section, sweep);
    table.shown.caption += abridgement(lines.size(), series.rows.size(), table.name);
  }
  if (merge) {
    const Table table = shown_table(singles, "Single fits", section, sweep);
    tables.insert(tables.begin(),
                  {names(section.key + " methods"), [table] { return table; }, table});
  }
  const std::vector<Text>& wanted = appearance.tables.columns;
  for (TablePair& table : tables) keep_columns(table.shown, wanted);
  for (const Table& table : section.tables) {
    const std::string name = names(qualified(section, table.name));
    tables.push_back(
        {name, [&table] { return table; }, table.data_only ? Table() : abridged(table, name)});
    // These share headings such as "unknowns" with the tables of series, but hold other results.
    const auto is_there = [&](const Text& heading) { return has_column(table, heading); };
    if (std::ranges::all_of(wanted, is_there)) keep_columns(tables.back().shown, wanted);
  }
  for (TablePair& table : tables) apply_digits_and_units(table.shown, appearance);
  return tables;
}

Table last_rows(const Section& section, const std::optional<Sweep>& sweep,
                const Appearance& appearance) {
  constexpr int most_digits = 10;  // A terminal's line is short.
  const bool swept = sweep && !sweep->shown.empty();
  std::vector<Line> lines;
  for (const Series& series : section.series) {
    const auto last = std::find_if(series.rows.rbegin(), series.rows.rend(), [&](const Row& row) {
      return !swept || row.at == sweep->shown.front();
    });
    if (last != series.rows.rend()) lines.push_back({&series, &*last});
  }
  Table table{.caption = "The last row of each method"};
  if (lines.empty()) return table;
  const auto add = [&](const Column& column, const std::function<Value(const Row&)>& value) {
    add_column(table, lines, column, [&](Line line) { return value(*line.row); });
  };
  add_method_column(table, lines);
  if (sweep) add({display_name(sweep->name)}, &Row::at);
  add({"unknowns"}, unknowns_cell);
  add({"F", std::min(functional_digits(lines), most_digits)}, &Row::functional);
  add({"gap", 3, Notation::scientific}, &Row::gap);
  add({"rate", 2, Notation::fixed}, &Row::rate);
  add_remarks(table, lines);
  keep_columns(table, appearance.tables.columns);
  apply_digits_and_units(table, appearance);
  return table;
}

std::vector<InputError> unknown_columns(const Results& results, const Appearance& appearance) {
  if (appearance.tables.columns.empty()) return {};
  Table all;
  std::vector<std::string> headings;
  for (const Section& section : results.sections) {
    for (const TablePair& table : tables_of(section, results.sweep)) {
      for (const Column& column : table.shown.columns) {
        if (has_column(all, column.heading)) continue;
        all.columns.push_back(column);
        headings.push_back('"' + column.heading + '"');
      }
    }
  }
  std::vector<InputError> mistakes;
  for (const Text& name : appearance.tables.columns) {
    if (has_column(all, name)) continue;
    mistakes.emplace_back(name.location,
                          fmt::format("no table has a column \"{}\". Choose from {}.", name.value,
                                      fmt::join(headings, ", ")));
  }
  return mistakes;
}

std::string qualified(const Section& section, const std::string& name) {
  return name.starts_with(section.key) ? name : section.key + "-" + name;
}

}  // namespace ritzkit
