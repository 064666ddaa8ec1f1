#include <ritzkit/stochastic/density/density.hpp>
#include <ritzkit/stochastic/families/sampling.hpp>
#include <ritzkit/stochastic/model/structure.hpp>
#include <ritzkit/stochastic/reference/hamiltonian.hpp>
#include <ritzkit/stochastic/reference/stretch.hpp>
#include <ritzkit/stochastic/sampler/bridge.hpp>
#include <ritzkit/stochastic/sampler/independence.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

static_assert(Draws::chains == MarkovSampler::chains);

struct Tuning {
  double acceptance, most_steps;
};

/// No step is short enough for a jump of the energy, which the gradient does not see. Short paths
/// that often fail then do best.
constexpr Tuning if_smooth{0.85, 200}, if_jumping{0.45, 6};

/// The curvature of a field's posterior varies much. A few more steps cost less than to start again
/// after paths have diverged.
constexpr Tuning if_dear{0.9, 200};

/// For the draws of a model that is not large: some seconds.
constexpr double dense_operations = 2e10;

/// A forward problem makes gradients dear, and yet its user expects an answer that can be trusted.
Schedule::Budget budget_for(const Posterior& posterior, const Mcmc& method, double operations,
                            double gradient) {
  constexpr double minutes = 2e12;
  constexpr int from_a_peak = 150;  // Iterations, when no fitted Gaussian gives the first metric.
  Schedule::Budget budget{method.draws, operations, gradient};
  if (posterior.energy().solves()) budget.operations_for_trust = minutes;
  if (posterior.is_dear_to_fit()) budget.least_warm_up = from_a_peak;
  return budget;
}

/// What the chains of such a model move: all coordinates, or those of the collapsed posterior, with
/// heavy tails drawn in.
class ChainSpace {
 public:
  ChainSpace(const Posterior& posterior, const Collapsed* collapsed)
      : posterior_(posterior),
        collapsed_(collapsed),
        coordinates_(collapsed ? collapsed->kept() : all_but({}, posterior.dimension())),
        stretch_(posterior.model(), posterior.survey(), coordinates_) {}

  [[nodiscard]] Hamiltonian hamiltonian(const Mcmc& method) const {
    const std::vector<Peak> all = peaks();
    const bool only_modes = posterior_.is_dear_to_fit() && all.size() > 1;
    return hamiltonian_on(only_modes ? basins(all, method) : all, method);
  }

  /// Of the collapsed posterior.
  [[nodiscard]] IndependenceSampler independence(const Mcmc& method) const {
    const auto value_alone = [collapsed = collapsed_](const Points& u) {
      Jet jet(u.rows(), u.cols(), 1);
      jet.value = collapsed->energy(u);
      return jet;
    };
    return {[value_alone, stretch = stretch_](const Points& t) -> Array {
              return -stretch.pull_back(value_alone, t).value;
            },
            peaks(), posterior_.model().surely_proper, method.seed};
  }

  [[nodiscard]] Schedule begin(MarkovSampler& sampler, const Mcmc& method) const {
    const double gradient = collapsed_ ? collapsed_->cost() : 2 * posterior_.energy().cost();
    return {sampler,
            posterior_.model(),
            coordinates_,
            budget_for(posterior_, method, dense_operations, gradient),
            tuning().acceptance,
            posterior_.monitor().on_progress};
  }

  /// With all free coordinates in its draws.
  [[nodiscard]] Sample finish(Schedule& schedule, const Mcmc& method) const {
    Sample sample = schedule.finish();
    sample.draws = stretch_.expand(std::move(sample.draws));
    return collapsed_ ? completed(posterior_, method, std::move(sample)) : sample;
  }

  /// Draws the Gaussian parameters, and judges the chains anew.
  [[nodiscard]] static Sample completed(const Posterior& posterior, const Mcmc& method,
                                        Sample sample) {
    const std::vector<int> all = all_but({}, posterior.dimension());
    sample.draws = posterior.collapsed()->complete(sample.draws, method.seed);
    const Stretch stretch(posterior.model(), posterior.survey(), all);
    sample.diagnosis = diagnose(posterior.model(), all, stretch.compress(sample.draws));
    sample.collapsed = true;
    return sample;
  }

 private:
  [[nodiscard]] Hamiltonian hamiltonian_on(const std::vector<Peak>& peaks,
                                           const Mcmc& method) const {
    const Hamiltonian::Target over_u = [energy = posterior_.energy(),
                                        collapsed = collapsed_](const Points& u) {
      return collapsed ? collapsed->gradient(u) : energy.gradient(u);
    };
    return {[over_u, stretch = stretch_](const Points& t) { return stretch.pull_back(over_u, t); },
            peaks, tuning().most_steps, method.seed,
            posterior_.is_dear_to_fit() ? Hamiltonian::Metric::from_gradients
                                        : Hamiltonian::Metric::near_frame};
  }

  /// The modes of a field are often ripples in one broad basin, which chains cross by themselves
  /// and whose shape the curvature at a mode does not tell. So short chains from each mode find
  /// its basin's Gaussian, and the modes that lie within that are merged with it.
  [[nodiscard]] std::vector<Peak> basins(std::vector<Peak> modes, const Mcmc& method) const {
    constexpr std::size_t most_explored = 8;
    constexpr int iterations = 150;
    constexpr double within = 4;  // Standard deviations between two modes.
    for (std::size_t k = 0; k < std::min(modes.size(), most_explored); ++k) {
      posterior_.energy().report("mcmc, exploring a peak");
      Hamiltonian pilot = hamiltonian_on({modes[k]}, method);
      pilot.warm_up(iterations, tuning().acceptance);
      const Normal about_mode{modes[k].normal.mean, pilot.frame().root};
      for (std::size_t other = modes.size() - 1; other > k; --other) {
        const Points apart = about_mode.whiten(modes[other].normal.mean.transpose());
        if (!(apart.matrix().norm() < within)) continue;
        modes[k].log_mass = log_sum_exp(Array{{modes[k].log_mass, modes[other].log_mass}});
        modes.erase(modes.begin() + static_cast<std::ptrdiff_t>(other));
      }
      modes[k].normal = pilot.frame();
    }
    return modes;
  }

  [[nodiscard]] Tuning tuning() const {
    if (posterior_.energy().may_jump()) return if_jumping;
    return posterior_.is_dear_to_fit() ? if_dear : if_smooth;
  }

  [[nodiscard]] std::vector<Peak> peaks() const {
    constexpr double never_visited = 12;  // In the logarithm of the mass.
    std::vector<Peak> all = posterior_.shaped_peaks();
    const double least = all[0].log_mass - never_visited;
    std::erase_if(all, [&](const Peak& peak) { return peak.log_mass < least; });
    for (Peak& peak : all) {
      if (collapsed_) peak.normal = collapsed_->project(peak.normal);
      peak.normal = stretch_.compress(peak.normal);
    }
    return all;
  }

  const Posterior& posterior_;
  const Collapsed* collapsed_;
  std::vector<int> coordinates_;
  Stretch stretch_;
};

/// Chains that all miss the neck of a funnel agree with each other, but not with quadrature. The
/// means are compared in the free coordinates, where a neck is long and tails are short.
bool is_contradicted(const Posterior& posterior, const Sample& sample) {
  constexpr double most_shift = 0.06;  // In sd: beyond the noise of enough draws.
  if (!sample.passes() || !posterior.collapsed()->is_quickly_integrated()) return false;
  const std::optional<CollapsedQuadrature>& quadrature = posterior.collapsed_quadrature();
  if (!quadrature) return false;
  const auto [v, weights, next] = quadrature->lattice.cloud(quadrature->lattice.log_mass);
  for (Index k = 0; const int j : posterior.collapsed()->kept()) {
    const double mean = (weights * v.col(k)).sum();
    const double sd = std::sqrt((weights * (v.col(k++) - mean).square()).sum());
    if (std::abs(sample.draws.col(j).mean() - mean) > most_shift * sd) return true;
  }
  return false;
}

/// Metropolis' chains with independent proposals: a cell of the lattice by its mass, and a point
/// anywhere in it. Most are accepted, whatever the posterior's shape.
Sample sample_by_lattice(const Posterior& posterior, const Mcmc& method, const Lattice& lattice) {
  constexpr Index chains = MarkovSampler::chains, warm_up = 20 * chains;
  const Index asked = method.draws.value_or(3 * Schedule::first_draws), d = lattice.t.cols();
  const Index n = warm_up + (asked + chains - 1) / chains * chains;
  std::mt19937_64 generator(method.seed);
  Points uniform(n, d + 2);
  for (double& x : uniform.reshaped()) x = std::uniform_real_distribution<double>()(generator);

  const std::vector<int> cells = resample(lattice.cloud(lattice.log_mass).weights, uniform.col(d));
  const Points t = lattice.t(cells, Eigen::all) +
                   (uniform.leftCols(d) - 0.5).rowwise() * lattice.spacing.transpose();
  Points v = lattice.chart.points(t);
  const Collapsed& collapsed = posterior.collapsed().value();
  Array log_ratio = lattice.chart.log_volume(t) - collapsed.energy(v) - lattice.log_mass(cells);
  log_ratio = log_ratio.isNaN().select(-infinity, log_ratio);
  for (Index i = chains; i < n; ++i) {
    if (std::log(uniform(i, d + 1)) < log_ratio(i) - log_ratio(i - chains)) continue;
    v.row(i) = v.row(i - chains);
    log_ratio(i) = log_ratio(i - chains);
  }
  return ChainSpace::completed(posterior, method, {v.bottomRows(n - warm_up), n - warm_up});
}

/// Proposals from the collapsed posterior's lattice, or from a mixture. Nothing if there are too
/// many coordinates for either, or the chains do not pass.
std::optional<Sample> sample_independently(const Posterior& posterior, const Mcmc& method) {
  if (const std::optional<CollapsedQuadrature>& quadrature = posterior.collapsed_quadrature()) {
    Sample sample = sample_by_lattice(posterior, method, quadrature->lattice);
    if (method.draws || sample.passes()) return sample;
  }
  if (posterior.collapsed()->kept().size() > IndependenceSampler::most_dimensions)
    return std::nullopt;
  const ChainSpace space(posterior, &*posterior.collapsed());
  IndependenceSampler sampler = space.independence(method);
  Schedule schedule = space.begin(sampler, method);
  Sample sample = space.finish(schedule, method);
  // Chains that have not met the heaviest weights yet look well mixed, but the weights' tail shows.
  sample.evidence = sampler.evidence();
  if (sample.evidence && (method.draws ? sample.has_mixed() : sample.passes())) return sample;
  return std::nullopt;
}

Sample sample_dense(const Posterior& posterior, const Mcmc& method) {
  constexpr double great_effort = 150;  // Gradients for an effective draw: about a second in all.
  const ChainSpace whole(posterior, nullptr);
  Hamiltonian plain = whole.hamiltonian(method);
  Schedule schedule = whole.begin(plain, method);
  if (!posterior.collapsed()) return whole.finish(schedule, method);

  const bool struggles = schedule.struggles(),
             laborious = struggles || schedule.effort() > great_effort;
  if (laborious) {
    if (std::optional<Sample> sample = sample_independently(posterior, method)) return *sample;
  }
  if (!struggles) {
    Sample sample = whole.finish(schedule, method);
    if ((method.draws || sample.passes()) && !is_contradicted(posterior, sample)) return sample;
  }
  if (!laborious) {
    if (std::optional<Sample> sample = sample_independently(posterior, method)) return *sample;
  }
  const ChainSpace collapsed(posterior, &*posterior.collapsed());
  Hamiltonian on_collapsed = collapsed.hamiltonian(method);
  Schedule again = collapsed.begin(on_collapsed, method);
  return collapsed.finish(again, method);
}

/// Without the reference, ln Z gets only what costs little beside the draws.
Annealing annealing_for(const Posterior& posterior, const Mcmc& method, double operations) {
  if (!posterior.model().reference) return {.draws = 512, .seed = method.seed};
  return {.draws = 4096, .operations = operations, .seed = method.seed};
}

/// The first half of the draws gives the Gaussian, and the second is bridged to it.
std::optional<Evidence> dense_evidence(const Posterior& posterior, const Mcmc& method,
                                       const Points& u) {
  const Index half = u.rows() / (2 * Draws::chains) * Draws::chains;
  if (!posterior.model().reference || half <= 2 * u.cols()) return std::nullopt;
  const Annealing annealing = annealing_for(posterior, method, 3e9);
  const Points first = u(Eigen::seq(0, half - 1, 1 + half / annealing.draws / 2 * 2), Eigen::all);
  const Vector mean = first.colwise().mean();
  const Normal normal = Normal::from_factor(
      mean, (first.matrix().transpose().colwise() - mean) / std::sqrt(first.rows()));
  if (!(normal.root.diagonal().array() > 0).all()) return std::nullopt;
  return bridge_evidence({posterior.energy(), SparseNormal::from_dense(normal)}, u.bottomRows(half),
                         annealing);
}

Sample sample_large(const Posterior& posterior, const Mcmc& method) {
  constexpr double operations = 1e11;
  /// Of thousands of statistics that are about normal, none is so far out by chance.
  constexpr double most_discrepancy = 6;
  const Model& model = posterior.model();
  SplitHamiltonian sampler(model, posterior.sparsity(),
                           {posterior.energy(), posterior.centre().normal},
                           posterior.smooth_energy(), method.seed);
  const double gradient = 2 * posterior.energy().cost() + 4 * posterior.sparsity().factor_entries;
  Schedule schedule(sampler, model, all_but({}, model.dimension),
                    budget_for(posterior, method, operations, gradient), 0.8,
                    posterior.monitor().on_progress);
  Sample sample = schedule.finish();
  if (sample.passes())
    sample.contradicted =
        !(stein_discrepancy(sampler.remainder(), sample.draws) < most_discrepancy);
  if (sample.has_mixed() && !posterior.exact_evidence()) {
    Annealing annealing = annealing_for(posterior, method, 1.5 * operations);
    annealing.step = sampler.step();
    sample.evidence = bridge_evidence(sampler.remainder(), sample.draws, annealing);
  }
  return sample;
}

}  // namespace

Sample sample_posterior(const Posterior& posterior, const Mcmc& method) {
  if (posterior.is_large()) return sample_large(posterior, method);
  Sample sample = sample_dense(posterior, method);
  if (sample.has_mixed() && !sample.evidence && !posterior.exact_evidence())
    sample.evidence = dense_evidence(posterior, method, sample.draws);
  return sample;
}

}  // namespace ritzkit::bayes
