#include <ritzkit/common/machine.hpp>
#include <ritzkit/stochastic/sampler/schedule.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// With so many effective draws, 0.05 sd is three standard errors of a mean.
constexpr double enough_effective_draws = 3600;
constexpr double trusted_rhat = 1.02;

}  // namespace

void Diagnosis::operator+=(const Diagnosis& other) {
  worst = {std::max(worst.rhat, other.worst.rhat), std::min(worst.ess, other.worst.ess)};
  error = std::max(error, other.error);
}

Diagnosis diagnose(const Model& model, const std::vector<int>& coordinates, const Points& draws) {
  constexpr Index chains = MarkovSampler::chains;
  return sum_chunks<Diagnosis>(draws.cols(), 1, [&](Index j, Index /*end*/) {
    const Points u = Points::Map(draws.col(j).data(), chains, draws.rows() / chains).transpose();
    const Mixing centre = mixing(u), spread = mixing((u - u.mean()).abs());
    const Array own = model.coordinates[coordinates[j]].bounds.own(Array(draws.col(j)));
    const Array squares = (own - own.mean()).square();
    const double kurtosis = squares.square().mean() / (squares.mean() * squares.mean());
    return Diagnosis{
        {std::max({1.0, centre.rhat, spread.rhat}), centre.ess},
        std::max(1 / std::sqrt(centre.ess), std::sqrt((kurtosis - 1) / (4 * spread.ess)))};
  });
}

bool Sample::has_mixed() const {
  constexpr double most_rhat = 1.05;  // Beyond it the chains have plainly not.
  return diagnosis.worst.rhat < most_rhat && divergences * 100 < transitions && !contradicted;
}

bool Sample::passes() const {
  return diagnosis.worst.rhat < trusted_rhat && diagnosis.worst.ess >= enough_effective_draws &&
         500 * divergences < transitions && !contradicted;
}

Schedule::Schedule(MarkovSampler& sampler, const Model& model, std::vector<int> coordinates,
                   const Budget& budget, double acceptance, Progress progress)
    : sampler_(sampler),
      model_(model),
      coordinates_(std::move(coordinates)),
      budget_(budget),
      progress_(std::move(progress)) {
  const bool brief =
      budget_.draws ? *budget_.draws <= 4000 : std::min(affordable(), most_kept()) <= first_draws;
  warm_up(std::max(brief ? 100 : 300, budget_.least_warm_up), acceptance);
  start_chains();
}

void Schedule::warm_up(int iterations, double acceptance) {
  if (progress_) progress_("mcmc, warming up");
  sampler_.warm_up(iterations, acceptance);
}

void Schedule::start_chains() {
  const auto report = [this](Index done, Index all) {
    if (progress_) progress_(fmt::format("mcmc, {} of {} draws", done, all));
  };
  chains_.emplace(
      sampler_, budget_.draws.value_or(std::min({first_draws, most_kept(), affordable()})), report);
  diagnosis_ = diagnose(model_, coordinates_, chains_->draws());
}

bool Schedule::struggles() const {
  constexpr double long_path = 40, slow_mixing = 0.05;  // Steps; effective draws for each draw.
  return diverges() || sampler_.steps() > long_path ||
         diagnosis_.worst.ess < slow_mixing * static_cast<double>(chains_->size());
}

double Schedule::effort() const {
  return sampler_.steps() * static_cast<double>(chains_->size()) / diagnosis_.worst.ess;
}

Sample Schedule::finish() {
  if (!budget_.draws && diverges()) {  // Shorter steps may get into narrow places.
    warm_up(150, 0.98);
    start_chains();
  }
  while (!budget_.draws && chains_->divergences() * 100 < chains_->size() && lengthen())
    diagnosis_ = diagnose(model_, coordinates_, chains_->draws());
  Sample sample{.transitions = chains_->size(),
                .divergences = chains_->divergences(),
                .diagnosis = diagnosis_};
  sample.draws = std::move(*chains_).draws();
  return sample;
}

/// The factor on the chains' length that should make them trusted; 1 if they are, or if that is out
/// of reach.
double Schedule::growth_for_trust() const {
  constexpr double margin = 1.15;  // The least of many estimates of a size wanders by about this.
  constexpr double most_growth = 1.4;  // One long excursion makes the shortfall seem far larger.
  const auto size = static_cast<double>(chains_->size());
  const double shortfall = enough_effective_draws / diagnosis_.worst.ess;
  const bool trusted = shortfall <= 1 && diagnosis_.worst.rhat < trusted_rhat;
  const double growth = margin * std::max(shortfall, 1.0);
  const double work = growth * size * budget_.gradient * sampler_.steps();
  return trusted || !(work < budget_.operations_for_trust) ? 1 : std::min(growth, most_growth);
}

/// False if no more draws are wanted.
bool Schedule::lengthen() {
  constexpr double goal = 0.0125;
  const auto size = static_cast<double>(chains_->size()), most = static_cast<double>(affordable());
  const double needed = size * enough_effective_draws / diagnosis_.worst.ess;
  const double wish = std::clamp(1.1 * std::pow(diagnosis_.error / goal, 2), 1.3, 2.0);
  const auto fits = [&](double growth) {
    return growth * size <= static_cast<double>(most_kept() * chains_->stride());
  };
  const bool wanted = diagnosis_.error > goal && wish * size <= most && fits(wish);
  double growth = needed > size && needed < 4 * most ? 2 : 1;
  if (budget_.operations_for_trust > 0) growth = growth_for_trust();
  if (wanted) growth = wish;
  if (growth == 1) return false;
  if (!fits(growth)) chains_->thin();
  chains_->lengthen(static_cast<Index>((growth - 1) * size));
  return true;
}

Index Schedule::affordable() const {
  constexpr double overhead = 3000;
  return static_cast<Index>(std::clamp(
      budget_.operations / ((budget_.gradient + overhead) * sampler_.steps()), 4000.0, 170000.0));
}

/// So many draws take half a gigabyte.
Index Schedule::most_kept() const { return 64'000'000 / model_.dimension; }

}  // namespace ritzkit::bayes
