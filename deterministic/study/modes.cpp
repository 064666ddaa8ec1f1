#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/table.hpp>
#include <ritzkit/common/report/terms.hpp>
#include <ritzkit/deterministic/ritz/formula_trial.hpp>
#include <ritzkit/deterministic/study/answer.hpp>
#include <ritzkit/deterministic/study/modes.hpp>
#include <ritzkit/deterministic/study/worked.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

constexpr int eigenvalue_digits = 10;
constexpr std::size_t most_in_a_line = 4;  ///< Eigenvalues in a row of a table.

void add_eigenvalue_columns(std::size_t modes, const Comparison& comparison, Section& section) {
  for (std::size_t i = 0; modes > 1 && i < std::min(modes, most_in_a_line); ++i) {
    section.details.push_back({{.heading = eigenvalue_name(static_cast<Index>(i)),
                                .digits = eigenvalue_digits,
                                .unit_of = "λ"},
                               [i](const Row& row) { return shown_eigenvalue(row.details, i); }});
  }
  add_detail(section, comparison,
             {{.heading = "Temple ≤ λ₁", .digits = eigenvalue_digits, .unit_of = "λ"},
              [](const Row& row) { return row.details["temple_bound"]; }},
             "Temple's lower bound on the first eigenvalue, from the residual of its mode.");
}

/// A line for each mode, and columns for the last row of each series.
Table eigenvalue_table(std::size_t modes, const Comparison& comparison) {
  Table table{"eigenvalues",
              "The eigenvalues from the last row of each method, if it converged",
              {{"mode"}}};
  for (std::size_t i = 0; i < modes; ++i) table.rows.push_back({i + 1});
  bool all_measured = true;
  for (const Series& series : comparison.series) {
    if (series.rows.empty() || !series.rows.back().converged) continue;
    const Value& details = series.rows.back().details;
    Column values{.heading = series_title(series), .digits = eigenvalue_digits + 2, .unit_of = "λ"};
    for (std::size_t i = 0; i < modes; ++i) {
      const Value& error = details["eigenvalue_errors"][i];
      table.rows[i].insert(table.rows[i].end(), {shown_eigenvalue(details, i), error});
      values.errors.push_back(error.number());
      if (!error.defined()) all_measured = false;
    }
    table.columns.insert(table.columns.end(), {values, {"error", 2, Column::Notation::scientific}});
  }
  if (!all_measured) table.caption += "; an error is blank where it could not be measured";
  Column roots{"√λ", eigenvalue_digits};
  for (std::size_t i = 0; i < modes; ++i) {
    const double root = std::sqrt(shown_eigenvalue(comparison.summary, i).number());
    table.rows[i].push_back(std::isnan(root) ? Value() : Value(root));
    roots.errors.push_back(
        root > 0 ? comparison.summary["eigenvalue_errors"][i].number() / (2 * root) : NAN);
  }
  table.columns.push_back(roots);
  return table;
}

/// Every eigenvalue of every row, one a line.
Table eigenvalues_by_row(const Comparison& comparison) {
  Table table{
      .name = "eigenvalues-by-row",
      .caption = "Every eigenvalue of every row",
      .columns = {{"method"}, {"unknowns"}, {"mode"}, {"eigenvalue"}, {"error"}, {"converged"}},
      .data_only = true};
  for (const Series& series : comparison.series) {
    for (const Row& row : series.rows) {
      for (std::size_t i = 0; const Value& eigenvalue : row.details["eigenvalues"].items()) {
        table.rows.push_back({series_title(series), row.unknowns, i + 1, eigenvalue,
                              row.details["eigenvalue_errors"][i], row.converged});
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

Value shown_eigenvalue(const Value& details, std::size_t i) {
  constexpr double round_off = 1e-13;  // Of the largest eigenvalue.
  const Value& value = details["eigenvalues"][i];
  if (!value.defined()) return value;
  const double largest = details["eigenvalues"].vector().cwiseAbs().maxCoeff();
  return std::abs(value.number()) < round_off * largest ? Value(0) : value;
}

void present_modes(const PosedProblem& problem, const Comparison& comparison, Section& section) {
  const std::size_t modes = problem.eigenproblem->modes;
  section.title = "Eigenvalue problem";
  section.gap_meaning = modes == 1 ? "error of λ₁" : "error of Σλ";
  if (problem.equation) section.shown_as[problem.equation->eigenvalue] = "λ";
  add_eigenvalue_columns(modes, comparison, section);
  define_term(section, "mode",
              "The number of an eigenvalue, and of the solution that belongs to it.");
  define_term(section, "error",
              "How far the number before it is estimated to be from the true one.");
  define_term(section, "√λ",
              "The root of the best eigenvalue: in a vibration, the angular frequency.");
  section.tables.insert(section.tables.begin(),
                        {eigenvalue_table(modes, comparison), eigenvalues_by_row(comparison)});
  if (const Value& interval = comparison.summary["temple_interval"]; interval.defined()) {
    section.findings.push_back(interval_text(interval, "λ₁"));
  }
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
  linear.system = {notation("λ = A^T K A / A^T M A"), notation("∂λ/∂A_i = 0:  K A = λ M A")};
  linear.solve =
      "The quotient is stationary at the eigenvectors of K and M. The i-th lowest eigenvalue lies "
      "above the i-th true one, and falls as the basis grows.";
  return linear;
}

}  // namespace ritzkit::dirichlet
