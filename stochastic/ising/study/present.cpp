#include <ritzkit/common/report/terms.hpp>
#include <ritzkit/stochastic/ising/study/present.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::ising {
namespace {

bool without_field(const Problem& problem) {
  return std::ranges::all_of(problem.field, [](double h) { return h == 0; });
}

/// A key's formula as it was typed if it has names, and otherwise its number.
Math stated_number(const AsTyped& typed, const char* key, double value) {
  const Entry* entry = typed.entries.find(key);
  return entry && has_names(*entry) ? typeset_entry(*entry) : typeset({.value = value});
}

Math lattice_line(const Problem& problem, const AsTyped& typed) {
  if (problem.lattice.empty())
    return words(fmt::format("{} spins with a matrix of couplings", problem.couplings.rows()));
  const Entry* sides = typed.entries.find("lattice");
  Math line;
  for (std::size_t i = 0; i < problem.lattice.size(); ++i) {
    line = line + notation(i == 0 ? "" : " × ") +
           (sides ? typeset_entry(sides->one_or_more()[i])
                  : typeset({.value = 1.0 * problem.lattice[i]}));
  }
  return line + words(fmt::format(" spins, {}, with neighbours coupled",
                                  problem.periodic ? "periodic" : "open at the edges"));
}

/// β, J and h. One that was typed as its own name is left to its definition.
std::vector<Math> constant_lines(const Problem& problem, const AsTyped& typed) {
  std::vector<Math> lines;
  const auto add = [&](const char* letter, const Math& value) {
    if (value.text != letter) lines.push_back(notation(letter) + notation(" = ") + value);
  };
  add("β", stated_number(typed, "beta", problem.beta));
  if (!problem.lattice.empty()) add("J", stated_number(typed, "coupling", problem.coupling));
  if (problem.field.size() == 1) {
    add("h", stated_number(typed, "field", problem.field.front()));
  } else {
    add("h", typeset_list(problem.field.size(), [&](std::size_t i) {
          const Entry* field = typed.entries.find("field");
          return field ? field->items()[i].syntax() : Syntax{.value = problem.field[i]};
        }));
  }
  return lines;
}

std::vector<Math> statement(const Problem& problem, const AsTyped& typed) {
  std::vector<Math> lines{notation("p(s) = exp(−βE(s))/Z,  s_i = ±1"),
                          notation("E(s) = −Σ_{i<j} J_{ij}s_is_j − Σ_i h_is_i"),
                          lattice_line(problem, typed)};
  std::ranges::move(constant_lines(problem, typed), std::back_inserter(lines));
  std::ranges::move(typed.definition_lines(), std::back_inserter(lines));
  lines.push_back(notation("F[q] = Σ_s q(s) (ln q(s) + βE(s)) ≥ −ln Z"));
  return lines;
}

void define_symbols(Section& section) {
  define_term(section, "s, E", "The state of all spins, and its energy.");
  define_term(section, "β, J, h",
              "The inverse temperature, the coupling of two spins, and the outer field.");
  define_term(
      section, "p, Z",
      "Boltzmann's probability of a state, and the partition function, which makes its sum 1.");
  define_term(section, "q", "The trial probability, which approximates p. ⟨…⟩ is a mean under it.");
  define_term(section, "F", "The free energy of q, times β. It is least, −ln Z, when q is p.");
  define_term(section, "gap", "F + ln Z, the Kullback–Leibler divergence KL(q ‖ p).");
  define_term(section, "Aᵢ",
              "The mean field on spin i from outside its block, which is the unknown.");
}

Derivation mean_field_derivation() {
  return {"Mean field",
          {notation("q(s) = Π_B q_B(s_B) \"over blocks\" B"),
           notation("q_B ∝ exp(β Σ_{i<j∈B} J_{ij}s_is_j + Σ_{i∈B} A_is_i)")},
          {notation("A_i = β (h_i + Σ_{j∈B′} J_{ij}m_j),  m_j = ⟨s_j⟩_q"),
           notation("B′ \"is all outside the block of\" i"),
           notation("m_i = tanh A_i for \"blocks of one spin\"")},
          "Newton's method, from a state of low energy. Without a field m = 0 always solves the "
          "system, but below the critical temperature it is a saddle of F."};
}

bool is_exact(const Comparison& comparison) {
  return comparison.best && comparison.series[comparison.best->series].reference;
}

/// The converged row of least F among the mean fields; null if there is none.
const Row* best_mean_field(const Comparison& comparison) {
  const Row* best = nullptr;
  for (const Series& series : comparison.series) {
    for (const Row& row : series.rows) {
      if (!series.reference && row.converged && (!best || row.functional < best->functional))
        best = &row;
    }
  }
  return best;
}

SectionAnswer answer(const Problem& problem, const Comparison& comparison) {
  using Trust = SectionAnswer::Trust;
  if (!comparison.best)
    return {.trust = Trust::doubtful, .verdict = "No solve converged, so there is no answer."};
  const Row& row = *comparison.best_row();
  const char* kind = is_exact(comparison) ? "round-off only" : "";
  SectionAnswer stated{
      .values = {{"magnetisation", if_known(row.details["magnetisation"]), {}, kind},
                 {"F per spin", if_known(row.details["functional_per_spin"]), {}, kind},
                 {"F", row.functional, {}, kind}},
      .figure = "spins"};
  if (!is_exact(comparison)) {
    stated.source =
        fmt::format("By the mean field with blocks of side {:g}.", row.size.value_or(1));
    stated.verdict =
        "F is sure to lie above −ln Z, but there is no exact sum to say by how much. "
        "Near a phase transition a mean field can be far off.";
    return stated;
  }
  stated.source = "By the exact sum over all states.";
  stated.trust = Trust::checked;
  stated.verdict = "Nothing is approximated in that sum.";
  if (without_field(problem))
    stated.verdict += " Without a field its magnetisation is 0 by symmetry.";
  if (const Row* mean_field = best_mean_field(comparison)) {
    stated.source += " Below it, the mean field of least F.";
    stated.values.push_back(
        {"mean field: magnetisation", if_known(mean_field->details["magnetisation"])});
    stated.values.push_back({"mean field: F", mean_field->functional, mean_field->gap, "exact"});
  }
  return stated;
}

std::vector<std::string> findings(const Problem& problem, const Comparison& comparison) {
  std::vector<std::string> found;
  const bool exact = is_exact(comparison);
  if (exact && without_field(problem)) {
    found.emplace_back(
        "Without a field, up and down are equally likely, so the exact magnetisation of finitely "
        "many spins is 0. Where the mean field has one, it has picked one of two mirror images.");
  }
  if (is_onsagers(problem)) {
    const double coupling = problem.beta * problem.coupling;
    found.push_back(fmt::format(
        "With βJ = {:g}, Onsager's infinite lattice has F = {:.6g} per spin and the magnetisation "
        "{:.6g}. It orders above βJ = 0.440687; the plain mean field does so above 0.25.",
        coupling, onsager_functional(coupling), onsager_magnetisation(coupling)));
  }
  return found;
}

/// The iterates of the largest blocks, where they were kept.
void add_iterates(Section& section, const Series& series) {
  if (series.rows.empty()) return;
  const Row& row = series.rows.back();
  const Value::List& path = row.details["magnetisation_history"].items();
  Table table{"iterates",
              title_with_state(series, row) + ": each iterate from the start",
              {{"iteration"}, {"F", 12}, {"magnetisation", 8}}};
  for (std::size_t k = 0; k < path.size(); ++k) table.rows.push_back({k, row.history[k], path[k]});
  if (!path.empty()) section.tables.push_back(std::move(table));
}

}  // namespace

bool is_onsagers(const Problem& problem) {
  return problem.lattice.size() == 2 && std::ranges::min(problem.lattice) > 2 &&
         problem.coupling > 0 && without_field(problem);
}

Section present(const Problem& problem, const Comparison& comparison, const AsTyped& typed) {
  const auto detail = [](const char* heading, const char* name) {
    return Detail{{heading, 8}, [name](const Row& row) { return row.details[name]; }};
  };
  Section section{.title = "Ising model",
                  .gap_meaning = "KL(q ‖ p)",
                  .statement = statement(problem, typed),
                  .derivations = {mean_field_derivation()},
                  .findings = findings(problem, comparison),
                  .answer = answer(problem, comparison)};
  define_symbols(section);
  define_series_columns(section, comparison);
  add_detail(section, comparison, detail("F per spin", "functional_per_spin"),
             "F divided by the number of spins.");
  add_detail(section, comparison, detail("magnetisation", "magnetisation"),
             "The mean of ⟨sᵢ⟩ over all spins, from −1 to 1.");
  if (is_exact(comparison)) {
    section.minimum = comparison.best_row()->functional;
  }
  for (const Series& series : comparison.series) add_iterates(section, series);

  return section;
}

}  // namespace ritzkit::ising
