#include <ritzkit/common/machine.hpp>
#include <ritzkit/stochastic/density/density.hpp>
#include <ritzkit/stochastic/families/sampling.hpp>
#include <ritzkit/stochastic/model/structure.hpp>
#include <ritzkit/stochastic/reference/stretch.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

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
  constexpr Index chains = Hamiltonian::chains;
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

/// Chains on the posterior, or on the collapsed one.
class Sampler {
 public:
  Sampler(const Posterior& posterior, const Mcmc& method, const Collapsed* collapsed)
      : model_(posterior.model()),
        method_(method),
        collapsed_(collapsed),
        cost_(collapsed ? collapsed->cost() : 2 * posterior.energy().cost()),
        tuning_(posterior.energy().may_jump() ? if_jumping : if_smooth),
        all_stretched_(model_, posterior.survey(), all_but({}, model_.dimension)),
        stretch_(collapsed ? Stretch(model_, posterior.survey(), collapsed->kept())
                           : all_stretched_),
        hamiltonian_(target(posterior.energy()), peaks(posterior), tuning_.most_steps,
                     method.seed) {}

  /// As many draws as were asked for, or else a first few.
  [[nodiscard]] Sample begin() {
    const auto count = [&] { return method_.draws.value_or(std::min(first_draws, affordable())); };
    const bool brief = method_.draws ? *method_.draws <= 4000 : affordable() <= first_draws;
    hamiltonian_.warm_up(brief ? 100 : 300, tuning_.acceptance);
    chains_.emplace(hamiltonian_, count());
    return result();
  }

  /// Adds draws until 0.05 sd is four standard errors, or until that would take too long.
  /// For three standard errors of the means it goes on for longer, if they are within reach.
  [[nodiscard]] Sample finish(Sample sample) {
    constexpr double goal = 0.0125;
    if (method_.draws) return sample;
    if (sample.divergences * 1000 > chains_->size()) {  // Shorter steps may get into narrow places.
      hamiltonian_.warm_up(150, 0.98);
      chains_.emplace(hamiltonian_, std::min(first_draws, affordable()));
      sample = result();
    }
    while (sample.divergences * 100 < chains_->size()) {
      const auto size = static_cast<double>(chains_->size());
      const auto most = static_cast<double>(affordable());
      const double needed = size * enough_effective_draws / sample.diagnosis.worst.ess;
      const double growth = std::clamp(1.1 * std::pow(sample.diagnosis.error / goal, 2), 1.3, 2.0);
      const bool wanted = sample.diagnosis.error > goal && growth * size <= most;
      if (!wanted && !(needed > size && needed < 4 * most)) break;
      chains_->lengthen(static_cast<Index>((wanted ? growth - 1 : 1) * size));
      sample = result();
    }
    return sample;
  }

  [[nodiscard]] bool struggles(const Sample& sample) const {
    constexpr double long_path = 40, slow_mixing = 0.05;  // Steps; effective draws for each draw.
    const auto size = static_cast<double>(chains_->size());
    return sample.divergences * 1000 > chains_->size() || hamiltonian_.steps() > long_path ||
           sample.diagnosis.worst.ess < slow_mixing * size;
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

  [[nodiscard]] Index affordable() const {
    constexpr double most_operations = 2e10, overhead = 3000;
    return static_cast<Index>(std::clamp(
        most_operations / ((cost_ + overhead) * hamiltonian_.steps()), 4000.0, 170000.0));
  }

  [[nodiscard]] Sample result() const {
    Points draws = stretch_.expand(chains_->draws());
    if (collapsed_) draws = collapsed_->complete(draws, method_.seed);
    const Diagnosis diagnosis = diagnose(model_, all_stretched_.compress(draws));
    return {std::move(draws), chains_->divergences(), diagnosis, collapsed_ != nullptr};
  }

  const Model& model_;
  const Mcmc& method_;
  const Collapsed* collapsed_;
  double cost_;
  Tuning tuning_;
  Stretch all_stretched_, stretch_;  ///< Of all coordinates, and of those that the chains move.
  Hamiltonian hamiltonian_;
  std::optional<Chains> chains_;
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
  constexpr Index chains = Hamiltonian::chains, warm_up = 20 * chains;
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
  return {std::move(draws), 0, diagnosis, true};
}

}  // namespace

bool passes_checks(const Mixing& worst, Index divergences, Index draws) {
  return worst.rhat < 1.02 && worst.ess >= enough_effective_draws && 500 * divergences < draws;
}

void Diagnosis::operator+=(const Diagnosis& other) {
  worst = {std::max(worst.rhat, other.worst.rhat), std::min(worst.ess, other.worst.ess)};
  error = std::max(error, other.error);
}

Sample sample_posterior(const Posterior& posterior, const Mcmc& method) {
  Sampler plain(posterior, method, nullptr);
  Sample sample = plain.begin();
  if (!posterior.collapsed()) return plain.finish(std::move(sample));
  if (!plain.struggles(sample)) {
    sample = plain.finish(std::move(sample));
    if ((method.draws || sample.passes()) && !is_contradicted(posterior, sample)) return sample;
  }
  if (const std::optional<CollapsedQuadrature>& quadrature = posterior.collapsed_quadrature()) {
    sample = sample_by_lattice(posterior, method, quadrature->lattice);
    if (method.draws || sample.passes()) return sample;
  }
  Sampler collapsed(posterior, method, &*posterior.collapsed());
  return collapsed.finish(collapsed.begin());
}

}  // namespace ritzkit::bayes
