#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/table.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/ritz/formula_trial.hpp>
#include <ritzkit/deterministic/ritz/trial_space.hpp>
#include <ritzkit/deterministic/study/bending.hpp>
#include <ritzkit/deterministic/study/modes.hpp>
#include <ritzkit/deterministic/study/outputs.hpp>
#include <ritzkit/deterministic/study/present.hpp>
#include <ritzkit/deterministic/study/statement.hpp>
#include <ritzkit/deterministic/study/weightings.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace ritzkit::dirichlet {
namespace {

using Notation = Column::Notation;

std::vector<Math> trial_lines(const PosedProblem& problem, const Row& row, Index n) {
  if (const auto* own = dynamic_cast<const FormulaPotential*>(row.trial.get())) {
    return {notation(renamed(problem, "φ = ")) + typeset(own->trial().syntax())};
  }
  std::vector<Math> lines{
      notation(renamed(problem, fmt::format("φ = Φ_0 + Σ_{{i=1}}^{{{}}} A_i Φ_i", n)))};
  if (const auto bent = bending_basis_lines(problem, row, n); !bent.empty()) {
    lines.insert(lines.end(), bent.begin(), bent.end());
    return lines;
  }
  const auto* phi = dynamic_cast<const RitzPotential*>(row.trial.get());
  if (!phi) {
    lines.push_back(notation(renamed(problem, "A_i = φ(x_i)  at x = ") +
                             listed(entries(row.details["nodes"]))));
    return lines;
  }
  const TrialSpace& space = phi->written();
  lines.push_back(
      notation("Φ_0 = ") +
      readable(space.lift().function).value_or(words("a blend of the boundary values")));
  for (Index i = 0; i < n; ++i) {
    if (const auto function = readable(space.basis().function(i))) {
      lines.push_back(notation(fmt::format("Φ_{{{}}} = ", i + 1)) + *function);
    }
  }
  return lines;
}

/// The coefficients of a row that has no linear system, one a line.
std::vector<Math> coefficient_lines(const Row& row, const std::vector<std::string>& values) {
  const auto* own = dynamic_cast<const FormulaPotential*>(row.trial.get());
  std::vector<Math> lines;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Math name = own ? typeset({Syntax::Kind::name, own->names()[i]})
                          : notation(fmt::format("A_{{{}}}", i + 1));
    lines.push_back(name + notation(" = ") + typeset_number(values[i]));
  }
  return lines;
}

/// The largest system of a series that is small enough to follow by hand.
void add_worked(const PosedProblem& problem, const Series& series, Section& section) {
  const Row* row = nullptr;
  for (const Row& each : series.rows) {
    const std::size_t n = std::max(each.details["coefficients"].items().size(),
                                   each.details["system"]["mass"].items().size());
    // A series that stays small was meant to be worked by hand, so all of it is shown.
    const bool by_hand = series.rows.back().unknowns <= 8 ||
                         (!row && SeriesKind::of(series).method == SeriesKind::elements);
    const bool is_formula = dynamic_cast<const FormulaPotential*>(each.trial.get());
    if (n > 0 && each.converged && (is_formula || n <= (by_hand ? 8 : 4))) row = &each;
  }
  if (!row) return;
  const Value& exact = row->details["worked"];
  const Value& system = exact.defined() ? exact : row->details["system"];
  WorkedSolution worked{
      .name = fmt::format("worked-{}", section.worked.size() + 1),
      .rhs = entries(system["rhs"]),
      .coefficients = entries((exact.defined() ? exact : row->details)["coefficients"])};
  const auto n = std::max(std::ssize(worked.coefficients), std::ssize(system["matrix"].items()));
  worked.caption =
      fmt::format("{}, worked out for {}", series_title(series), counted(n, "unknown"));
  if (SeriesKind::of(series).method == SeriesKind::weighted) {
    worked.setting = weighted_setting(problem, *row);
  } else {
    worked.setting = trial_lines(problem, *row, n);
    worked.setting.insert(worked.setting.begin(), functional_line(problem));
  }
  for (const Value& line : system["matrix"].items()) worked.matrix.push_back(entries(line));
  if (worked.matrix.empty()) worked.conclusion = coefficient_lines(*row, worked.coefficients);
  if (system["mass"].defined()) {
    work_out_modes(*row, worked);
  } else if (row->functional) {
    const auto value = [&](const char* name, double number) {
      const std::string digits = fmt::format("{:.8g}", number);
      const Math decimal = typeset_number(digits);
      const std::string fraction = exact[name].text();
      if (fraction.find('/') == std::string::npos) return decimal;
      const bool terminates = fmt::format("{:.13g}", number) == digits;
      return typeset_number(fraction) + notation(terminates ? " = " : " ≈ ") + decimal;
    };
    worked.conclusion.push_back(notation("F = ") + value("functional", *row->functional));
    if (!problem.typed && !problem.eigenproblem)
      worked.conclusion.push_back(notation("Π = F/2 = ") + value("half", *row->functional / 2));
  }
  section.worked.push_back(std::move(worked));
}

std::vector<Detail> details() {
  const auto by_name = [](const char* name) {
    return [name](const Row& row) { return row.details[name]; };
  };
  return {{{"energy error", 4, Notation::scientific}, by_name("energy_error")},
          {{"L² error", 4, Notation::scientific}, by_name("l2_error")},
          {{"L² order", 2, Notation::fixed}, by_name("l2_rate")},
          {{"condition", 2, Notation::scientific}, by_name("condition")}};
}

Table probe_table(const PosedProblem& problem, const Comparison& comparison) {
  Table table{"probes", "At the probes, from the last row of each series", {{"method"}}};
  const std::vector<std::string> axes = coordinates(problem.domain);
  for (const std::string& x : axes) table.columns.push_back({x});
  table.columns.push_back({renamed(problem, "φ"), 10});
  for (const std::string& x : axes) table.columns.push_back({renamed(problem, "∂φ/∂") + x, 7});
  if (problem.exact) table.columns.push_back({"error", 3, Notation::scientific});
  for (const Series& series : comparison.series) {
    if (series.rows.empty()) continue;
    const Value& found = series.rows.back().details;
    for (std::size_t i = 0; i < found["probes"].items().size(); ++i) {
      std::vector<Value>& line = table.rows.emplace_back(1, series_title(series));
      for (const double x : problem.probes.row(static_cast<Index>(i))) line.emplace_back(x);
      const double phi = found["probes"][i].number();
      line.emplace_back(phi);
      for (const Value& slope : found["probe_gradients"][i].items()) {
        constexpr double round_off = 1e-10;  // A gradient has fewer digits than the values.
        const bool noise =
            std::abs(slope.number()) * diameter(problem.domain) < round_off * std::abs(phi);
        line.push_back(noise ? Value(0) : slope);
      }
      if (problem.exact) line.push_back(found["probe_errors"][i]);
    }
  }
  return table;
}

/// The least F and the greatest Trefftz bound with at most each size of the Trefftz series.
Table bounds_table(const Comparison& comparison) {
  Table table{
      "bounds",
      "Guaranteed bounds on F*",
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

/// The answer, and whether to trust it.
std::string answer_text(const Comparison& comparison) {
  if (!comparison.best) return "No solve converged.";
  const Value& summary = comparison.summary;
  std::string text =
      fmt::format("The best row is {} with {}", summary["label"].text(),
                  counted(static_cast<Index>(summary["unknowns"].number()), "unknown"));
  if (!comparison.trustworthy()) {
    return text + ". It could not be shown to be accurate to 0.1% in F and 0.5% in the values.";
  }
  if (const double error = summary["functional_error"].number(); std::isfinite(error)) {
    text += fmt::format(": F = {:.10g}, within about {:.1e} of F*", summary["functional"].number(),
                        error);
  }
  return text + ". It passed the checks by other means.";
}

}  // namespace

std::vector<std::string> entries(const Value& list, double round_off) {
  double largest = 0;
  for (const Value& item : list.items()) largest = std::fmax(largest, std::abs(item.number()));
  std::vector<std::string> texts;
  for (const Value& item : list.items()) {
    const double number = std::abs(item.number()) < round_off * largest ? 0 : item.number();
    texts.push_back(item.text().empty() ? fmt::format("{:.6g}", number) : item.text());
  }
  return texts;
}

std::string interval_text(double lower, double upper, std::string_view name) {
  const double unit = std::pow(
      10, std::floor(std::log10(std::max(upper - lower, std::numeric_limits<double>::min()))) - 1);
  const auto end = [&](double units) {
    const int digits = static_cast<int>(std::log10(std::max(std::abs(units), 1.0))) + 1;
    return fmt::format("{:.{}g}", units * unit + 0.0, std::min(digits, 16));
  };
  return fmt::format("Guaranteed: {} ≤ {} ≤ {}, an interval of width {:.1e}.",
                     end(std::floor(lower / unit)), name, end(std::ceil(upper / unit)),
                     upper - lower);
}

Section present(const PosedProblem& problem, const Comparison& comparison) {
  Section section{.title = "Dirichlet problem",
                  .gap_meaning = problem.functional ? "F − F*" : "squared energy-norm error",
                  .statement = statement(problem),
                  .details = details()};

  double least_gap = HUGE_VAL;
  for (const Series& series : comparison.series) {
    Derivation derived = derivation(problem, series);
    if (problem.eigenproblem) derived = mode_derivation(series, derived);
    if (std::ranges::count(section.derivations, derived.method, &Derivation::method) == 0) {
      section.derivations.push_back(std::move(derived));
    }
    add_worked(problem, series, section);
    for (const Row& row : series.rows) {
      if (!problem.exact || !row.upper_bound || !row.functional ||
          !(row.gap.value_or(HUGE_VAL) < least_gap))
        continue;
      least_gap = *row.gap;
      section.minimum = *row.functional - *row.gap;
    }
  }
  if (problem.probes.rows() > 0) section.tables.push_back(probe_table(problem, comparison));
  if (const Value& interval = comparison.summary["interval"]; interval.defined()) {
    if (Table table = bounds_table(comparison); !table.rows.empty())
      section.tables.push_back(std::move(table));
    section.findings.push_back(
        interval_text(interval.items()[0].number(), interval.items()[1].number(), "F*"));
  }
  const bool has_modes = problem.eigenproblem && comparison.best;
  section.findings.push_back(has_modes ? modes_answer(comparison) : answer_text(comparison));
  if (problem.eigenproblem) present_modes(problem, comparison, section);
  present_weightings(problem, comparison, section);
  present_outputs(problem, comparison, section);
  return section;
}

}  // namespace ritzkit::dirichlet
