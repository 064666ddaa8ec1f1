#include <ritzkit/common/machine.hpp>
#include <ritzkit/stochastic/sampler/schedule.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// With so many effective draws, 0.05 sd is three standard errors of a mean.
constexpr double enough_effective_draws = 3600;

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
  return diagnosis.worst.rhat < 1.02 && diagnosis.worst.ess >= enough_effective_draws &&
         500 * divergences < transitions && !contradicted;
}

Schedule::Schedule(MarkovSampler& sampler, const Model& model, std::vector<int> coordinates,
                   const Budget& budget, double acceptance)
    : sampler_(sampler), model_(model), coordinates_(std::move(coordinates)), budget_(budget) {
  const bool brief =
      budget_.draws ? *budget_.draws <= 4000 : std::min(affordable(), most_kept()) <= first_draws;
  sampler_.warm_up(brief ? 100 : 300, acceptance);
  start_chains();
}

void Schedule::start_chains() {
  chains_.emplace(sampler_,
                  budget_.draws.value_or(std::min({first_draws, most_kept(), affordable()})));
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
    sampler_.warm_up(150, 0.98);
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
  if (!wanted && !(needed > size && needed < 4 * most)) return false;
  const double growth = wanted ? wish : 2;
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
