#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/table.hpp>
#include <ritzkit/deterministic/modes/judge.hpp>
#include <ritzkit/deterministic/ritz/formula_trial.hpp>
#include <ritzkit/deterministic/study/modes.hpp>
#include <ritzkit/deterministic/study/present.hpp>
#include <ritzkit/deterministic/study/statement.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

constexpr int eigenvalue_digits = 10;
constexpr std::size_t most_in_a_line = 4;  ///< Eigenvalues in a row of a table, or in a sentence.

/// Eigenvalue i of a row or of the summary. That of a rigid motion is shown as 0.
Value shown_eigenvalue(const Value& details, std::size_t i) {
  constexpr double round_off = 1e-13;  // Of the largest eigenvalue.
  const Value& value = details["eigenvalues"][i];
  if (!value.defined()) return value;
  const double largest = details["eigenvalues"].vector().cwiseAbs().maxCoeff();
  return std::abs(value.number()) < round_off * largest ? Value(0) : value;
}

void add_eigenvalue_columns(std::size_t modes, Section& section) {
  std::vector<Detail> own;
  for (std::size_t i = 0; modes > 1 && i < std::min(modes, most_in_a_line); ++i) {
    own.push_back({{eigenvalue_name(static_cast<Index>(i)), eigenvalue_digits},
                   [i](const Row& row) { return shown_eigenvalue(row.details, i); }});
  }
  own.push_back({{"Temple ≤ λ₁", eigenvalue_digits},
                 [](const Row& row) { return row.details["temple_bound"]; }});
  section.details = std::move(own);
}

/// A line for each mode, and columns for the last row of each series.
Table eigenvalue_table(std::size_t modes, const Comparison& comparison) {
  Table table{"eigenvalues",
              "The eigenvalues from the last row of each series, and √λ from the best row",
              {{"mode"}}};
  for (std::size_t i = 0; i < modes; ++i) table.rows.push_back({i + 1});
  for (const Series& series : comparison.series) {
    if (series.rows.empty() || !series.rows.back().converged) continue;
    const Value& details = series.rows.back().details;
    table.columns.push_back({series_title(series), eigenvalue_digits + 2});
    table.columns.push_back({"error", 2, Column::Notation::scientific});
    for (std::size_t i = 0; i < modes; ++i) {
      table.rows[i].push_back(shown_eigenvalue(details, i));
      table.rows[i].push_back(details["eigenvalue_errors"][i]);
    }
  }
  table.columns.push_back({"√λ", eigenvalue_digits});
  for (std::size_t i = 0; i < modes; ++i) {
    const double value = shown_eigenvalue(comparison.summary, i).number();
    table.rows[i].push_back(value >= 0 ? Value(std::sqrt(value)) : Value());
  }
  return table;
}

/// Every eigenvalue of every row, one a line.
Table eigenvalues_by_row(const Comparison& comparison) {
  Table table{.name = "eigenvalues-by-row",
              .caption = "Every eigenvalue of every row",
              .columns = {{"method"}, {"unknowns"}, {"mode"}, {"eigenvalue"}, {"error"}},
              .data_only = true};
  for (const Series& series : comparison.series) {
    for (const Row& row : series.rows) {
      for (std::size_t i = 0; const Value& eigenvalue : row.details["eigenvalues"].items()) {
        table.rows.push_back({series_title(series), row.unknowns, i + 1, eigenvalue,
                              row.details["eigenvalue_errors"][i]});
        ++i;
      }
    }
  }
  return table;
}

/// A polynomial in λ from its coefficients, the highest power first.
Math polynomial_in_lambda(const std::vector<std::string>& coefficients) {
  Math sum;
  for (std::size_t i = 0; i < coefficients.size(); ++i) {
    const std::size_t power = coefficients.size() - 1 - i;
    const bool negative = coefficients[i].starts_with('-');
    const std::string size = coefficients[i].substr(negative ? 1 : 0);
    if (size == "0") continue;
    if (!sum.text.empty()) {
      sum = sum + notation(negative ? " − " : " + ");
    } else if (negative) {
      sum = notation("−");
    }
    if (size != "1" || power == 0) sum = sum + typeset_number(size);
    if (power > 0) sum = sum + notation(power == 1 ? "λ" : fmt::format("λ^{}", power));
  }
  return sum;
}

}  // namespace

std::string eigenvalue_name(Index i) { return notation(fmt::format("λ_{{{}}}", i + 1)).text; }

void present_modes(const PosedProblem& problem, const Comparison& comparison, Section& section) {
  const std::size_t modes = problem.eigenproblem->modes;
  section.title = "Eigenvalue problem";
  section.gap_meaning = modes == 1 ? "error of λ₁" : "error of Σλ";
  add_eigenvalue_columns(modes, section);
  section.tables.insert(section.tables.begin(),
                        {eigenvalue_table(modes, comparison), eigenvalues_by_row(comparison)});
  if (const Value& interval = comparison.summary["temple_interval"]; interval.defined()) {
    const Vector ends = interval.vector();
    section.findings.insert(section.findings.begin(), interval_text(ends[0], ends[1], "λ₁"));
  }
}

std::string modes_answer(const Comparison& comparison) {
  const Value& summary = comparison.summary;
  const std::size_t found = summary["eigenvalues"].items().size();
  std::vector<std::string> values;
  for (std::size_t i = 0; i < std::min(found, most_in_a_line); ++i) {
    values.push_back(fmt::format("{} = {:.{}g}", eigenvalue_name(static_cast<Index>(i)),
                                 shown_eigenvalue(summary, i).number(), eigenvalue_digits));
  }
  if (found > most_in_a_line) values.push_back(fmt::format("and {} more", found - most_in_a_line));
  const std::string text =
      fmt::format("The best row is {} with {}{}{}.", summary["label"].text(),
                  counted(static_cast<Index>(summary["unknowns"].number()), "unknown"),
                  values.empty() ? "" : ": ", listed(values));
  if (!comparison.trustworthy()) {
    return fmt::format("{} Not every eigenvalue could be shown to be accurate to {:g}%.", text,
                       100 * promised_eigenvalue_share);
  }
  return fmt::format("{} {} within about {:.1e} of the true one, by checks by other means.", text,
                     found == 1 ? "It is" : "Each is",
                     summary["eigenvalue_errors"].vector().maxCoeff());
}

void work_out_modes(const Row& row, WorkedSolution& worked) {
  const Value& decimals = row.details["system"];
  const Value& system = row.details["worked"].defined() ? row.details["worked"] : decimals;
  for (const Value& line : system["mass"].items()) worked.mass.push_back(entries(line));
  worked.conclusion.clear();
  if (system["characteristic"].defined()) {
    worked.conclusion.push_back(notation("det(K − λM) = 0:  ") +
                                polynomial_in_lambda(entries(system["characteristic"], 0)) +
                                notation(" = 0"));
  }
  for (std::size_t i = 0; i < row.details["eigenvalues"].items().size(); ++i) {
    Math line = notation(fmt::format("λ_{{{}}} = ", i + 1)) +
                typeset_number(fmt::format("{:.8g}", shown_eigenvalue(row.details, i).number()));
    const std::vector<std::string> vector = entries(decimals["vectors"][i]);
    for (std::size_t j = 0; vector.size() > 1 && j < vector.size(); ++j)
      line = line + notation(j == 0 ? ",  A = (" : ", ") + typeset_number(vector[j]);
    worked.conclusion.push_back(vector.size() > 1 ? line + notation(")") : line);
  }
}

Derivation mode_derivation(const Series& series, Derivation linear) {
  if (!series.rows.empty() && dynamic_cast<const FormulaPotential*>(series.rows[0].trial.get()))
    return linear;
  linear.system = {notation("λ = F[φ]/M[φ] = A^T K A / A^T M A"),
                   notation("∂λ/∂A_i = 0:  K A = λ M A")};
  linear.solve =
      "The quotient is stationary at the eigenvectors of K and M. The i-th lowest eigenvalue lies "
      "above the i-th true one, and falls as the basis grows.";
  return linear;
}

}  // namespace ritzkit::dirichlet
