#include <ritzkit/stochastic/families/assess.hpp>
#include <ritzkit/stochastic/families/family.hpp>
#include <ritzkit/stochastic/families/gaussian.hpp>
#include <ritzkit/stochastic/families/map_ladder.hpp>
#include <ritzkit/stochastic/families/normal_rules.hpp>
#include <ritzkit/stochastic/families/sparse_ladder.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

constexpr int exactly_whitened = 4;  ///< Parameters; with more, a rough fit whitens well enough.

struct Fit {
  Normal normal;
  double functional = infinity;
  bool converged = false;
};

Fit quiet_fit(const Posterior& posterior, const MapFamily& family, int iterations) {
  Fit result{family.start};
  const auto keep = [&](const std::shared_ptr<const MappedDensity>& density, double, Row& row) {
    result = {static_cast<const NormalDensity&>(*density).normal(), *row.functional, row.converged};
  };
  static_cast<void>(climb_maps(posterior, family, {}, {.iterations = iterations}, keep));
  return result;
}

/// Whitens anew every few steps. The first frame may be far from the last, and a good one leaves
/// conjugate gradients little to do.
Fit rough_fit(const Posterior& posterior, const Normal& from, bool diagonal) {
  Fit fit{from};
  for (int round = 0; round < 40 && !fit.converged; ++round) {
    const Normal frame = diagonal ? Normal{fit.normal.mean, from.root} : fit.normal;
    fit = quiet_fit(posterior, {frame, fit.normal, {1}, diagonal, true}, 3);
    if (fit.functional == infinity) fit.normal.root /= 2;
  }
  return fit;
}

/// Where to begin without a start: at the one peak, or else at the best of rough fits from each
/// peak and from a Gaussian that covers them all.
MapFamily best_start(const Posterior& posterior, bool diagonal) {
  constexpr std::size_t most_candidates = 4;
  constexpr double too_light = 5;  // In ln mass: under 1% of the heaviest peak's.
  constexpr double tie = 1e-7;     // In F: a rough fit is no more exact.
  const Survey& survey = posterior.survey();
  const Normal& first = survey.peaks[0].normal;
  std::vector<Normal> candidates;
  for (const Peak& peak : survey.peaks) {
    if (candidates.size() < most_candidates && peak.log_mass > survey.peaks[0].log_mass - too_light)
      candidates.push_back(peak.normal);
  }
  // Without a mode the peak is only a guess, and a diagonal fit cannot whiten its way out of that.
  if (diagonal && !survey.has_mode) candidates = {posterior.frame()};
  if (candidates.size() > 1) candidates.push_back(survey.envelope());
  if (candidates.size() == 1 && survey.has_mode && posterior.dimension() <= exactly_whitened) {
    return {first, first, {1}, diagonal};
  }
  MapFamily best{first, first, {1}, diagonal};
  double least = infinity;
  for (const Normal& candidate : candidates) {
    const Fit fit = rough_fit(posterior, candidate, diagonal);
    if (!(fit.functional < least - tie)) continue;
    least = fit.functional;
    best.start = fit.normal;
    best.frame = diagonal ? Normal{fit.normal.mean, candidate.root} : fit.normal;
  }
  return best;
}

/// The best Gaussian's precision is the mean of ∇²E, and so is as sparse as the model. In a
/// hierarchy with much data the sparse fit, which needs gradients alone, is several times quicker.
bool gains_by_sparse_fit(const Posterior& posterior, const SolverOptions& options) {
  const Model& model = posterior.model();
  const bool follows_user = model.has_start() || options.step || options.keep_iterates;
  if (model.dimension <= most_for_dense_maps || model.actions() > 0 || follows_user) return false;
  const Energy& energy = posterior.energy();
  if (energy.cost() <= costly || energy.may_jump() || energy.is_quadratic()) return false;
  const double dense_entries = model.dimension * (model.dimension + 1) / 2.0;
  return posterior.survey().peaks.size() == 1 &&
         posterior.sparsity().factor_entries < dense_entries / 2;
}

Series fit_maps(const Posterior& posterior, Series series, const SolverOptions& options,
                bool diagonal, const std::vector<int>& degrees) {
  posterior.require_proper();
  const bool ladder = is_of<Transport>(series);
  const bool sparse = ladder
                          ? posterior.dimension() > most_for_dense_maps
                          : needs_sparse_fit(posterior) || gains_by_sparse_fit(posterior, options);
  if (sparse)
    return climb_sparse_maps(posterior, diagonal ? Sizes{0} : degrees, ladder, series, options);
  const bool started = posterior.model().has_start();
  MapFamily family;
  if (started) {
    const auto [start, peak] = user_start(posterior);
    family = {peak, start, degrees, diagonal};
  } else if (degrees.back() > 1 || (posterior.dimension() > exactly_whitened && !diagonal)) {
    family = {posterior.frame(), posterior.frame(), degrees};
  } else {
    family = best_start(posterior, diagonal);
  }
  family.from_start = degrees.back() == 1 && (started || options.keep_iterates);

  const auto finish = [&](const std::shared_ptr<const MappedDensity>& density, double error,
                          Row& row) {
    if (!ladder) row.size.reset();
    assess(posterior, density, error, row);
  };
  return climb_maps(posterior, family, series, options, finish);
}

Series fit(const Posterior& posterior, const Gaussian& method, Series series) {
  return fit_maps(posterior, std::move(series), method.solver, false, {1});
}

Series fit(const Posterior& posterior, const Diagonal& method, Series series) {
  return fit_maps(posterior, std::move(series), method.solver, true, {1});
}

Series fit(const Posterior& posterior, const Transport& method, Series series) {
  series.size_name = "degree";
  return fit_maps(posterior, std::move(series), method.solver, false, method.degree);
}

Sizes default_map_degrees(int dimension) {
  if (dimension <= 3) return {1, 2, 3, 4};
  if (dimension <= 6) return {1, 2, 3};
  return {1, 2};
}

void plan(Transport& method, const Limits& limits) {
  const int d = limits.model.dimension;
  method.sparse = d > most_for_dense_maps;
  if (method.sparse) {
    constexpr int highest = 3;  // Beyond it the draws of a large model fit noise.
    if (method.degree.empty()) {
      method.degree = {0, 1, 2};
      if (d <= most_dense) method.degree.push_back(highest);  // It takes many more draws.
    }
    return limits.sizes("degree", method.degree, 0, [](int p) { return p <= highest; });
  }
  if (method.degree.empty()) method.degree = default_map_degrees(d);
  limits.sizes("degree", method.degree, 1,
               [&](int p) { return p <= (d <= 2 ? 12 : 8) && TriangularMap::count(d, p) <= 2000; });
}

}  // namespace

UserStart user_start(const Posterior& posterior) {
  const Model& model = posterior.model();
  const Vector mean = with_start(model, posterior.survey().peaks[0].normal.mean);
  const Minimum reached = descend(model, posterior.smooth_energy(), mean);
  const Normal peak = reached.converged ? peak_at(posterior.smooth_energy(), reached.point).normal
                                        : posterior.frame();
  Vector sd = peak.conditional_sd();
  bool given = false;
  for (int j = 0; j < model.dimension; ++j) {
    const Coordinate& c = model.coordinates[j];
    if (c.start_sd) sd(j) = *c.start_sd * std::exp(-c.bounds.log_slope(mean(j)));
    given = given || c.start_sd;
  }
  return {{mean, given ? Matrix(sd.asDiagonal()) : peak.root}, peak};
}

std::optional<Normal> whitening_fit(const Posterior& posterior) {
  const std::vector<Peak>& peaks = posterior.survey().peaks;
  Fit fit;
  if (posterior.dimension() <= exactly_whitened) {
    fit = quiet_fit(posterior, best_start(posterior, false), 200);
  } else if (peaks.size() == 1) {
    fit = rough_fit(posterior, peaks[0].normal, false);
  } else {
    fit = rough_fit(posterior, best_start(posterior, false).start, false);
  }
  if (!fit.converged || !fit.normal.root.allFinite()) return std::nullopt;
  return fit.normal;
}

const Family<Gaussian> Gaussian::family{"gaussian", fit};
const Family<Diagonal> Diagonal::family{"diagonal", fit};
const Family<Transport> Transport::family{"transport", fit, plan};

}  // namespace ritzkit::bayes
