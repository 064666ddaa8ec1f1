#include <ritzkit/stochastic/density/pareto.hpp>
#include <ritzkit/stochastic/density/statistics.hpp>
#include <ritzkit/stochastic/families/assess.hpp>
#include <ritzkit/stochastic/families/normal_rules.hpp>

namespace ritzkit::bayes {
namespace {

constexpr int draws = importance_draws;

/// How well ln Z is known at best: it is a sum over a lattice, of energies that are sums too.
double round_off_of(const Evidence& evidence) {
  constexpr double relative = 1e-9;
  return relative * (1 + std::abs(evidence.log));
}

/// With this share of effective draws, the weights are equal to a thousandth.
constexpr double all_effective = 1 - 1e-6;

/// From ln(p / q) at draws of q.
void check_ratios(const Array& log_ratios, Row& row) {
  const Array ratios = exp_or_zero(log_ratios - log_ratios.maxCoeff());
  if (!ratios.allFinite()) return;
  const WeightCheck check{pareto_shape(ratios),
                          ratios.mean() * ratios.mean() / ratios.square().mean()};
  diagnostics(row).weights = check;
  // k̂ is blind to the size of the weights' differences. Where those are slight, it fits noise.
  const bool telling =
      check.effective_share <= nearly_all_effective || check.khat < pareto_limit(draws);
  row.details.set("khat",
                  telling && check.effective_share < all_effective ? Value(check.khat) : Value());
  row.details.set("effective_share", check.effective_share);
}

void set_shift(double shift, Row& row) {
  diagnostics(row).shift = shift;
  row.details.set("shift", shift);
}

/// From two sets of weights on the same points, each of which adds up to 1.
void check_shift(const Model& model, const Points& u, const Array& q, const Array& p, Row& row) {
  if (!p.allFinite()) return;
  const Points own = model.own(u);
  double shift = 0;
  for (Index j = 0; j < own.cols(); ++j) {
    // About the fit's mean, since a parameter may be far from 0 and known very well.
    const Array x = (q + p > 0).select(own.col(j) - (q > 0).select(q * own.col(j), 0).sum(), 0);
    const double sd_q = std::sqrt((q * x.square()).sum()), mean_p = (p * x).sum();
    const double sd_p = std::sqrt((p * (x - mean_p).square()).sum());
    const double here =
        std::max(std::abs(mean_p), std::abs(sd_p - sd_q) / 2) / std::min(sd_p, sd_q);
    if (!std::isfinite(here)) return;
    shift = std::max(shift, here);
  }
  set_shift(shift, row);
}

void set_gap(Row& row, double gap, GapKind kind) {
  constexpr double last_digits = 4e-15;  // Some twenty units in the last place of F.
  row.gap = std::max(gap, 0.0);
  row.gap_kind = kind;
  row.round_off = gap < last_digits * (1 + std::abs(row.functional.value_or(0)));
}

/// A gap far below the errors of F and of ln Z, from the same draws for both: ln Z = ln E[p/q] and
/// F = −E[ln p/q], and their errors cancel. That holds only if q is all but the posterior.
class SmallGap {
 public:
  SmallGap(Array log_ratios, Array weights) {
    weights /= weights.sum();
    log_ratios -= log_sum_exp(log_ratios + weights.log());
    terms_ = weights * (log_ratios.exp() - 1 - log_ratios);
  }

  /// Draws somewhat wider than q see the tails too, where a small gap tends to come from.
  static SmallGap from_wider_draws(const Energy& energy, const MappedDensity& density, int count) {
    const Points z = standard_draws(energy.dimension(), count);
    const Points wider = z * (1 + 1 / std::sqrt(energy.dimension()));
    const auto [points, log_q] = density.image(wider);
    return {-energy(points) - log_q, (standard_log_density(wider) - standard_log_density(z)).exp()};
  }

  [[nodiscard]] double value() const { return terms_.sum(); }
  [[nodiscard]] bool is_small() const { return value() < most_gap; }
  [[nodiscard]] bool rests_on_many_draws() const {
    return terms_.maxCoeff() < most_share * value() || value() < round_off;
  }

 private:
  static constexpr double most_gap = 0.05;  ///< Beyond it, p may have mass where q has no draws.
  static constexpr double most_share =
      0.2;  ///< Of one draw: the sum is then good to a factor of 2.
  static constexpr double round_off = 1e-12;  ///< Below it the terms are noise, and q = p.

  Array terms_;
};

/// A costly model is nearly Gaussian, and the draws of q at hand may do.
std::optional<double> small_gap(const Posterior& posterior, const MappedDensity& density,
                                const Array& log_ratios) {
  const Energy& energy = posterior.energy();
  SmallGap gap(log_ratios, Array::Ones(log_ratios.size()));
  if (gap.is_small() && energy.cost() <= costly)
    gap = SmallGap::from_wider_draws(energy, density, draws);
  if (gap.is_small() && !gap.rests_on_many_draws())
    gap = SmallGap::from_wider_draws(energy, density,
                                     posterior.is_very_costly() ? draws / 4 : 2 * draws);
  constexpr double round_off = 1e-15;  // Of shares that add up to 1.
  const double other_peaks = 1 - posterior.survey().shares()(0);
  if (!gap.is_small() || !gap.rests_on_many_draws() || other_peaks > gap.value() / 4 + round_off)
    return std::nullopt;
  return gap.value();
}

}  // namespace

void set_estimates(Estimates estimates, Row& row) {
  show(estimates, row.details);
  diagnostics(row).estimates = std::move(estimates);
}

void add_actions(const Model& model, const Vector& actions, Row& row) {
  Vector own(actions.size());
  Value::Record named;
  for (Index j = 0; j < actions.size(); ++j) {
    const Coordinate& action = model.coordinates[model.dimension + j];
    own(j) = action.bounds.own(actions(j));
    named.emplace_back(action.name, own(j));
  }
  diagnostics(row).actions = std::move(own);
  row.details.set("actions", named.empty() ? Value() : Value(named));
}

void describe(const Posterior& posterior, std::shared_ptr<const Density> density, Row& row) {
  set_estimates(estimates_of(*density, posterior.actions()), row);
  add_actions(posterior.model(), posterior.actions(), row);
  row.details.set("log_evidence", row.functional ? Value(-*row.functional) : Value());
  row.details.set("khat", {});
  row.trial = std::move(density);
}

void set_gap_if_clear(Row& row, double error, const Evidence& evidence, GapKind kind) {
  const double gap = *row.functional + evidence.log, doubt = error + evidence.error;
  const double round_off = round_off_of(evidence);
  if (gap > 2 * doubt || (doubt < round_off && gap > -round_off)) set_gap(row, gap, kind);
}

void set_gap_from_evidence(const Posterior& posterior, double error, Row& row) {
  diagnostics(row).functional_error = error;
  const std::optional<Evidence> evidence = posterior.exact_evidence();
  if (!evidence) return;
  const double least = -evidence->log - evidence->error - round_off_of(*evidence);
  row.upper_bound = row.upper_bound && *row.functional >= least;
  set_gap_if_clear(row, error, *evidence, GapKind::exact);
}

void set_gap_on_lattice(const Posterior& posterior, const Quadrature& quadrature, double gap,
                        Row& row) {
  if (posterior.survey().settled && (quadrature.converged() || gap > 2 * quadrature.error))
    set_gap(row, gap, GapKind::exact);
}

void assess(const Posterior& posterior, const std::shared_ptr<const MappedDensity>& density,
            double error, Row& row) {
  describe(posterior, density, row);
  if (row.functional) set_gap_from_evidence(posterior, error, row);
  if (row.round_off && posterior.closed_form()) {  // q = p
    set_shift(0, row);
    return check_ratios(Array::Zero(1), row);
  }
  Index count = posterior.energy().cost() > costly ? draws / 2 : draws;
  if (posterior.is_very_costly() && posterior.dimension() <= draws / 32) count = draws / 8;
  if (posterior.energy().is_prohibitive()) count = draws / 4;
  const auto [points, log_q] = density->image(standard_draws(posterior.dimension(), count));
  const Array log_ratios = -posterior.energy()(points) - log_q;
  check_ratios(log_ratios, row);
  check_shift(posterior.model(), points, Array::Constant(count, 1 / static_cast<double>(count)),
              exp_or_zero(log_ratios - log_sum_exp(log_ratios)), row);
  if (!row.functional || row.gap || !posterior.survey().settled) return;

  if (const std::optional<double> gap = small_gap(posterior, *density, log_ratios)) {
    set_gap(row, *gap, GapKind::estimate);
    diagnostics(row).has_own_gap = true;
    // q is all but the posterior, so its draws give ln Z too. Opposite draws count as one.
    const double spread = std::sqrt((log_ratios - log_ratios.mean()).square().mean());
    const auto n = static_cast<double>(count);
    diagnostics(row).evidence = {log_sum_exp(log_ratios) - std::log(n),
                                 2 * spread / std::sqrt(n / 2) + *gap / 2};
  } else if (!posterior.exact_evidence() && posterior.estimated_evidence()) {
    set_gap_if_clear(row, error, *posterior.estimated_evidence(), GapKind::estimate);
  }
}

void check_masses(const Model& model, const Points& u, const Array& log_q, const Array& log_p,
                  Row& row) {
  const Array fractions = (Array::LinSpaced(draws, 0, draws - 1) + 0.5) / draws;
  const Array q = exp_or_zero(log_q);
  const std::vector<int> chosen = resample(q, fractions);
  check_ratios(log_p(chosen) - log_q(chosen), row);
  check_shift(model, u, q, exp_or_zero(log_p - log_sum_exp(log_p)), row);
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
