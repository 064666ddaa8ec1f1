#include <ritzkit/stochastic/density/pareto.hpp>
#include <ritzkit/stochastic/density/statistics.hpp>
#include <ritzkit/stochastic/families/assess.hpp>
#include <ritzkit/stochastic/families/family.hpp>
#include <ritzkit/stochastic/families/sampling.hpp>
#include <ritzkit/stochastic/summary.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// A fifth of the promise is left for the error of the check itself.
constexpr double most_checked_shift = 0.8 * promised_shift;

/// A larger KL means a shape that is visibly wrong. An estimate is right to a factor of 2 only.
constexpr double most_exact_gap = 0.01, most_estimated_gap = 2 * most_exact_gap;

double or_nan(std::optional<double> x) {
  return x.value_or(std::numeric_limits<double>::quiet_NaN());
}

/// Roughly how far a row's means may be off, in standard deviations: a shift δ makes KL = δ²/2.
double likely_error(const Series& series, const Row& row) {
  constexpr double round_off = 1e-12;  // So that the reference wins a tie.
  if (series.reference) return 0;
  if (const std::optional<ChainCheck>& chains = diagnostics(row).chains)
    return 2 * chains->standard_error;
  constexpr double unknown = 1e3;  // Worse than any row that is of use.
  return row.gap ? std::sqrt(2 * *row.gap) + round_off : unknown;
}

template <class... Options>
bool has_run(const Comparison& comparison) {
  return std::ranges::any_of(comparison.series, is_of<Options...>);
}

/// The quantities that owe a good part of their variance to far peaks with less than this share
/// of the mass each. Without those, a mean is off by no more than 0.04 sd.
std::set<std::string> spread_by_far_peaks(const Posterior& posterior, const Row& row,
                                          double share) {
  constexpr double far = 5;          // In sd.
  constexpr double good_part = 0.2;  // Of the variance, which is a tenth of the sd.
  // A row of the model as written does not list its estimates in the same order.
  if (&density_of(row)->model() != &posterior.model()) return {};
  const Survey& survey = posterior.survey();
  const Array shares = survey.shares();
  std::map<std::string, double> parts;
  std::set<std::string> names;
  for (Index k = 0; k < shares.size() && shares.size() > 1; ++k) {
    if (shares(k) >= share) continue;
    const Estimates there =
        estimates_at(posterior.model(), survey.peaks[k].normal.mean, posterior.actions());
    const Normal& peak = survey.peaks[k].normal;
    const Array widths = peak.sd();
    for (Index j = 0; j < std::ssize(there); ++j) {
      const auto& [name, mean, sd, quantiles, place] = diagnostics(row).estimates[j];
      double width = 0;  // Known for the parameters, which come first.
      if (j < peak.dimension())
        width =
            widths(j) * std::exp(posterior.model().coordinates[j].bounds.log_slope(peak.mean(j)));
      const double distance = std::hypot(or_nan(there[j].mean) - or_nan(mean), width) / or_nan(sd);
      if (distance > far) parts[name] += shares(k) * distance * distance;
      if (parts[name] > good_part) names.insert(name);
    }
  }
  return names;
}

void note_coordinates(const Model& model, Comparison& comparison) {
  std::vector<std::string> changed;
  for (int j = 0; j < model.dimension; ++j) {
    const Coordinate& c = model.coordinates[j];
    const std::string name = c.bounds.free_name(c.declared());
    if (c.bounds.any() && (changed.empty() || changed.back() != name)) changed.push_back(name);
  }
  if (changed.empty()) return;
  comparison.notes.push_back(
      fmt::format("To keep the bounds, trial densities are fitted in the unconstrained coordinates "
                  "{}. The results are for the parameters themselves.",
                  fmt::join(changed, ", ")));
}

void note_missing_moments(const Posterior& posterior, const Row& best, Comparison& comparison) {
  const Density& density = *density_of(best);
  const std::map<std::string, int>& existing = posterior.survey().moments;
  const std::vector<Derived>& derived = density.model().derived;
  std::map<std::string, int> told;
  for (const Estimate& estimate : diagnostics(best).summary) {
    if (estimate.sd || !estimate.place) continue;
    constexpr int most_notes = 3;  // For one vector; the tables show the rest.
    if (++told[estimate.name.substr(0, estimate.name.find('['))] > most_notes) continue;
    const std::string& name = estimate.name;
    const auto quantity = std::ranges::find(derived, name, &Derived::name);
    const bool pole =
        quantity != derived.end() && has_pole(density, posterior.actions(), quantity->formula);
    int finite = existing.contains(name) ? existing.at(name) : 2;
    if (pole) finite = 0;
    const int known = estimate.mean ? 1 : 0;
    const auto note = [&](int moment, const char* what) {
      comparison.notes.push_back(fmt::format("The {} of {} {}. Use its quantiles.",
                                             moment == 0 ? "mean" : "standard deviation",
                                             density.model().label(name), what));
    };
    if (known < finite)
      note(known, "is not known, because it owes too much to a tail or a far peak");
    if (finite < 2) {
      note(finite, pole ? "does not exist, because of a division by something that may be zero"
                        : "does not exist, because of a heavy tail");
    }
  }
}

/// Leaves the moments that the posterior's tails allow.
void keep_existing_moments(const Survey& survey, Estimates& estimates) {
  for (Estimate& estimate : estimates) {
    const auto found = survey.moments.find(estimate.name);
    if (found != survey.moments.end()) estimate.keep_moments(found->second);
  }
}

/// A shoulder with 10⁻⁵ of the mass can make a spread. Draws miss it, and quadrature does not.
void drop_contradicted_spreads(const Posterior& posterior, Estimates& estimates) {
  constexpr double agreement = 2 * promised_shift;  // What is promised of an sd.
  const std::optional<Collapsed>& collapsed = posterior.collapsed();
  if (!collapsed || !collapsed->is_quickly_integrated() || !posterior.collapsed_quadrature())
    return;
  const Lattice& lattice = posterior.collapsed_quadrature()->lattice;
  const Array spreads = collapsed->spreads(posterior.model(), lattice.cloud(lattice.log_mass));
  for (int j = 0; j < spreads.size(); ++j) {
    if (std::abs(or_nan(estimates[j].sd) / spreads(j) - 1) > agreement)
      estimates[j].keep_moments(1);
  }
}

/// Draws and lattices stand for the posterior itself, but their sums are finite whatever its tails.
void drop_missing_moments(const Posterior& posterior, Comparison& comparison) {
  constexpr double enough_visits = 100;  // To a peak, for its share to a tenth.
  for (Series& series : comparison.series) {
    for (Row& row : series.rows) {
      if (!is_of<Exact, Mcmc>(series)) continue;
      Estimates& estimates = diagnostics(row).estimates;
      keep_existing_moments(posterior.survey(), estimates);
      if (const std::optional<ChainCheck>& chains = diagnostics(row).chains) {
        if (is_trustworthy(posterior, series, row)) drop_contradicted_spreads(posterior, estimates);
        const std::set<std::string> unsure =
            spread_by_far_peaks(posterior, row, enough_visits / chains->ess);
        for (Estimate& estimate : estimates) {
          if (unsure.contains(estimate.name)) estimate.keep_moments(1);
        }
      }
      show(estimates, row.details);
    }
  }
}

std::string why_untrustworthy(const Posterior& posterior, const Row& row) {
  if (!row.converged) return "which did not converge";
  if (!row.trial) return "a point with no spread";
  if (!posterior.survey().settled) return "which may lack some of the mass";
  if (!row.gap) return "which did not pass its checks";
  return fmt::format("whose gap is {}{:.2g}", row.gap_kind == GapKind::exact ? "" : "about ",
                     *row.gap);
}

bool has_density(const Comparison& comparison) {
  return std::ranges::any_of(comparison.series, [](const Series& series) {
    return !series.rows.empty() && series.rows.back().trial;
  });
}

/// What has not been tried yet.
std::string advice(const Posterior& posterior, const Comparison& comparison) {
  if (has_density(comparison) && posterior.survey().too_deep) {
    return fmt::format(
        "The prior puts much of {} closer to its bound than can be computed. Give it one "
        "that is finite there, such as half_normal.",
        posterior.model().coordinates[*posterior.survey().too_deep].name);
  }
  if (has_density(comparison) && posterior.is_large() && !posterior.survey().settled) {
    return "The posterior has several peaks, and among so many parameters the methods keep to one. "
           "If they differ only in the labels of components, declare a vector as ordered; if in a "
           "sign, give a parameter a bound.";
  }
  if (has_density(comparison) && !posterior.survey().settled) {
    return "The search for peaks did not settle: it kept finding new ones, or found the best only "
           "once. Narrow the priors or the bounds, or give a start.";
  }
  if (has_run<Mcmc>(comparison))
    return "Ask for more draws, or give the parameters narrower priors.";
  const bool exact_is_left =
      posterior.dimension() <= most_on_lattice && !has_run<Exact>(comparison);
  return exact_is_left ? "Add exact or mcmc." : "Add mcmc.";
}

/// Of the parameters, by their names. An entry is null where an sd is, and agrees with the sd.
Value covariance_table(const Density& density, const Estimates& estimates) {
  const std::vector<Reported>& parameters = density.model().parameters;
  const Matrix correlations = correlations_of(density);
  Value::List names, rows;
  for (Index i = 0; i < correlations.rows(); ++i) {
    Value::List row;
    for (Index j = 0; j < correlations.cols(); ++j) {
      const double entry = correlations(i, j) * or_nan(estimates[parameters[i].quantity].sd) *
                           or_nan(estimates[parameters[j].quantity].sd);
      row.push_back(std::isfinite(entry) ? Value(entry) : Value());
    }
    names.emplace_back(parameters[i].name);
    rows.emplace_back(std::move(row));
  }
  return Value::Record{{"names", std::move(names)}, {"matrix", std::move(rows)}};
}

/// A trustworthy row before a converged one, and among equals the one of least likely error, or
/// where no gap tells that, of least F.
std::optional<Comparison::Choice> best_row(const Posterior& posterior,
                                           const Comparison& comparison) {
  std::optional<Comparison::Choice> best;
  std::tuple<bool, bool, double, double> least;
  for (std::size_t s = 0; s < comparison.series.size(); ++s) {
    const Series& series = comparison.series[s];
    for (std::size_t i = 0; i < series.rows.size(); ++i) {
      const Row& row = series.rows[i];
      const bool trusted = is_trustworthy(posterior, series, row);
      const std::tuple rank(!trusted, !row.converged, likely_error(series, row),
                            row.trial && !row.gap ? row.functional.value_or(infinity) : infinity);
      if (best && !(rank < least)) continue;
      best = Comparison::Choice{s, i, trusted};
      least = rank;
    }
  }
  return best;
}

}  // namespace

bool is_trustworthy(const Posterior& posterior, const Series& series, const Row& row) {
  if (!row.converged || !row.trial || !posterior.survey().settled) return false;
  if (series.reference) return true;
  const Diagnostics& checks = diagnostics(row);
  if (checks.chains) return checks.chains->passed;
  // The gap bounds no moment, so those are checked apart.
  if (!row.gap || !checks.shift || !(*checks.shift < most_checked_shift)) return false;
  // The draws of a map cannot see the mass of another peak.
  if (dynamic_cast<const MappedDensity*>(row.trial.get()) &&
      !spread_by_far_peaks(posterior, row, 1).empty())
    return false;
  if (row.gap_kind == GapKind::exact) return *row.gap < most_exact_gap;
  return *row.gap < most_estimated_gap && checks.weights &&
         (checks.weights->khat < pareto_limit(importance_draws) ||
          checks.weights->effective_share > nearly_all_effective);
}

void summarise(const Posterior& posterior, const std::optional<Evidence>& evidence,
               Comparison& comparison) {
  drop_missing_moments(posterior, comparison);
  comparison.best = best_row(posterior, comparison);
  if (!comparison.best) {
    comparison.summary = Value::Record{{"trustworthy", false}};
    comparison.notes.push_back("No method gave a result. " + advice(posterior, comparison));
    return;
  }
  Series& from = comparison.series[comparison.best->series];
  Row& best = from.rows[comparison.best->row];
  const bool trusted = comparison.trustworthy();
  Estimates& estimates = diagnostics(best).summary;
  estimates = diagnostics(best).estimates;
  if (density_of(best)) keep_existing_moments(posterior.survey(), estimates);
  comparison.summary =
      Value::Record{{"method", from.method}, {"label", from.label}, {"trustworthy", trusted}};
  show(estimates, comparison.summary);
  comparison.summary.set("actions", best.details["actions"]);
  constexpr double round_off = 1e-13;  // Relative: ln Z is a sum over rows and points.
  // With no error, it is only the bound −F.
  comparison.summary.set("log_evidence",
                         evidence ? Value(evidence->log) : best.details["log_evidence"]);
  comparison.summary.set(
      "log_evidence_error",
      evidence ? Value(std::max(evidence->error, round_off * (1 + std::abs(evidence->log))))
               : Value());
  if (const Density* density = density_of(best);
      density && std::ssize(density->model().parameters) <= most_dense)
    comparison.summary.set("covariance", covariance_table(*density, estimates));

  if (has_density(comparison)) {
    const Model& model = posterior.model();
    note_coordinates(model, comparison);
    const std::string others = other_minima(model, posterior.survey().minima);
    const bool told = has_run<Delta, Laplace>(comparison);
    if (!others.empty() && (!told || model.has_start())) comparison.notes.push_back(others);
    if (!posterior.survey().plateau.empty()) {
      comparison.notes.push_back(fmt::format(
          "Strictly the posterior is improper: far out, {}. The density is negligible there, and "
          "the results are those of any prior that is flat near the peak.",
          posterior.survey().plateau));
    }
  }
  if (density_of(best)) note_missing_moments(posterior, best, comparison);
  if (!trusted) {
    comparison.notes.push_back(fmt::format(
        "No method that ran is trustworthy as the posterior. The answer comes from {}, {}. {}",
        from.label, why_untrustworthy(posterior, best), advice(posterior, comparison)));
  }
}

}  // namespace ritzkit::bayes
