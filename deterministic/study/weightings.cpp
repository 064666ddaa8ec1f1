#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/terms.hpp>
#include <ritzkit/deterministic/equation/energy.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/study/canvas.hpp>
#include <ritzkit/deterministic/study/statement.hpp>
#include <ritzkit/deterministic/study/weightings.hpp>
#include <ritzkit/deterministic/study/worked.hpp>
#include <ritzkit/deterministic/weighted/approximation.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace ritzkit::dirichlet {
namespace {

const WeightedPotential* weighted_solution(const Row& row) {
  return dynamic_cast<const WeightedPotential*>(row.trial.get());
}

Math residual_line(const PosedProblem& problem) {
  const Formula residual = residual_form(problem, {}).residual;
  return notation("R = ") + or_too_long(if_short(in_own_names(
                                problem, problem.equation ? residual : collected(residual))));
}

Math weighting_line(Weighting weighting) {
  switch (weighting) {
    case Weighting::collocation:
      return notation("R(x_i) = 0");
    case Weighting::least_squares:
      return notation("∫_Ω R ∂R/∂A_i = 0");
    case Weighting::subdomain:
      return notation("∫_{Ω_i} R = 0");
    case Weighting::galerkin:
      break;
  }
  return notation("∫_Ω R Φ_i = 0");
}

std::string weighting_words(Weighting weighting) {
  switch (weighting) {
    case Weighting::collocation:
      return "The xᵢ are the Gauss points, unless the study gives others.";
    case Weighting::least_squares:
      return "This makes the integral of R² least.";
    case Weighting::subdomain:
      return "The subdomains Ωᵢ are equal parts of the domain.";
    case Weighting::galerkin:
      break;
  }
  return "It is integrated by parts where it can be, which brings in the natural conditions.";
}

/// The points or the parts on which the residual is taken.
std::vector<Math> cell_lines(const WeightedPotential& u) {
  const WeightedTerm& inside = u.terms[0];
  if (inside.kind != WeightedTerm::summed || u.weighting == Weighting::least_squares) return {};
  std::vector<std::string> cells;
  for (const Box& cell : inside.cells) {
    std::vector<std::string> axes;
    for (const auto& ends : cell.axes)
      axes.push_back(ends[0] == ends[1] ? fmt::format("{:g}", ends[0]) : tuple(ends));
    const bool is_point = u.weighting == Weighting::collocation;
    cells.push_back(is_point && axes.size() > 1 ? "(" + listed(axes) + ")" : listed(axes, " × "));
  }
  return {notation((u.weighting == Weighting::collocation ? "x_i = " : "Ω_i = ") + listed(cells))};
}

/// For each number of unknowns, the rows of weighted residuals that have it and whose errors are
/// known.
using Entrant = std::pair<const Series*, const Row*>;
std::map<Index, std::vector<Entrant>> by_unknowns(const Comparison& comparison) {
  std::map<Index, std::vector<Entrant>> found;
  for (const Series& series : comparison.series) {
    for (const Row& row : series.rows) {
      const WeightedPotential* u = weighted_solution(row);
      if (u && u->truth && row.converged) found[row.unknowns].emplace_back(&series, &row);
    }
  }
  return found;
}

}  // namespace

Derivation weighted_derivation(const PosedProblem& problem, const Series& series) {
  Derivation derivation{series.title, {notation(renamed(problem, "φ = Φ_0 + Σ A_i Φ_i"))}};
  if (series.rows.empty()) return derivation;
  const Weighting weighting = weighted_solution(series.rows[0])->weighting;
  derivation.trial_function.push_back(
      words(weighting == Weighting::galerkin
                ? "Φ₀ meets the essential conditions, and each Φᵢ meets them with zero data."
                : "Φ₀ meets the conditions, and each Φᵢ meets them with zero data. A natural "
                  "condition that they do not meet has a residual of its own."));
  derivation.system = {residual_line(problem), weighting_line(weighting),
                       words(weighting_words(weighting))};
  derivation.solve = residual_form(problem, {}).linear
                         ? "The equations are linear, and are solved by elimination."
                         : "Newton's method, with steps that are halved until they contract.";
  return derivation;
}

std::vector<Math> weighted_setting(const PosedProblem& problem, const Row& row) {
  const WeightedPotential& u = *weighted_solution(row);
  std::vector<Math> lines{residual_line(problem), trial_sum(problem, row.unknowns)};
  std::ranges::move(basis_lines(u.trial.lift, u.trial.functions), std::back_inserter(lines));
  lines.push_back(weighting_line(u.weighting));
  if (u.trial.size() > std::ssize(u.trial.open))
    std::ranges::move(cell_lines(u), std::back_inserter(lines));
  if (!u.trial.open.empty()) {
    lines.push_back(words(u.weighting == Weighting::least_squares
                              ? "The squares of the natural conditions' residuals are added."
                              : "The natural conditions are the first equations."));
  }
  return lines;
}

void present_weightings(const PosedProblem& problem, const Comparison& comparison,
                        Section& section) {
  using Notation = Column::Notation;
  constexpr std::size_t most_rows = 24;
  if (!problem.has_functional)
    section.gap_meaning = "∫ |∇e|² + e²/L² of the error e, with L the diameter";
  add_detail(section, comparison,
             {{"residual", 2, Notation::scientific},
              [](const Row& row) { return row.details["residual"]; }},
             "R, what is left when the trial function is put into the equation. Tables give the "
             "root of the mean of R².");
  Table table{"weightings",
              "The weightings at equal numbers of unknowns: the least residual need not give the "
              "least error",
              {{"unknowns"},
               {"method"},
               {"largest error", 4, Notation::scientific},
               {"L² error", 4, Notation::scientific},
               {"residual", 4, Notation::scientific}}};
  for (const auto& [unknowns, entrants] : by_unknowns(comparison)) {
    if (entrants.size() < 2 || table.rows.size() >= most_rows) continue;
    for (const auto& [series, row] : entrants) {
      table.rows.push_back({unknowns, series_title(*series), row->details["largest_error"],
                            row->details["l2_error"], row->details["residual"]});
    }
  }
  if (table.rows.empty()) return;
  section.tables.push_back(std::move(table));
  define_term(section, "largest error",
              "The largest distance from the true solution, at any point.");
}

void add_weighting_figure(const PosedProblem& problem, const Comparison& comparison,
                          Section& section) {
  constexpr std::size_t most_panels = 4;
  if (dimension(problem.domain) != 1) return;
  Figure figure{"weightings",
                "The error and the residual of each weighting, at equal numbers of unknowns. The "
                "error need not be small where the residual is."};
  for (const auto& [unknowns, entrants] : by_unknowns(comparison)) {
    if (entrants.size() < 2 || figure.panels.size() >= most_panels) continue;
    const Formula residual = residual_form(problem, {}).residual;
    Panel errors{"Error with " + counted(unknowns, "unknown"),
                 {"x"},
                 {.label = "error", .unit_of = renamed(problem, "φ")}};
    Panel residuals{"Residual with " + counted(unknowns, "unknown"), {"x"}, {"R"}};
    for (const auto& [series, row] : entrants) {
      const WeightedPotential& u = *weighted_solution(*row);
      const auto shares_title = [&title = series->title](const Entrant& other) {
        return other.first->title == title;
      };
      const std::string label =
          std::ranges::count_if(entrants, shares_title) > 1 ? series_title(*series) : series->title;
      errors.curves.push_back(curve(
          problem.domain, label, [&](const Points& x) -> Array { return u(x) - (*u.truth)(x); }));
      residuals.curves.push_back(
          curve(problem.domain, label, [&](const Points& x) { return u.put_into(residual, x); }));
      errors.curves.back().look = residuals.curves.back().look =
          static_cast<int>(series - comparison.series.data());
    }
    figure.panels.insert(figure.panels.end(), {errors, residuals});
  }
  if (!figure.panels.empty()) section.figures.push_back(std::move(figure));
}

}  // namespace ritzkit::dirichlet
