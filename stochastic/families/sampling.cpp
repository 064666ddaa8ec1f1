#include <ritzkit/common/machine.hpp>
#include <ritzkit/stochastic/density/density.hpp>
#include <ritzkit/stochastic/families/sampling.hpp>
#include <ritzkit/stochastic/model/structure.hpp>
#include <ritzkit/stochastic/reference/hamiltonian.hpp>
#include <ritzkit/stochastic/reference/stretch.hpp>
#include <ritzkit/stochastic/sampler/bridge.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

static_assert(Draws::chains == MarkovSampler::chains);

constexpr Index first_draws = 10000;

/// With so many effective draws, 0.05 sd is three standard errors of a mean.
constexpr double enough_effective_draws = 3600;

struct Tuning {
  double acceptance, most_steps;
};

/// No step is short enough for a jump of the energy, which the gradient does not see. Short paths
/// that often fail then do best.
constexpr Tuning if_smooth{0.85, 200}, if_jumping{0.45, 6};

Diagnosis diagnose(const Model& model, const Points& draws) {
  constexpr Index chains = MarkovSampler::chains;
  return sum_chunks<Diagnosis>(draws.cols(), 1, [&](Index j, Index /*end*/) {
    const Points u = Points::Map(draws.col(j).data(), chains, draws.rows() / chains).transpose();
    const Mixing centre = mixing(u), spread = mixing((u - u.mean()).abs());
    const Array own = model.coordinates[j].bounds.own(Array(draws.col(j)));
    const Array squares = (own - own.mean()).square();
    const double kurtosis = squares.square().mean() / (squares.mean() * squares.mean());
    return Diagnosis{
        {std::max({1.0, centre.rhat, spread.rhat}), centre.ess},
        std::max(1 / std::sqrt(centre.ess), std::sqrt((kurtosis - 1) / (4 * spread.ess)))};
  });
}

/// How long a sampler runs.
class Schedule {
 public:
  struct Budget {
    double operations;       ///< For all draws, unless too few would then be left.
    double gradient;         ///< The operations for one.
    Index first, most_kept;  ///< Draws.
  };

  Schedule(MarkovSampler& sampler, const Mcmc& method, const Budget& budget,
           std::function<Diagnosis(const Points&)> diagnose)
      : sampler_(sampler), method_(method), budget_(budget), diagnose_(std::move(diagnose)) {}

  /// As many draws as were asked for, or else a first few.
  void begin(double acceptance) {
    const bool brief = method_.draws ? *method_.draws <= 4000 : affordable() <= first_draws;
    sampler_.warm_up(brief ? 100 : 300, acceptance);
    start_chains();
  }

  /// Adds draws until 0.05 sd is four standard errors, or until that would take too long.
  /// For three standard errors of the means it goes on for longer, if they are within reach.
  [[nodiscard]] Sample finish() {
    if (!method_.draws && diverges()) {  // Shorter steps may get into narrow places.
      sampler_.warm_up(150, 0.98);
      start_chains();
    }
    while (!method_.draws && chains_->divergences() * 100 < chains_->size() && lengthen())
      diagnosis_ = diagnose_(chains_->draws());
    Sample sample{.transitions = chains_->size(),
                  .divergences = chains_->divergences(),
                  .diagnosis = diagnosis_};
    sample.draws = std::move(*chains_).draws();
    return sample;
  }

  [[nodiscard]] bool struggles() const {
    constexpr double long_path = 40, slow_mixing = 0.05;  // Steps; effective draws for each draw.
    return diverges() || sampler_.steps() > long_path ||
           diagnosis_.worst.ess < slow_mixing * static_cast<double>(chains_->size());
  }

 private:
  [[nodiscard]] bool diverges() const { return chains_->divergences() * 1000 > chains_->size(); }

  void start_chains() {
    chains_.emplace(sampler_, method_.draws.value_or(std::min(budget_.first, affordable())));
    diagnosis_ = diagnose_(chains_->draws());
  }

  /// False if no more draws are wanted.
  bool lengthen() {
    constexpr double goal = 0.0125;
    const auto size = static_cast<double>(chains_->size()),
               most = static_cast<double>(affordable());
    const double needed = size * enough_effective_draws / diagnosis_.worst.ess;
    const double wish = std::clamp(1.1 * std::pow(diagnosis_.error / goal, 2), 1.3, 2.0);
    const auto fits = [&](double growth) {
      return growth * size <= static_cast<double>(budget_.most_kept * chains_->stride());
    };
    const bool wanted = diagnosis_.error > goal && wish * size <= most && fits(wish);
    if (!wanted && !(needed > size && needed < 4 * most)) return false;
    const double growth = wanted ? wish : 2;
    if (!fits(growth)) chains_->thin();
    chains_->lengthen(static_cast<Index>((growth - 1) * size));
    return true;
  }

  [[nodiscard]] Index affordable() const {
    constexpr double overhead = 3000;
    return static_cast<Index>(std::clamp(
        budget_.operations / ((budget_.gradient + overhead) * sampler_.steps()), 4000.0, 170000.0));
  }

  MarkovSampler& sampler_;
  const Mcmc& method_;
  Budget budget_;
  std::function<Diagnosis(const Points&)> diagnose_;
  std::optional<Chains> chains_;
  Diagnosis diagnosis_;
};

/// So many draws take half a gigabyte.
Index most_kept(const Model& model) { return 64'000'000 / model.dimension; }

/// Chains on a posterior that is not large, or on the collapsed one.
class DenseRun {
 public:
  DenseRun(const Posterior& posterior, const Mcmc& method, const Collapsed* collapsed)
      : model_(posterior.model()),
        method_(method),
        collapsed_(collapsed),
        tuning_(posterior.energy().may_jump() ? if_jumping : if_smooth),
        all_stretched_(model_, posterior.survey(), all_but({}, model_.dimension)),
        stretch_(collapsed ? Stretch(model_, posterior.survey(), collapsed->kept())
                           : all_stretched_),
        hamiltonian_(target(posterior.energy()), peaks(posterior), tuning_.most_steps, method.seed),
        schedule_(hamiltonian_, method,
                  {.operations = 2e10,
                   .gradient = collapsed ? collapsed->cost() : 2 * posterior.energy().cost(),
                   .first = first_draws,
                   .most_kept = most_kept(model_)},
                  [this](const Points& t) {
                    return diagnose(model_, all_stretched_.compress(completed(t)));
                  }) {
    schedule_.begin(tuning_.acceptance);
  }

  [[nodiscard]] bool struggles() const { return schedule_.struggles(); }

  [[nodiscard]] Sample finish() {
    Sample sample = schedule_.finish();
    sample.draws = completed(std::move(sample.draws));
    sample.collapsed = collapsed_ != nullptr;
    return sample;
  }

 private:
  [[nodiscard]] Hamiltonian::Target target(const Energy& energy) const {
    const Hamiltonian::Target over_u = [energy, collapsed = collapsed_](const Points& u) {
      return collapsed ? collapsed->gradient(u) : energy.gradient(u);
    };
    return [over_u, stretch = stretch_](const Points& t) { return stretch.pull_back(over_u, t); };
  }

  [[nodiscard]] std::vector<Peak> peaks(const Posterior& posterior) const {
    constexpr double never_visited = 12;  // In the logarithm of the mass.
    std::vector<Peak> all = posterior.shaped_peaks();
    const double least = all[0].log_mass - never_visited;
    std::erase_if(all, [&](const Peak& peak) { return peak.log_mass < least; });
    for (Peak& peak : all) {
      if (collapsed_) peak.normal = collapsed_->project(peak.normal);
      peak.normal = stretch_.compress(peak.normal);
    }
    return all;
  }

  /// All free coordinates, from those that the chains move.
  [[nodiscard]] Points completed(Points t) const {
    Points u = stretch_.expand(std::move(t));
    return collapsed_ ? collapsed_->complete(u, method_.seed) : u;
  }

  const Model& model_;
  const Mcmc& method_;
  const Collapsed* collapsed_;
  Tuning tuning_;
  Stretch all_stretched_, stretch_;  ///< Of all coordinates, and of those that the chains move.
  Hamiltonian hamiltonian_;
  Schedule schedule_;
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
  const Index asked = method.draws.value_or(3 * first_draws), d = lattice.t.cols();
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
  const Model& model = posterior.model();
  Points draws = collapsed.complete(v.bottomRows(n - warm_up), method.seed);
  const Stretch stretch(model, posterior.survey(), all_but({}, model.dimension));
  const Diagnosis diagnosis = diagnose(model, stretch.compress(draws));
  return {std::move(draws), n - warm_up, 0, diagnosis, true};
}

Sample sample_dense(const Posterior& posterior, const Mcmc& method) {
  DenseRun plain(posterior, method, nullptr);
  if (!posterior.collapsed()) return plain.finish();
  if (!plain.struggles()) {
    Sample sample = plain.finish();
    if ((method.draws || sample.passes()) && !is_contradicted(posterior, sample)) return sample;
  }
  if (const std::optional<CollapsedQuadrature>& quadrature = posterior.collapsed_quadrature()) {
    Sample sample = sample_by_lattice(posterior, method, quadrature->lattice);
    if (method.draws || sample.passes()) return sample;
  }
  return DenseRun(posterior, method, &*posterior.collapsed()).finish();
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
  if (half <= 2 * u.cols()) return std::nullopt;
  const Annealing annealing = annealing_for(posterior, method, 2e9);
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
  SplitHamiltonian sampler(posterior.energy(), posterior.smooth_energy(), posterior.centre().normal,
                           posterior.sparsity().global, method.seed);
  Schedule schedule(
      sampler, method,
      {.operations = operations,
       .gradient = 2 * posterior.energy().cost() + 4 * posterior.sparsity().factor_entries,
       .first = std::min(first_draws, most_kept(model)),
       .most_kept = most_kept(model)},
      [&](const Points& u) { return diagnose(model, u); });
  schedule.begin(0.8);
  Sample sample = schedule.finish();
  if (sample.passes())
    sample.contradicted =
        !(stein_discrepancy(sampler.remainder(), sample.draws) < most_discrepancy);
  if (sample.has_mixed() && !posterior.exact_evidence()) {
    Annealing annealing = annealing_for(posterior, method, operations / 2);
    annealing.step = sampler.step();
    sample.evidence = bridge_evidence(sampler.remainder(), sample.draws, annealing);
  }
  return sample;
}

}  // namespace

bool passes_checks(const Mixing& worst, Index divergences, Index draws) {
  return worst.rhat < 1.02 && worst.ess >= enough_effective_draws && 500 * divergences < draws;
}

void Diagnosis::operator+=(const Diagnosis& other) {
  worst = {std::max(worst.rhat, other.worst.rhat), std::min(worst.ess, other.worst.ess)};
  error = std::max(error, other.error);
}

bool Sample::has_mixed() const {
  constexpr double most_rhat = 1.05;  // Beyond it the chains have plainly not.
  return diagnosis.worst.rhat < most_rhat && divergences * 100 < transitions && !contradicted;
}

Sample sample_posterior(const Posterior& posterior, const Mcmc& method) {
  if (posterior.is_large()) return sample_large(posterior, method);
  Sample sample = sample_dense(posterior, method);
  if (sample.has_mixed() && !posterior.exact_evidence())
    sample.evidence = dense_evidence(posterior, method, sample.draws);
  return sample;
}

}  // namespace ritzkit::bayes
