#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/terms.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace ritzkit {
namespace {

bool any_row(const Comparison& comparison, const std::function<bool(const Row&)>& test) {
  return std::ranges::any_of(comparison.series, [&](const Series& series) {
    return std::ranges::any_of(series.rows, test);
  });
}

/// By `Series::size_name`.
const std::map<std::string, std::string> size_meanings{
    {"degree", "The degree of the polynomials in the basis."},
    {"terms", "How many basis functions are used; on a box, along each axis for a built-in basis."},
    {"coefficients", "How many coefficients the trial formula has."},
    {"cells", "The number of cells along each side."},
    {"refine", "How often the cells of the coarsest mesh were halved."},
    {"cycle", "How often the mesh was refined where its estimated error was largest."},
    {"draws", "The number of random draws that were kept."},
    {"block", "The side of a block of spins that is treated exactly."},
    {"size", "The size of the basis, or for MCMC the number of draws."}};

void define_size(Section& section, const std::string& name) {
  const auto found = size_meanings.find(name);
  define_term(section, name,
              found == size_meanings.end() ? "The size of the basis." : found->second);
}

}  // namespace

void define_term(Section& section, std::string symbol, std::string meaning) {
  if (std::ranges::count(section.glossary, symbol, &GlossaryEntry::symbol) > 0) return;
  section.glossary.push_back({std::move(symbol), std::move(meaning)});
}

void add_detail(Section& section, const Comparison& comparison, Detail detail,
                std::string meaning) {
  const auto has_value = [&](const Row& row) { return detail.value(row).defined(); };
  if (!detail.data_only && any_row(comparison, has_value))
    define_term(section, detail.column.heading, std::move(meaning));
  section.details.push_back(std::move(detail));
}

void define_series_columns(Section& section, const Comparison& comparison) {
  define_term(section, "unknowns", "How many coefficients were solved for.");
  const auto is_single = [](const Series& series) { return series.rows.size() == 1; };
  const bool share_a_table = std::ranges::count_if(comparison.series, is_single) > 1;
  for (const Series& series : comparison.series) {
    if (series.rows.empty() || !series.rows[0].size) continue;
    define_size(section, series.size_name);
    if (share_a_table && is_single(series)) define_size(section, "size");
    if (series.uniform) define_term(section, "h", "The size of the largest cell.");
  }
  if (any_row(comparison, [](const Row& row) { return row.rate.has_value(); })) {
    define_term(section, "rate",
                "The order of convergence p since the row before: √gap falls like hᵖ where the "
                "table has h, and otherwise like 1/unknownsᵖ.");
  }
  if (any_row(comparison, [](const Row& row) { return row.iterations > 1; }))
    define_term(section, "iterations", "The steps that the solver or the sampler took.");
  if (any_row(comparison, [](const Row& row) { return row.round_off; })) {
    define_term(section, "round-off",
                "The gap is as small as the computer's arithmetic can tell, so its digits mean "
                "nothing.");
  }
}

std::string title_with_state(const Series& series, const Row& row) {
  const std::string title = series_title(series);
  return row.converged ? title : fmt::format("{} ({})", title, not_converged);
}

std::optional<double> if_known(const Value& value) {
  return std::isfinite(value.number()) ? std::optional(value.number()) : std::nullopt;
}

void choose_picture(Section& section, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (std::ranges::count(section.figures, name, &Figure::name) == 0) continue;
    section.answer.figure = name;
    return;
  }
}

}  // namespace ritzkit
