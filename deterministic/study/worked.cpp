#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/table.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/ritz/formula_trial.hpp>
#include <ritzkit/deterministic/ritz/trial_space.hpp>
#include <ritzkit/deterministic/study/bending.hpp>
#include <ritzkit/deterministic/study/modes.hpp>
#include <ritzkit/deterministic/study/statement.hpp>
#include <ritzkit/deterministic/study/weightings.hpp>
#include <ritzkit/deterministic/study/worked.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

std::vector<Math> trial_lines(const PosedProblem& problem, const Row& row, Index n) {
  if (const auto* own = dynamic_cast<const FormulaPotential*>(row.trial.get())) {
    return {notation(renamed(problem, "φ = ")) + typeset(own->trial().syntax())};
  }
  std::vector<Math> lines{trial_sum(problem, n)};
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
  std::vector<Formula> functions;
  for (Index i = 0; i < n; ++i) functions.push_back(space.basis().function(i));
  std::ranges::move(basis_lines(space.lift().function, functions), std::back_inserter(lines));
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

}  // namespace

void add_worked(const PosedProblem& problem, const AsTyped& typed, const Series& series,
                Section& section) {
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
    worked.setting = functional_lines(problem, typed);
    std::ranges::move(trial_lines(problem, *row, n), std::back_inserter(worked.setting));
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
    worked.conclusion.push_back(notation(problem.eigenproblem ? "λ_1 = " : "F = ") +
                                value("functional", *row->functional));
    if (!problem.typed && !problem.eigenproblem)
      worked.conclusion.push_back(notation("Π = F/2 = ") + value("half", *row->functional / 2));
  }
  section.worked.push_back(std::move(worked));
}

Math trial_sum(const PosedProblem& problem, Index n) {
  constexpr Index most_written_out = 3;
  if (n > most_written_out)
    return notation(renamed(problem, fmt::format("φ = Φ_0 + Σ_{{i=1}}^{{{}}} A_i Φ_i", n)));
  std::string text = "φ = Φ_0";
  for (Index i = 1; i <= n; ++i) text += fmt::format(" + A_{0} Φ_{0}", i);
  return notation(renamed(problem, text));
}

std::vector<Math> basis_lines(const Formula& lift, const std::vector<Formula>& functions) {
  std::vector<Math> lines{notation("Φ_0 = ") +
                          readable(lift).value_or(words("a blend of the boundary values"))};
  std::vector<std::string> too_long;
  for (int i = 0; const Formula& function : functions) {
    const std::string name = fmt::format("Φ_{{{}}}", ++i);
    if (const std::optional<Math> formula = readable_basis_function(function)) {
      lines.push_back(notation(name + " = ") + *formula);
    } else {
      too_long.push_back(name);
    }
  }
  if (!too_long.empty()) lines.push_back(words("Too long to show: ") + notation(listed(too_long)));
  return lines;
}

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

}  // namespace ritzkit::dirichlet
