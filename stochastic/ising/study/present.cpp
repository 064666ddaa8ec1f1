#include <ritzkit/stochastic/ising/study/present.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::ising {
namespace {

bool without_field(const Problem& problem) {
  return std::ranges::all_of(problem.field, [](double h) { return h == 0; });
}

std::vector<Math> statement(const Problem& problem) {
  const Math spins =
      problem.lattice.empty()
          ? words(fmt::format("{} spins with a matrix of couplings", problem.couplings.rows()))
          : words(fmt::format("{} spins, {}, with neighbours coupled",
                              fmt::join(problem.lattice, " × "),
                              problem.periodic ? "periodic" : "open at the edges"));
  const auto value = [](const char* name, double x) {
    return notation(name) + typeset(Syntax{.value = x});
  };
  Math values = value("β = ", problem.beta);
  if (!problem.lattice.empty()) values = values + value(",  J = ", problem.coupling);
  values = values + (problem.field.size() == 1 ? value(",  h = ", problem.field.front())
                                               : notation(",  h_i \"as listed\""));
  return {notation("p(s) = exp(−βE(s))/Z,  s_i = ±1"),
          notation("E(s) = −Σ_{i<j} J_{ij}s_is_j − Σ_i h_is_i"), spins, values,
          notation("F[q] = Σ_s q(s) (ln q(s) + βE(s)) ≥ −ln Z")};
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
        "With βJ = {:g}, Onsager's infinite lattice has F = {:.8g} per spin and the magnetisation "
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
              "The iterates of " + series.label,
              {{"iteration"}, {"F", 12}, {"magnetisation", 8}}};
  for (std::size_t k = 0; k < path.size(); ++k) table.rows.push_back({k, row.history[k], path[k]});
  if (!path.empty()) section.tables.push_back(std::move(table));
}

}  // namespace

bool is_onsagers(const Problem& problem) {
  return problem.lattice.size() == 2 && std::ranges::min(problem.lattice) > 2 &&
         problem.coupling > 0 && without_field(problem);
}

Section present(const Problem& problem, const Comparison& comparison) {
  const auto detail = [](const char* heading, const char* name) {
    return Detail{{heading, 8}, [name](const Row& row) { return row.details[name]; }};
  };
  Section section{.title = "Ising model",
                  .gap_meaning = "KL(q ‖ p)",
                  .statement = statement(problem),
                  .derivations = {mean_field_derivation()},
                  .findings = findings(problem, comparison),
                  .details = {detail("F per spin", "functional_per_spin"),
                              detail("magnetisation", "magnetisation")}};
  if (is_exact(comparison)) {
    section.minimum =
        comparison.series[comparison.best->series].rows[comparison.best->row].functional;
  }
  for (const Series& series : comparison.series) add_iterates(section, series);

  return section;
}

}  // namespace ritzkit::ising
