#include <ritzkit/stochastic/summary.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// Roughly how far a row's means may be off, in standard deviations: a shift δ makes KL = δ²/2.
double likely_error(const Series& series, const Row& row) {
  if (series.method == "exact") return 0;
  if (series.method == "mcmc") return 2 * row.details["standard_error"].number();
  return row.gap ? std::sqrt(2 * *row.gap) + 1e-12 : 1e3;
}

/// Draws of one Gaussian cannot see the mass of another peak.
bool misses_peaks(Posterior& posterior, const Series& series, const Row& row) {
  return series.method != "mcmc" && row.gap_kind == GapKind::estimate &&
         posterior.survey().shares()(0) < 0.99;
}

void note_coordinates(const Model& model, Comparison& comparison) {
  std::vector<std::string> changed;
  for (int j = 0; j < model.dimension; ++j) {
    const Coordinate& c = model.coordinates[j];
    const std::string name = c.bounds.free_name(c.name.substr(0, c.name.find('[')));
    if (c.bounds.any() && (changed.empty() || changed.back() != name)) changed.push_back(name);
  }
  if (changed.empty()) return;
  comparison.notes.push_back(fmt::format(
      "Trial densities live in the unconstrained coordinates {}. Means, spreads and quantiles are "
      "of the parameters themselves.",
      fmt::join(changed, ", ")));
}

void note_missing_moments(const Row& row, Comparison& comparison) {
  for (const auto& [name, sd] : row.details["sd"].members()) {
    if (sd.defined()) continue;
    comparison.notes.push_back(fmt::format(
        "The {} of {} does not exist, because of a heavy tail or a division by something that may "
        "be zero. Use its quantiles.",
        row.details["mean"][name].defined() ? "standard deviation" : "mean", name));
  }
}

/// Draws stand for the posterior itself, but cannot tell which of its moments exist. Quadrature
/// can.
void drop_missing_moments(Comparison& comparison) {
  const auto exact = std::ranges::find(comparison.series, "exact", &Series::method);
  if (exact == comparison.series.end() || exact->rows.empty() || !exact->succeeded()) return;
  for (Series& series : comparison.series) {
    if (series.method != "mcmc" || series.rows.empty()) continue;
    for (const char* key : {"mean", "sd"}) {
      Value moments = series.rows[0].details[key];
      for (const auto& [name, value] : exact->rows[0].details[key].members()) {
        if (!value.defined()) moments.set(name, {});
      }
      series.rows[0].details.set(key, moments);
    }
  }
}

}  // namespace

bool is_trustworthy(const Series& series, const Row& row) {
  if (!row.converged) return false;
  if (series.method == "exact") return true;
  if (series.method == "mcmc") {
    return row.details["rhat"].number() < 1.02 && row.details["ess"].number() >= 400 &&
           200 * row.details["divergences"].number() < *row.size;
  }
  if (!row.gap) return false;
  if (row.gap_kind == GapKind::exact) return *row.gap < 0.01;
  // k̂ raises false alarms where the weights are all but equal, and then most draws are effective.
  return *row.gap < 0.02 &&
         (row.details["khat"].number() < 0.7 || row.details["effective_share"].number() > 0.9);
}

void summarise(Posterior& posterior, Comparison& comparison) {
  drop_missing_moments(comparison);
  const Series* from = nullptr;
  const Row* best = nullptr;
  std::tuple<bool, bool, double> least;
  bool has_density = false;
  for (const Series& series : comparison.series) {
    for (const Row& row : series.rows) {
      const bool trusted = is_trustworthy(series, row) && !misses_peaks(posterior, series, row);
      const std::tuple doubt(!trusted, !row.converged, likely_error(series, row));
      has_density = has_density || row.trial;
      if (best && !(doubt < least)) continue;
      std::tie(from, best, least) = std::tuple(&series, &row, doubt);
    }
  }
  if (!best) return;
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
  if (best->trial) note_missing_moments(*best, comparison);
  if (!trusted) {
    comparison.notes.push_back(fmt::format(
        "No method that ran is trustworthy as the posterior. The summary is that of {}, {}. {}",
        from->label,
        !best->converged ? "which did not converge"
        : best->gap
            ? fmt::format("whose KL is {}{:.2g}",
                          best->gap_kind == GapKind::exact ? "" : "at least about ", *best->gap)
        : best->trial ? "which did not pass its checks"
                      : "a point with no spread",
        from->method == "mcmc" ? "Ask for more draws."
        : posterior.dimension() <= most_on_lattice && from->method != "exact" ? "Add exact or mcmc."
                                                                              : "Add mcmc."));
  }
}

}  // namespace ritzkit::bayes
