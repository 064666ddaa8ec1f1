#include <ritzkit/stochastic/density/statistics.hpp>
#include <ritzkit/stochastic/families/assess.hpp>
#include <ritzkit/stochastic/reference/sampling.hpp>
#include <ritzkit/stochastic/summary.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

constexpr double promised_shift = 0.05;  ///< Of a mean, in standard deviations.

bool is_draws(const Row& row) { return dynamic_cast<const Draws*>(row.trial.get()) != nullptr; }
bool is_exact(const Series& series) { return series.method == Exact::family.name; }

/// Roughly how far a row's means may be off, in standard deviations: a shift δ makes KL = δ²/2.
double likely_error(const Series& series, const Row& row) {
  if (is_exact(series)) return 0;
  if (is_draws(row)) return 2 * row.details["standard_error"].number();
  return row.gap ? std::sqrt(2 * *row.gap) + 1e-12 : 1e3;
}

/// The quantities that owe a good part of their variance to far peaks with less than this share
/// of the mass each. Without those, a mean is off by no more than 0.04 sd.
std::set<std::string> spread_by_far_peaks(Posterior& posterior, const Row& row, double share) {
  constexpr double far = 5, good_part = 0.2;
  const Survey& survey = posterior.survey();
  const Array shares = survey.shares();
  std::map<std::string, double> parts;
  std::set<std::string> names;
  for (Index k = 0; k < shares.size() && shares.size() > 1; ++k) {
    if (shares(k) >= share) continue;
    Value there;
    add_point(posterior.model(), survey.peaks[k].normal.mean, posterior.actions(), there);
    const Normal& peak = survey.peaks[k].normal;
    const Array widths = peak.sd();
    for (int j = 0; const auto& [name, value] : there["mean"].members()) {
      const double mean = row.details["mean"][name].number();
      double width = 0;  // Known for the parameters, which come first.
      if (j < peak.dimension())
        width =
            widths(j) * std::exp(posterior.model().coordinates[j].bounds.log_slope(peak.mean(j)));
      const double distance =
          std::hypot(value.number() - mean, width) / row.details["sd"][name].number();
      if (distance > far) parts[name] += shares(k) * distance * distance;
      if (parts[name] > good_part) names.insert(name);
      ++j;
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
  comparison.notes.push_back(fmt::format(
      "Trial densities live in the unconstrained coordinates {}. Means, spreads and quantiles are "
      "of the parameters themselves.",
      fmt::join(changed, ", ")));
}

void note_missing_moments(Posterior& posterior, const Density& density, Comparison& comparison) {
  const std::map<std::string, int>& existing = posterior.survey().moments;
  const std::vector<Derived>& derived = posterior.model().derived;
  for (const auto& [name, sd] : comparison.summary["sd"].members()) {
    if (sd.defined()) continue;
    const auto quantity = std::ranges::find(derived, name, &Derived::name);
    const bool pole =
        quantity != derived.end() && has_pole(density, posterior.actions(), quantity->formula);
    int finite = existing.contains(name) ? existing.at(name) : 2;
    if (pole) finite = 0;
    const int known = comparison.summary["mean"][name].defined() ? 1 : 0;
    const auto note = [&](int moment, const char* what) {
      comparison.notes.push_back(fmt::format("The {} of {} {}. Use its quantiles.",
                                             moment == 0 ? "mean" : "standard deviation", name,
                                             what));
    };
    if (known < finite)
      note(known, "is not known, because it owes too much to a tail or a far peak");
    if (finite < 2) {
      note(finite, pole ? "does not exist, because of a division by something that may be zero"
                        : "does not exist, because of a heavy tail");
    }
  }
}

/// Leaves so many of a quantity's first two moments.
void keep_moments(const std::string& name, int count, Value& details) {
  const auto drop = [&](const char* key) {
    Value moments = details[key];
    moments.set(name, {});
    details.set(key, moments);
  };
  if (count < 2) drop("sd");
  if (count < 1) drop("mean");
}

/// A shoulder with 10⁻⁵ of the mass can make a spread. Draws miss it, and quadrature does not.
void drop_contradicted_spreads(Posterior& posterior, Row& row) {
  constexpr double agreement = 0.1;
  const std::optional<Collapsed>& collapsed = posterior.collapsed();
  if (!collapsed || !collapsed->is_quickly_integrated() || !posterior.collapsed_quadrature())
    return;
  const Lattice& lattice = posterior.collapsed_quadrature()->lattice;
  const Array spreads = collapsed->spreads(posterior.model(), lattice.cloud(lattice.log_mass));
  for (int j = 0; j < spreads.size(); ++j) {
    const std::string& name = posterior.model().coordinates[j].name;
    if (std::abs(row.details["sd"][name].number() / spreads(j) - 1) > agreement)
      keep_moments(name, 1, row.details);
  }
}

/// Draws and lattices stand for the posterior itself, but their sums are finite whatever its tails.
void drop_missing_moments(Posterior& posterior, Comparison& comparison) {
  constexpr double enough_visits = 100;  // To a peak, for its share to a tenth.
  for (Series& series : comparison.series) {
    for (Row& row : series.rows) {
      if (!is_exact(series) && !is_draws(row)) continue;
      for (const auto& [name, count] : posterior.survey().moments)
        keep_moments(name, count, row.details);
      if (!is_draws(row)) continue;
      if (is_trustworthy(posterior, series, row)) drop_contradicted_spreads(posterior, row);
      const double rare = enough_visits / row.details["ess"].number();
      for (const std::string& name : spread_by_far_peaks(posterior, row, rare))
        keep_moments(name, 1, row.details);
    }
  }
}

std::string why_untrustworthy(Posterior& posterior, const Row& row) {
  if (!row.converged) return "which did not converge";
  if (!row.trial) return "a point with no spread";
  if (!posterior.survey().settled) return "which may lack some of the mass";
  if (!row.gap) return "which did not pass its checks";
  return fmt::format("whose KL is {}{:.2g}", row.gap_kind == GapKind::exact ? "" : "about ",
                     *row.gap);
}

/// What has not been tried yet.
std::string advice(Posterior& posterior, const Comparison& comparison) {
  const auto ran = [&](const char* method) {
    return std::ranges::count(comparison.series, method, &Series::method) > 0;
  };
  const bool has_density = std::ranges::any_of(comparison.series, [](const Series& series) {
    return !series.rows.empty() && series.rows.back().trial;
  });
  if (has_density && posterior.survey().too_deep) {
    return fmt::format(
        "The prior puts much of {} closer to its bound than can be computed. Give it one "
        "that is finite there, such as half_normal.",
        posterior.model().coordinates[*posterior.survey().too_deep].name);
  }
  if (has_density && !posterior.survey().settled) {
    return "The search for peaks did not settle: it kept finding new ones, or found the best only "
           "once. Narrow the priors or the bounds, or give a start.";
  }
  if (ran(Mcmc::family.name)) return "Ask for more draws, or give the parameters narrower priors.";
  const bool exact_is_left = posterior.dimension() <= most_on_lattice && !ran(Exact::family.name);
  return exact_is_left ? "Add exact or mcmc." : "Add mcmc.";
}

}  // namespace

bool is_trustworthy(Posterior& posterior, const Series& series, const Row& row) {
  if (!row.converged || !row.trial || !posterior.survey().settled) return false;
  if (is_exact(series)) return true;
  if (is_draws(row)) {
    return passes_checks({row.details["rhat"].number(), row.details["ess"].number()},
                         std::lround(row.details["divergences"].number()), std::lround(*row.size));
  }
  // The gap bounds no moment, so those are checked apart. A fifth is left for that check's error.
  if (!row.gap || !(row.details["shift"].number() < 0.8 * promised_shift)) return false;
  // The draws of a map cannot see the mass of another peak.
  if (dynamic_cast<const MappedDensity*>(row.trial.get()) &&
      !spread_by_far_peaks(posterior, row, 1).empty())
    return false;
  if (row.gap_kind == GapKind::exact) return *row.gap < 0.01;
  // k̂ raises false alarms where the weights are all but equal, and then most draws are effective.
  return *row.gap < 0.02 && (row.details["khat"].number() < pareto_limit(importance_draws) ||
                             row.details["effective_share"].number() > 0.9);
}

void summarise(Posterior& posterior, Comparison& comparison) {
  drop_missing_moments(posterior, comparison);
  const Series* from = nullptr;
  const Row* best = nullptr;
  std::tuple<bool, bool, double> least;
  bool has_density = false;
  for (const Series& series : comparison.series) {
    for (const Row& row : series.rows) {
      const bool trusted = is_trustworthy(posterior, series, row);
      const std::tuple doubt(!trusted, !row.converged, likely_error(series, row));
      has_density = has_density || row.trial;
      if (best && !(doubt < least)) continue;
      std::tie(from, best, least) = std::tuple(&series, &row, doubt);
    }
  }
  if (!best) {
    comparison.summary = Value::Record{{"trustworthy", false}};
    comparison.notes.push_back("No method gave a result. " + advice(posterior, comparison));
    return;
  }
  const bool trusted = !std::get<0>(least);
  comparison.summary =
      Value::Record{{"method", from->method}, {"label", from->label}, {"trustworthy", trusted}};
  for (const char* key : {"mean", "sd", "quantiles", "actions", "log_evidence"}) {
    comparison.summary.set(key, best->details[key]);
  }

  if (has_density) {
    const Model& model = posterior.model();
    note_coordinates(model, comparison);
    const std::string others = other_minima(model, posterior.survey().minima);
    const bool told = std::ranges::any_of(comparison.series, [](const Series& s) {
      return s.method == "delta" || s.method == "laplace";
    });
    if (!others.empty() && (!told || model.has_start())) comparison.notes.push_back(others);
    if (!posterior.survey().plateau.empty()) {
      comparison.notes.push_back(fmt::format(
          "Strictly the posterior is improper: far out, {}. The density is negligible there, and "
          "the results are those of any prior that is flat near the peak.",
          posterior.survey().plateau));
    }
  }
  if (const Density* density = density_of(*best)) {
    for (const auto& [name, count] : posterior.survey().moments)
      keep_moments(name, count, comparison.summary);
    note_missing_moments(posterior, *density, comparison);
  }
  if (!trusted) {
    comparison.notes.push_back(fmt::format(
        "No method that ran is trustworthy as the posterior. The summary is that of {}, {}. {}",
        from->label, why_untrustworthy(posterior, *best), advice(posterior, comparison)));
  }
}

}  // namespace ritzkit::bayes
