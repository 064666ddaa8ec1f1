#include <ritzkit/common/report/answer.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ritzkit {
namespace {

/// A value whose error is not known is written as if it had this relative one: to six digits.
constexpr double unknown_relative_error = 1e-4;
constexpr int most_answer_digits = 10;

Table values_table(const Section& section, const Appearance& appearance) {
  // A column with errors has each cell written on its own, as suits unlike quantities.
  Column values{"value", most_answer_digits}, spreads{"posterior sd", 4}, errors{"error", 2};
  Table table{.caption = section.answer.source};
  for (const AnswerValue& each : section.answer.values) {
    const bool unknown_error = each.value && !each.error && each.error_kind.empty();
    table.rows.push_back({appearance.labelled(each.name),
                          each.text.empty() ? Value(each.value) : Value(each.text), each.sd,
                          each.error, unknown_error ? "not known" : each.error_kind});
    const double size = std::abs(each.value.value_or(0));
    values.errors.push_back(each.error.value_or(unknown_relative_error * size));
    spreads.errors.push_back(NAN);
    errors.errors.push_back(each.error.value_or(NAN));
  }
  table.columns = {{"quantity"}, values, spreads, errors, {"kind of error"}};
  return table;
}

}  // namespace

TablePair answer_table(const Section& section, const Appearance& appearance) {
  if (section.answer.values.empty()) return {};
  const Table table = values_table(section, appearance);
  return {qualified(section, "answer"), [table] { return table; }, table};
}

TrustWords words_for(SectionAnswer::Trust trust) {
  // clang-format off
  switch (trust) {
    case SectionAnswer::Trust::checked:   return {"checked", "Checked."};
    case SectionAnswer::Trust::rough:     return {"rough", "Approximate."};
    case SectionAnswer::Trust::unchecked: return {"unchecked", "Not checked."};
    default:                              return {"doubtful", "Do not rely on this."};
  }
  // clang-format on
}

std::vector<std::string> shortfalls(const Section& section) {
  std::vector<std::string> sentences;
  for (const Series& series : section.series) {
    const std::string title = series_title(series);
    if (!series.failure.empty()) sentences.push_back(title + " FAILED: " + series.failure);
    const auto stopped_short = std::ranges::count(series.rows, false, &Row::converged);
    if (stopped_short == 0) continue;
    if (series.rows.size() == 1) {
      sentences.push_back(fmt::format("{}: {}.", title, not_converged));
    } else {
      sentences.push_back(fmt::format("{}: {} in {} of {} rows.", title, not_converged,
                                      stopped_short, series.rows.size()));
    }
  }
  return sentences;
}

bool has_answer(const Section& section) {
  return !section.answer.values.empty() || !section.answer.verdict.empty() ||
         !shortfalls(section).empty();
}

bool is_member(const Section& section, const Results& results) {
  return std::ranges::any_of(results.sections, [&](const Section& other) {
    return std::ranges::count(other.members, section.key) > 0;
  });
}

}  // namespace ritzkit
