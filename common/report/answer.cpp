#include <ritzkit/common/report/answer.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace ritzkit {
namespace {

/// A value whose error is not known is written as if it had this relative one: to six digits.
constexpr double unknown_relative_error = 1e-4;
constexpr int most_answer_digits = 10;
constexpr std::size_t value_column = 1, spread_column = 2, error_column = 3;

/// "sag(0.5) (mm)" for "w(0.5)", unless the whole name has a label or a unit of its own.
std::string labelled_quantity(std::string name, const std::string& quantity,
                              const Appearance& appearance) {
  if (quantity.empty() || appearance.labelled(name) != name) return appearance.labelled(name);
  // The words around it, as in "predicted d", may hold the same letters.
  const std::size_t word = (name + " ").find(" " + quantity + " ");
  name.replace(word == name.npos ? 0 : word + 1, quantity.size(), appearance.label(quantity));
  const std::string unit = appearance.unit(quantity);
  return unit.empty() ? name : name + " (" + unit + ")";
}

std::string labelled_name(const AnswerValue& value, const Appearance& appearance) {
  const std::string joint = " at " + value.predictor + " = ";
  const std::size_t at = value.name.rfind(joint);
  const std::string name = labelled_quantity(value.name.substr(0, at), value.quantity, appearance);
  if (at == value.name.npos) return name;
  return name + " at " + appearance.equated(value.predictor, value.name.substr(at + joint.size()));
}

/// ", at c = 3, 4": the swept values at which a row did not converge; empty if none is swept.
std::string where_stopped(const Series& series, const Results& results) {
  constexpr std::size_t most_listed = 4;
  std::set<double> values;
  for (const Row& row : series.rows) {
    if (!row.converged && row.at) values.insert(*row.at);
  }
  if (values.empty() || !results.sweep) return "";
  const std::string text = values.size() <= most_listed
                               ? fmt::format("{:g}", fmt::join(values, ", "))
                               : fmt::format("{:g} … {:g}", *values.begin(), *values.rbegin());
  return ", at " + results.appearance.equated(results.sweep->name, text);
}

Table values_table(const Section& section, const Appearance& appearance) {
  constexpr auto individual = Column::Notation::individual;
  Column values{"value", most_answer_digits, individual}, spreads{"posterior sd", 4, individual},
      errors{"error", 2, individual};
  Table table{.caption = section.answer.source};
  for (const AnswerValue& each : section.answer.values) {
    const bool unknown_error = each.value && !each.error && each.error_kind.empty();
    table.rows.push_back({labelled_name(each, appearance),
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
  Table shown = table;
  if (const std::optional<int> digits = appearance.tables.digits) {
    set_digits(shown, value_column, *digits);
    set_digits(shown, spread_column, *digits);
    set_digits(shown, error_column, std::min(*digits, shown.columns[error_column].digits));
  }
  return {qualified(section, "answer"), [table] { return table; }, shown};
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

std::vector<std::string> shortfalls(const Section& section, const Results& results) {
  std::vector<std::string> sentences;
  for (const Series& series : section.series) {
    const std::string title = series_title(series);
    if (!series.failure.empty()) sentences.push_back(title + " FAILED: " + series.failure);
    const auto stopped_short = std::ranges::count(series.rows, false, &Row::converged);
    if (stopped_short == 0) continue;
    if (series.rows.size() == 1) {
      sentences.push_back(
          fmt::format("{}: {}{}.", title, not_converged, where_stopped(series, results)));
    } else {
      sentences.push_back(fmt::format("{}: {} in {} of {} rows{}.", title, not_converged,
                                      stopped_short, series.rows.size(),
                                      where_stopped(series, results)));
    }
  }
  return sentences;
}

bool has_answer(const Section& section) {
  return !section.answer.values.empty() || !section.answer.verdict.empty() ||
         !shortfalls(section, {}).empty();
}

bool is_member(const Section& section, const Results& results) {
  return std::ranges::any_of(results.sections, [&](const Section& other) {
    return std::ranges::count(other.members, section.key) > 0;
  });
}

}  // namespace ritzkit
