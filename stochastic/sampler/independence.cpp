#include <ritzkit/stochastic/density/pareto.hpp>
#include <ritzkit/stochastic/density/statistics.hpp>
#include <ritzkit/stochastic/peaks/survey.hpp>
#include <ritzkit/stochastic/sampler/independence.hpp>

namespace ritzkit::bayes {
namespace {

constexpr double student_freedom = 4;

Array uniforms(Index count, std::mt19937_64& random) {
  Array x(count);
  for (double& value : x) value = std::uniform_real_distribution<double>()(random);
  return x;
}

std::vector<int> any_rows(Index count, Index rows, std::mt19937_64& random) {
  std::vector<int> chosen(count);
  for (int& row : chosen) row = static_cast<int>(random() % rows);
  return chosen;
}

/// ln of the sd of each column.
Array log_spreads(const Points& u) {
  return (u.rowwise() - u.colwise().mean().eval()).square().colwise().mean().log().transpose() / 2;
}

Array log_row_sums(const Points& logs) {
  const Array top = logs.rowwise().maxCoeff();
  return top + (logs.colwise() - top).exp().rowwise().sum().log();
}

/// One step of the EM algorithm. Each component keeps a little of its old shape, so that none
/// collapses onto a few points. Those with next to no points are dropped.
StudentMixture refitted(const StudentMixture& mixture, const Points& u) {
  constexpr double memory = 4, least_points = 2;  // Both in points.
  const Points logs = mixture.log_parts(u);
  const Points responsibilities = (logs.colwise() - log_row_sums(logs)).exp();
  std::vector<Normal> shapes;
  std::vector<double> counts;
  for (Index k = 0; k < logs.cols(); ++k) {
    const Normal& old = mixture.shapes[k];
    const Array weights = responsibilities.col(k);
    const double count = weights.sum();
    if (!(count > least_points)) continue;
    Matrix z = old.whiten(u);
    const Vector mean = z.transpose() * weights.matrix() / count;
    z = weights.sqrt().matrix().asDiagonal() * (z.rowwise() - mean.transpose());
    const Matrix prior = memory * Matrix::Identity(u.cols(), u.cols());
    const std::optional<Matrix> root = cholesky((gram(z) + prior) / (count + memory));
    if (!root) continue;
    shapes.push_back({old.mean + old.root * mean, old.root * *root});
    counts.push_back(count);
  }
  if (shapes.empty()) return mixture;
  const Array shares = Array::Map(counts.data(), std::ssize(counts));
  return {shapes, shares / shares.sum()};
}

/// Halves the heaviest component in a random direction.
void split_heaviest(StudentMixture& mixture, std::mt19937_64& random) {
  Index k = 0;
  mixture.shares.maxCoeff(&k);
  Normal half = mixture.shapes[k];
  const Vector offset =
      half.root * standard_normals(half.dimension(), 1, random).matrix().normalized();
  half.mean += offset;
  mixture.shapes[k].mean -= offset;
  mixture.shapes.push_back(half);
  mixture.shares(k) /= 2;
  mixture.shares.conservativeResize(mixture.shares.size() + 1);
  mixture.shares.tail(1) = mixture.shares(k);
}

}  // namespace

Points StudentMixture::draw(Index count, std::mt19937_64& random) const {
  const std::vector<int> components = resample(shares, uniforms(count, random));
  Points u = standard_normals(count, shapes[0].dimension(), random);
  std::chi_squared_distribution<double> chi_squared(student_freedom);
  for (Index i = 0; i < count; ++i) {
    const Normal& shape = shapes[components[i]];
    const Vector z = u.row(i).transpose() * std::sqrt(student_freedom / chi_squared(random));
    u.row(i) = (shape.mean + shape.root * z).transpose();
  }
  return u;
}

Points StudentMixture::log_parts(const Points& u) const {
  const auto d = static_cast<double>(u.cols());
  const double power = (student_freedom + d) / 2;
  const double constant = std::log(std::tgamma(power) / std::tgamma(student_freedom / 2)) -
                          d / 2 * std::log(student_freedom * std::numbers::pi);
  Points logs(u.rows(), shares.size());
  for (Index k = 0; k < logs.cols(); ++k) {
    const Array squares = shapes[k].whiten(u).square().rowwise().sum();
    logs.col(k) = constant + std::log(shares(k)) - shapes[k].log_determinant() -
                  power * (1 + squares / student_freedom).log();
  }
  return logs;
}

Array StudentMixture::log_density(const Points& u) const { return log_row_sums(log_parts(u)); }

IndependenceSampler::IndependenceSampler(LogDensity log_density, std::vector<Peak> peaks,
                                         bool tempered, std::uint64_t seed)
    : log_density_(std::move(log_density)), tempered_(tempered), random_(seed) {
  constexpr std::size_t most_peaks = 16;
  peaks.resize(std::min(peaks.size(), most_peaks));
  for (Peak& peak : peaks) {
    peaks_.shapes.push_back(peak.normal);
    peak.log_mass /= 2;  // The masses are rough, so the light ones get more than their due.
  }
  peaks_.shares = Survey{.peaks = peaks}.shares();
}

IndependenceSampler::States IndependenceSampler::at(Points u) const {
  const Array log_p = log_density_(u);
  return {std::move(u), log_p.isNaN().select(-infinity, log_p)};
}

void IndependenceSampler::accept(States& states, const States& proposed, const Array& log_ratios) {
  const Array thresholds = uniforms(log_ratios.size(), random_).log();
  for (Index i = 0; i < log_ratios.size(); ++i) {
    if (!(thresholds(i) < log_ratios(i))) continue;
    states.u.row(i) = proposed.u.row(i);
    states.log_p(i) = proposed.log_p(i);
  }
}

void IndependenceSampler::fit_proposal(const Points& population) {
  constexpr Index components = 32, splits_at_once = 4;
  for (Index k = 0; k < splits_at_once && proposal_.shares.size() < components; ++k)
    split_heaviest(proposal_, random_);
  proposal_ = refitted(refitted(proposal_, population), population);
}

/// The peaks keep a share, in case the population has left one of them. The light components get
/// more than theirs, since they hold the tails.
StudentMixture IndependenceSampler::guarded_proposal() const {
  constexpr double reserve = 0.15;
  StudentMixture guarded{proposal_.shapes, Array(proposal_.shares.size() + peaks_.shares.size())};
  guarded.shapes.insert(guarded.shapes.end(), peaks_.shapes.begin(), peaks_.shapes.end());
  guarded.shares << (1 - reserve) * proposal_.shares.sqrt() / proposal_.shares.sqrt().sum(),
      reserve * peaks_.shares;
  return guarded;
}

/// A chain stays long where the proposal falls short of the density, so the next fit puts more
/// there. Steps by the difference of two members (differential evolution) run along ridges.
void IndependenceSampler::move_and_refit(States& population, double power) {
  const Index size = population.u.rows();
  const Array lengths = (-3 * uniforms(size, random_)).exp();
  const std::vector<int> from = any_rows(size, size, random_), to = any_rows(size, size, random_);
  const Points steps = population.u(to, Eigen::all) - population.u(from, Eigen::all);
  const States stepped = at(population.u + steps.colwise() * lengths);
  accept(population, stepped, power * (stepped.log_p - population.log_p));

  const StudentMixture proposal = guarded_proposal();
  const States drawn = at(proposal.draw(size, random_));
  accept(population, drawn,
         power * (drawn.log_p - population.log_p) - proposal.log_density(drawn.u) +
             proposal.log_density(population.u));
  fit_proposal(population.u);
}

/// The population stays at the flattest power for as long as it spreads.
void IndependenceSampler::warm_up(int /*iterations*/, double /*acceptance*/) {
  constexpr Index size = 1536;
  constexpr int most_spreading = 12, rounds_in_each = 4, cooling_rounds = 10, last_rounds = 12;
  constexpr double spreading = 0.05;  // In ln of an sd: twice its noise.
  const double first_power = tempered_ ? 0.6 : 1;
  proposal_ = peaks_;
  States population = at(proposal_.draw(size, random_));
  for (int stage = 0; stage < most_spreading; ++stage) {
    const Array before = log_spreads(population.u);
    for (int round = 0; round < rounds_in_each; ++round) move_and_refit(population, first_power);
    if ((log_spreads(population.u) < before + spreading).all()) break;
  }
  for (int round = 1; round <= cooling_rounds + last_rounds; ++round) {
    const double done = std::min(1.0, static_cast<double>(round) / cooling_rounds);
    move_and_refit(population, std::lerp(first_power, 1.0, done));
  }
  proposal_ = guarded_proposal();

  const std::vector<int> alive =
      resample(population.log_p.isFinite().cast<double>(), uniforms(chains, random_));
  chains_ = {population.u(alive, Eigen::all), population.log_p(alive)};
  if (!chains_.log_p.allFinite())
    throw SolveError("the chains found no start with a density above zero.");
  chains_.log_p -= proposal_.log_density(chains_.u);
}

Points IndependenceSampler::next() {
  constexpr Index batch = 64 * chains;
  if (used_ == waiting_.u.rows()) {
    waiting_ = at(proposal_.draw(batch, random_));
    waiting_.log_p -= proposal_.log_density(waiting_.u);
    used_ = 0;
  }
  const States proposed{waiting_.u.middleRows(used_, chains),
                        waiting_.log_p.segment(used_, chains)};
  used_ += chains;
  accept(chains_, proposed, proposed.log_p - chains_.log_p);
  return chains_.u;
}

std::unique_ptr<MarkovSampler> IndependenceSampler::twin() {
  auto other = std::make_unique<IndependenceSampler>(*this);
  other->random_.seed(random_());
  other->used_ = waiting_.u.rows();
  return other;
}

std::optional<Evidence> IndependenceSampler::evidence() {
  constexpr Index count = 8192;
  const States drawn = at(proposal_.draw(count, random_));
  const Array log_weights = drawn.log_p - proposal_.log_density(drawn.u);
  const Array weights = exp_or_zero(log_weights - log_sum_exp(log_weights));
  const double error = std::sqrt((weights - weights.mean()).square().sum());
  constexpr double slight = 0.02;  // With so small an error, k̂ only sees the shape of the noise.
  if (!weights.allFinite() || (error > slight && pareto_shape(weights) > pareto_limit(count)))
    return std::nullopt;
  return Evidence{log_sum_exp(log_weights) - std::log(count), 2 * error};
}

}  // namespace ritzkit::bayes
