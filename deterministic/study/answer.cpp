#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/report/digits.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/terms.hpp>
#include <ritzkit/deterministic/modes/judge.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/study/answer.hpp>
#include <ritzkit/deterministic/study/modes.hpp>
#include <ritzkit/deterministic/study/outputs.hpp>
#include <ritzkit/deterministic/study/rows.hpp>
#include <ritzkit/deterministic/study/statement.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace ritzkit::dirichlet {
namespace {

using Trust = SectionAnswer::Trust;

constexpr std::size_t most_stated_eigenvalues = 12, most_stated_probes = 6;

AnswerValue estimated(std::string name, const Value& value, const Value& error) {
  AnswerValue stated{std::move(name), if_known(value), if_known(error)};
  if (!stated.value) return {.name = stated.name, .text = "not known"};
  if (stated.error) stated.error_kind = "estimated";
  return stated;
}

AnswerValue stated_probe(const PosedProblem& problem, const Value& summary, const Row& row,
                         std::size_t i) {
  const Value error = problem.exact ? Value(std::abs(row.details["probe_errors"][i].number()))
                                    : summary["probe_error_estimates"][i];
  AnswerValue stated =
      estimated(probe_name(problem, static_cast<Index>(i)), summary["probes"][i], error);
  if (stated.error && problem.exact) stated.error_kind = "exact";
  stated.quantity = renamed(problem, "φ");
  return stated;
}

/// What the study asked for comes first.
std::vector<AnswerValue> answer_values(const PosedProblem& problem, const Value& summary,
                                       const Row& row) {
  std::vector<AnswerValue> values;
  for (const PosedOutput& output : problem.outputs) {
    values.push_back(estimated(output.name, summary["outputs"][output.name],
                               summary["output_errors"][output.name]));
  }
  const std::size_t modes =
      std::min(summary["eigenvalues"].items().size(), most_stated_eigenvalues);
  for (std::size_t i = 0; i < modes; ++i) {
    values.push_back(estimated(eigenvalue_name(static_cast<Index>(i)), shown_eigenvalue(summary, i),
                               summary["eigenvalue_errors"][i]));
    values.back().quantity = "λ";
  }
  const std::size_t probes = std::min(summary["probes"].items().size(), most_stated_probes);
  for (std::size_t i = 0; i < probes; ++i) values.push_back(stated_probe(problem, summary, row, i));
  if (!problem.eigenproblem && row.functional)
    values.push_back(estimated("F", summary["functional"], summary["functional_error"]));
  return values;
}

/// What was done to a trustworthy answer.
std::string passed_checks(const PosedProblem& problem, const Value& summary, const Row& row) {
  const std::string outputs =
      problem.outputs.empty() ? "" : " Each output is right to 0.5% of its size.";
  if (problem.eigenproblem) {
    return fmt::format(
        "Each eigenvalue is within {:g}% of the true one, as estimated from finer solutions.{}",
        100 * promised_eigenvalue_share, outputs);
  }
  const char* other = problem.exact ? "the exact solution" : "a second solution";
  const std::string values =
      fmt::format("the values agree with {} to 0.5% of their range.{}", other, outputs);
  if (!row.functional) return "There is no F to check, but " + values;
  return fmt::format("F is within 0.1% of {} minimum F*{}, and {}",
                     summary["local_minimum"].defined() ? "a local" : "its",
                     problem.exact ? "" : ", as estimated from finer solutions", values);
}

std::string missed_accuracy(const PosedProblem& problem, const Row& row) {
  if (problem.eigenproblem)
    return fmt::format("{:g}% in every eigenvalue", 100 * promised_eigenvalue_share);
  const std::string values =
      problem.outputs.empty() ? "0.5% in the values" : "0.5% in the values and outputs";
  return row.functional ? "0.1% in F and " + values : values;
}

/// Whether F or each eigenvalue, and each output, has an error.
bool has_known_errors(const PosedProblem& problem, const Value& summary) {
  const auto is_known = [&](const PosedOutput& output) {
    return summary["output_errors"][output.name].defined();
  };
  const bool main = problem.eigenproblem
                        ? std::ranges::all_of(summary["eigenvalue_errors"].items(), &Value::defined)
                        : summary["functional_error"].defined();
  return main && std::ranges::all_of(problem.outputs, is_known);
}

const char* source_of_errors(const std::vector<AnswerValue>& values) {
  const auto lacks_error = [](const AnswerValue& each) { return each.value && !each.error; };
  return std::ranges::any_of(values, lacks_error)
             ? "Only the errors that are given are known; the other values may be far off."
             : "The errors above come from a better solution.";
}

/// Only Ritz's method looks for lower values of F far from its solution.
const char* locality_remark(const PosedProblem& problem, const Comparison& comparison) {
  if (comparison.summary["local_minimum"].defined())
    return " The minimum is only local: far from it F takes lower values.";
  const auto is_ritz = [](const Series& series) {
    return SeriesKind::of(series).method == SeriesKind::ritz;
  };
  if (problem.eigenproblem || !problem.functional || is_quadratic(*problem.functional) ||
      std::ranges::any_of(comparison.series, is_ritz))
    return "";
  return " Unless F is convex, the minimum may be only local.";
}

void add_verdict(const PosedProblem& problem, const Comparison& comparison, const Row& row,
                 SectionAnswer& stated) {
  const std::string goal = missed_accuracy(problem, row);
  if (comparison.trustworthy()) {
    stated.trust = Trust::checked;
    stated.verdict = passed_checks(problem, comparison.summary, row);
  } else if (!comparison.unanswered && has_known_errors(problem, comparison.summary)) {
    stated.trust = Trust::rough;
    stated.verdict = fmt::format("{} To reach {}, enlarge the basis, or name no method.",
                                 source_of_errors(stated.values), goal);
  } else if (!comparison.unanswered && !problem.reference && !problem.exact) {
    stated.trust = Trust::unchecked;
    stated.verdict = "With reference = false there is no better solution to measure its errors by.";
  } else {
    stated.trust = Trust::doubtful;
    stated.verdict = "It could not be shown to be accurate to " + goal + ".";
  }
}

}  // namespace

SectionAnswer answer(const PosedProblem& problem, const Comparison& comparison) {
  if (!comparison.best)
    return {.trust = Trust::doubtful, .verdict = "No solve converged, so there is no answer."};
  const Series& series = comparison.series[comparison.best->series];
  const Row& row = series.rows[comparison.best->row];
  const Value& summary = comparison.summary;
  SectionAnswer stated{.source = fmt::format("By {}, with {}.", series_title(series),
                                             counted(free_unknowns(row), "unknown")),
                       .values = answer_values(problem, summary, row),
                       .figure = problem.eigenproblem ? "modes" : "solution"};
  if (problem.probes.rows() > static_cast<Index>(most_stated_probes) ||
      summary["eigenvalues"].items().size() > most_stated_eigenvalues)
    stated.source += " These are the first values; the tables have all.";
  add_verdict(problem, comparison, row, stated);
  stated.verdict += locality_remark(problem, comparison);
  if (summary["temple_interval"].defined()) {
    stated.verdict += " " + interval_text(summary["temple_interval"], "λ₁");
  } else if (summary["interval"].defined()) {
    stated.verdict += " " + interval_text(summary["interval"], "F*");
  }
  return stated;
}

std::string interval_text(const Value& bounds, std::string_view name) {
  const double lower = bounds[0].number(), upper = bounds[1].number();
  const double unit = std::pow(
      10, std::floor(std::log10(std::max(upper - lower, std::numeric_limits<double>::min()))) - 1);
  const auto end = [&](double units) {
    const int digits = static_cast<int>(std::log10(std::max(std::abs(units), 1.0))) + 1;
    return fmt::format("{:.{}g}", units * unit + 0.0, std::min(digits, 16));
  };
  return fmt::format("Guaranteed: {} ≤ {} ≤ {}, an interval of width {}.",
                     end(std::floor(lower / unit)), name, end(std::ceil(upper / unit)),
                     error_digits(upper - lower));
}

}  // namespace ritzkit::dirichlet
