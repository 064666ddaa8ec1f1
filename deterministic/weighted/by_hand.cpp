#include <ritzkit/common/basis/space.hpp>
#include <ritzkit/deterministic/ritz/fractions.hpp>
#include <ritzkit/deterministic/weighted/by_hand.hpp>

namespace ritzkit::dirichlet {

void work_out_weighted(const PosedProblem& problem, const WeightedPotential& solution, Row& row) {
  const std::vector<std::string> axes = coordinates(problem.domain);
  const std::size_t most_unknowns = axes.size() == 1 ? 8 : 4;  // Fractions are slow.
  const WeightedTrial& trial = solution.trial;
  const std::size_t n = trial.functions.size();
  if (n > most_unknowns || !row.details["system"].defined()) return;

  const std::vector<std::string> jet = jet_variables(static_cast<int>(axes.size()), highest_order);
  std::vector<std::vector<Formula>> jets;
  for (const Formula& f : trial.functions) jets.push_back(with_gradients({f}, axes, highest_order));
  const std::vector<Formula> lift = with_gradients({trial.lift}, axes, highest_order);

  FractionTable equations(n, std::vector<Fraction>(n + 1));  // [K | −b]
  for (const WeightedTerm& term : solution.terms) {
    std::vector<Formula> columns;
    for (const std::vector<Formula>& phi : jets)
      columns.push_back(linear_part(term.formula, jet, phi));
    columns.push_back(at_jet(term.formula, jet, lift));
    const auto add = [&](std::size_t i, const Formula& weight, const Domain& region) {
      for (std::size_t j = 0; j <= n; ++j) {
        const std::optional<Fraction> entry =
            exact_integral(region, weight * columns[j], term.part);
        if (!entry) return false;
        equations[i][j] += *entry;
      }
      return true;
    };
    if (term.kind == WeightedTerm::summed) {
      for (std::size_t k = 0; k < term.cells.size(); ++k) {
        if (!add(term.rows[k], 1, term.cells[k])) return;
      }
      continue;
    }
    for (std::size_t i = 0; i < n; ++i) {
      const Formula weight =
          term.kind == WeightedTerm::tested ? jets[i][term.component] : term.weight * columns[i];
      if (!add(i, weight, term.cells.empty() ? problem.domain : term.cells[0])) return;
    }
  }
  std::vector<Fraction> rhs;
  for (std::vector<Fraction>& equation : equations) {
    rhs.push_back(-equation.back());
    equation.pop_back();
  }
  const std::vector<Fraction> coefficients = eliminate(equations, rhs);
  if (coefficients.empty()) return;
  row.details.set("worked", Value::Record{{"matrix", texts(equations)},
                                          {"rhs", texts(rhs)},
                                          {"coefficients", texts(coefficients)}});
}

}  // namespace ritzkit::dirichlet
