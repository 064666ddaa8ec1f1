#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/terms.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/study/answer.hpp>
#include <ritzkit/deterministic/study/derivation.hpp>
#include <ritzkit/deterministic/study/glossary.hpp>
#include <ritzkit/deterministic/study/modes.hpp>
#include <ritzkit/deterministic/study/outputs.hpp>
#include <ritzkit/deterministic/study/present.hpp>
#include <ritzkit/deterministic/study/statement.hpp>
#include <ritzkit/deterministic/study/weightings.hpp>
#include <ritzkit/deterministic/study/worked.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

using Notation = Column::Notation;

void add_error_columns(const Comparison& comparison, Section& section) {
  const auto add = [&](Column column, const char* name, const char* meaning) {
    add_detail(section, comparison,
               {std::move(column), [name](const Row& row) { return row.details[name]; }}, meaning);
  };
  add({"energy error", 4, Notation::scientific}, "energy_error",
      "√gap, which measures the error in the derivatives of the solution.");
  add({"L² error", 4, Notation::scientific}, "l2_error",
      "The root of the integral of the squared error in the solution's values.");
  add({"L² order", 2, Notation::fixed}, "l2_rate", "Like the rate, but of the L² error.");
  add({"condition", 2, Notation::scientific}, "condition",
      "The condition number of the matrix K: its largest eigenvalue over its least. At 10ⁿ, a "
      "plain solve can lose n of its 16 digits.");
}

/// The least F and the greatest Trefftz bound with at most each size of the Trefftz series.
Table bounds_table(const Comparison& comparison) {
  Table table{
      "bounds",
      "Guaranteed bounds on F*, which close in from both sides as the degree grows",
      {{"degree"}, {"Trefftz ≤ F*", 13}, {"F* ≤ Ritz", 13}, {"width", 3, Notation::scientific}}};
  const auto is_trefftz = [](const Series& each) {
    return SeriesKind::of(each).method == SeriesKind::trefftz;
  };
  for (const Row& lower : std::ranges::find_if(comparison.series, is_trefftz)->rows) {
    std::optional<double> upper;
    for (const Series& series : comparison.series) {
      const SeriesKind kind = SeriesKind::of(series);
      if (kind.method != SeriesKind::ritz || !kind.by_degree) continue;
      for (const Row& row : series.rows) {
        if (row.upper_bound && row.size <= lower.size)
          upper = std::min(upper.value_or(HUGE_VAL), *row.functional);
      }
    }
    if (upper && lower.lower_bound) {
      table.rows.push_back(
          {lower.size, lower.functional, upper, std::max(0.0, *upper - *lower.functional)});
    }
  }
  return table;
}

/// F below F* puzzles a reader who was told that F* is the minimum.
void explain_undercuts(const PosedProblem& problem, const Comparison& comparison,
                       Section& section) {
  const auto varies = [](const Condition& each) { return !each.natural && !each.value.constant(); };
  if (std::ranges::none_of(problem.conditions, varies)) return;
  const double least = section.minimum.value_or(comparison.summary["functional"].number() -
                                                comparison.summary["functional_error"].number());
  const auto lies_below = [&](const Row& row) {
    return row.converged && !row.upper_bound && !row.round_off &&
           row.functional.value_or(least) < least;
  };
  std::vector<std::string> titles;
  for (const Series& series : comparison.series) {
    if (SeriesKind::of(series).method == SeriesKind::elements &&
        std::ranges::any_of(series.rows, lies_below))
      titles.push_back(series_title(series));
  }
  if (titles.empty()) return;
  section.findings.push_back(fmt::format(
      "F lies below the minimum F* for {}. Elements match the boundary values only at their nodes, "
      "so they are not among the functions over which F* is least. Their gap is still their error.",
      listed(titles, " and ")));
}

std::string gap_meaning(const PosedProblem& problem) {
  const std::string gap = problem.functional ? "F − F*" : "squared energy-norm error";
  return has_weighted_gap(problem) ? gap + ", weighted by μ" : gap;
}

}  // namespace

Section present(const PosedProblem& problem, const Comparison& comparison, const AsTyped& typed) {
  Section section{.title = "Dirichlet problem",
                  .gap_meaning = gap_meaning(problem),
                  .statement = statement(problem, typed),
                  .answer = answer(problem, comparison)};
  define_symbols(problem, typed, comparison, section);
  define_series_columns(section, comparison);
  if (!problem.eigenproblem) add_error_columns(comparison, section);

  double least_gap = HUGE_VAL;
  for (const Series& series : comparison.series) {
    Derivation derived = derivation(problem, typed, series);
    if (problem.eigenproblem) derived = mode_derivation(series, derived);
    if (std::ranges::count(section.derivations, derived.method, &Derivation::method) == 0) {
      section.derivations.push_back(std::move(derived));
    }
    add_worked(problem, typed, series, section);
    for (const Row& row : series.rows) {
      if (!problem.exact || !row.upper_bound || !row.functional ||
          !(row.gap.value_or(HUGE_VAL) < least_gap))
        continue;
      least_gap = *row.gap;
      section.minimum = *row.functional - *row.gap;
    }
  }
  if (const Value& interval = comparison.summary["interval"]; interval.defined()) {
    if (Table table = bounds_table(comparison); !table.rows.empty()) {
      define_term(section, "Trefftz ≤ F*", "The lower bound on F* from Trefftz's method.");
      define_term(section, "F* ≤ Ritz", "The upper bound on F* from Ritz's method.");
      define_term(section, "width", "The distance between the two bounds.");
      section.tables.push_back(std::move(table));
    }
    section.findings.push_back(interval_text(interval, "F*"));
  }
  explain_undercuts(problem, comparison, section);
  if (problem.eigenproblem) present_modes(problem, comparison, section);
  present_weightings(problem, comparison, section);
  present_outputs(problem, comparison, section);
  return section;
}

}  // namespace ritzkit::dirichlet
