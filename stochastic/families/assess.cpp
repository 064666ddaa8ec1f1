#include <ritzkit/stochastic/density/statistics.hpp>
#include <ritzkit/stochastic/families/assess.hpp>
#include <ritzkit/stochastic/families/normal_rules.hpp>

namespace ritzkit::bayes {
namespace {

constexpr int draws = 1024;

/// From ln(p / q) at draws of q.
void check_ratios(const Array& log_ratios, Row& row) {
  const Array ratios = exp_or_zero(log_ratios - log_ratios.maxCoeff());
  if (!ratios.allFinite()) return;
  row.details.set("khat", pareto_shape(ratios));
  row.details.set("effective_share", ratios.mean() * ratios.mean() / ratios.square().mean());
}

}  // namespace

void add_actions(const Model& model, const Vector& actions, Row& row) {
  Value::Record named;
  for (Index j = 0; j < actions.size(); ++j) {
    const Coordinate& action = model.coordinates[model.dimension + j];
    named.emplace_back(action.name, action.bounds.own(actions(j)));
  }
  row.details.set("actions", named.empty() ? Value() : Value(named));
}

void describe(const Posterior& posterior, std::shared_ptr<const Density> density, Row& row) {
  add_statistics(*density, posterior.actions(), row.details);
  add_actions(posterior.model(), posterior.actions(), row);
  row.details.set("log_evidence", row.functional ? Value(-*row.functional) : Value());
  row.details.set("khat", {});
  row.trial = std::move(density);
}

void set_gap(Row& row, double gap, GapKind kind) {
  row.gap = std::max(gap, 0.0);
  row.gap_kind = kind;
  row.round_off = gap < 4e-15 * (1 + std::abs(row.functional.value_or(0)));
}

bool set_gap_from_evidence(Posterior& posterior, Row& row) {
  const std::optional<double> log_evidence = posterior.log_evidence();
  if (!log_evidence) return false;
  const double gap = *row.functional + *log_evidence;
  const double error = posterior.closed_form() ? 0 : posterior.quadrature().error;
  const bool below = gap < -1e-9 * (1 + std::abs(*log_evidence)) - error;
  set_gap(row, below ? -gap : gap, below ? GapKind::estimate : GapKind::exact);
  row.upper_bound = row.upper_bound && !below;
  return true;
}

void assess(Posterior& posterior, const std::shared_ptr<const MappedDensity>& density, Row& row) {
  describe(posterior, density, row);
  const bool has_gap = row.functional && set_gap_from_evidence(posterior, row);
  if (row.round_off && posterior.closed_form()) return check_ratios(Array::Zero(1), row);  // q = p
  const int n = posterior.energy().cost() > costly ? draws / 2 : draws;
  const auto [points, log_q] = density->image(sobol_rule(posterior.dimension(), n).points);
  const Array log_ratios = -posterior.energy()(points) - log_q;
  check_ratios(log_ratios, row);
  if (!row.functional || has_gap) return;
  // ln Z = ln E[p/q] and F = −E[ln p/q]. From the same draws, their errors largely cancel.
  set_gap(row, log_sum_exp(log_ratios) - std::log(n) - log_ratios.mean(), GapKind::estimate);
}

void check_masses(const Array& log_q, const Array& log_p, Row& row) {
  const Array fractions = (Array::LinSpaced(draws, 0, draws - 1) + 0.5) / draws;
  const std::vector<int> chosen = resample(exp_or_zero(log_q), fractions);
  check_ratios(log_p(chosen) - log_q(chosen), row);
}

void add_iterates(const Solution& solution, const std::vector<std::string>& headings,
                  const std::function<Vector(const Vector&)>& entries, Row& row) {
  if (solution.iterates.empty()) return;
  Value::List rows;
  for (const Vector& iterate : solution.iterates) rows.push_back(Value::list(entries(iterate)));
  row.details.set("iterates", Value::Record{{"columns", Value::list(headings)}, {"rows", rows}});
}

void add_coefficient_iterates(const Solution& solution, Row& row) {
  constexpr Index most = 100;
  const Index n = std::min(most, solution.coefficients.size());
  std::vector<std::string> headings;
  for (Index i = 1; i <= n && !solution.iterates.empty(); ++i)
    headings.push_back("A" + std::to_string(i));
  add_iterates(solution, headings, [n](const Vector& a) -> Vector { return a.head(n); }, row);
}

SolverOptions no_finer_than(double least, double functional, SolverOptions options) {
  options.tolerance = std::max(options.tolerance, least / std::max(1.0, std::abs(functional)));
  return options;
}

}  // namespace ritzkit::bayes
