#include <ritzkit/stochastic/density/normal.hpp>
#include <ritzkit/stochastic/sampler/split.hpp>
#include <ritzkit/stochastic/sparse/newton.hpp>

#include <algorithm>
#include <utility>

namespace ritzkit::bayes {
namespace {

constexpr double right_angle = std::numbers::pi / 2;
constexpr double most_split_steps = 200;  ///< In one path.

/// Beyond a wall there is no force. Any force that depends on the place alone keeps the chain
/// reversible.
void drop_undefined(Points& gradient) {
  if (std::isfinite(gradient.sum())) return;
  for (Index c = 0; c < gradient.rows(); ++c) {
    if (!gradient.row(c).allFinite()) gradient.row(c) = 0;
  }
}

Array half_squares(const Points& x) { return x.square().rowwise().sum() / 2; }

}  // namespace

Array Remainder::operator()(const Points& z) const {
  const Points t = normal.colour(z);
  return energy(scales.expand(t)) + log_density(z, t);
}

Jet Remainder::gradient(const Points& z) const {
  const Points t = normal.colour(z);
  Jet jet = energy.gradient(scales.expand(t));
  jet.value += log_density(z, t);
  jet.gradient = pull_back(z, t, std::move(jet.gradient));
  return jet;
}

Points Remainder::gradient_alone(const Points& z) const {
  const Points t = normal.colour(z);
  return pull_back(z, t, energy.gradient_alone(scales.expand(t)));
}

Array Remainder::log_density(const Points& z, const Points& t) const {
  return standard_log_density(z) - normal.log_determinant() - scales.log_jacobian(t);
}

Points Remainder::pull_back(const Points& z, const Points& t, Points gradient) const {
  gradient = normal.pull_back(scales.pull_back(t, std::move(gradient)));
  gradient -= z;
  drop_undefined(gradient);
  return gradient;
}

SplitPaths::SplitPaths(const Remainder& remainder, Points z)
    : z_(std::move(z)), jet_(remainder.gradient(z_)) {}

double SplitPaths::steps(double step) {
  return std::min(0.5 + right_angle / step, most_split_steps);
}

SplitPaths::Outcome SplitPaths::move(const Remainder& remainder, double beta, double step,
                                     std::mt19937_64& random) {
  // A random angle keeps the paths from resonating with the density.
  std::uniform_real_distribution<double> uniform;
  const double whole = right_angle * (0.75 + 0.6 * uniform(random));
  const double count = std::min(std::ceil(whole / step), most_split_steps);
  const double angle = std::min(whole / count, step), cosine = std::cos(angle),
               sine = std::sin(angle);

  Points z = z_, momentum = standard_normals(z.rows(), z.cols(), random);
  const Array before = half_squares(z) + half_squares(momentum) + beta * jet_.value;
  Jet jet;
  for (int i = 0; i < count; ++i) {
    const double* gradient = i == 0 ? jet_.gradient.data() : jet.gradient.data();
    const double kick = beta * angle * (i == 0 ? 0.5 : 1);
    for (Index k = 0; k < z.size(); ++k) {
      const double place = z(k), kicked = momentum(k) - kick * gradient[k];
      z(k) = cosine * place + sine * kicked;
      momentum(k) = cosine * kicked - sine * place;
    }
    if (i + 1 < count) {
      jet.gradient = remainder.gradient_alone(z);
    } else {
      jet = remainder.gradient(z);
    }
  }
  momentum -= beta * angle / 2 * jet.gradient;
  const Array gaussian = half_squares(z) + half_squares(momentum);
  const Array log_ratio = before - (gaussian + beta * jet.value);

  Outcome outcome{Array::Zero(z.rows())};
  for (Index c = 0; c < z.rows(); ++c) {
    // A path that breaks down gathers speed. One that only ends behind a wall does not.
    const bool walled =
        jet.value(c) == infinity && gaussian(c) < before(c) - beta * jet_.value(c) + divergent;
    const bool sound = std::isfinite(log_ratio(c)) && log_ratio(c) > -divergent;
    if (!sound && !walled) ++outcome.divergences;
    if (sound) outcome.acceptance(c) = std::exp(std::min(log_ratio(c), 0.0));
    if (uniform(random) < outcome.acceptance(c)) continue;
    z.row(c) = z_.row(c);
    jet.value(c) = jet_.value(c);
    jet.gradient.row(c) = jet_.gradient.row(c);
  }
  z_ = std::move(z);
  jet_ = std::move(jet);
  return outcome;
}

SplitHamiltonian::SplitHamiltonian(const Model& model, const Sparsity& sparsity, Remainder start,
                                   Energy smooth, std::uint64_t seed)
    : model_(&model),
      sparsity_(&sparsity),
      remainder_(std::move(start)),
      smooth_(std::move(smooth)),
      random_(seed),
      paths_(remainder_, first_draws()) {
  for (const int j : sparsity.global) {
    if (model.coordinates[j].is_logarithm()) scales_.push_back(j);
  }
}

/// A draw whose energy is far above what the Gaussian expects is moved inwards.
Points SplitHamiltonian::first_draws() {
  constexpr int most_tries = 60;
  Points z = standard_normals(chains, dimension(), random_);
  const double highest = remainder_(Points::Zero(1, z.cols()))(0) + static_cast<double>(z.cols());
  for (int tries = 0; tries < most_tries; ++tries) {
    const Array values = remainder_(z);
    if ((values < highest).all()) return z;
    z.colwise() *= (values < highest).select(1, Array::Constant(chains, 0.7)).eval();
  }
  throw SolveError("the chains found no start with a density above zero.");
}

Points SplitHamiltonian::next() {
  divergences_ += paths_.move(remainder_, 1, step_, random_).divergences;
  return remainder_.colour(paths_.z());
}

std::unique_ptr<MarkovSampler> SplitHamiltonian::twin() {
  auto other = std::make_unique<SplitHamiltonian>(*this);
  other->random_.seed(random_());
  return other;
}

SplitHamiltonian::Window SplitHamiltonian::tune_step(int iterations, double acceptance) {
  Window window{Points(iterations * chains, dimension()), Array::Zero(dimension()),
                Array::Zero(chains)};
  for (int i = 0; i < iterations; ++i) {
    const Array accepted = paths_.move(remainder_, 1, step_, random_).acceptance;
    step_ = std::min(step_ * std::exp((accepted.mean() - acceptance) * 4 / (i + 4)), right_angle);
    window.z.middleRows(i * chains, chains) = paths_.z();
    window.slope += paths_.remainder().gradient.colwise().mean().transpose() / iterations;
    window.accepted += accepted;
  }
  return window;
}

/// The mean of z − ∇E is that of z, with far less noise. The mean of ∇²E bounds the covariance
/// from below (Cramér and Rao), so the draws can only show that a direction is wider.
void SplitHamiltonian::tune_gaussian(const Window& window) {
  SparseNormal& normal = remainder_.normal;
  Vector mean = normal.colour(-window.slope.transpose()).transpose();
  Points t = remainder_.colour(window.z);
  const SoftenedScales before = std::exchange(remainder_.scales, SoftenedScales(t, scales_));
  t = remainder_.scales.compress(std::move(t));
  for (const int j : scales_) {
    if (before.has(j) || remainder_.scales.has(j)) mean(j) = t.col(j).mean();
  }
  constexpr Index visits = 4;  // To each chain, for the Hessian.
  Points visited(visits * chains, t.cols());
  for (Index k = 0; k < visits; ++k) {
    const Index back = chains * (1 + k * (t.rows() / chains / visits));
    visited.middleRows(k * chains, chains) = t.middleRows(t.rows() - back, chains);
  }
  const SparseMatrix precision = remainder_.scales.mean_hessian(smooth_, visited);
  normal = damped_normal(*model_, *sparsity_, mean, precision).normal;

  const Array variances = normal.whiten(t).square().colwise().mean().transpose();
  const double noise = 7 / std::sqrt(t.rows());  // Of the largest among thousands of variances.
  Array factors = (variances > 1 + noise).select(variances, 1).sqrt();
  for (const int j : sparsity_->global) factors(j) = std::sqrt(std::max(variances(j), 1.0));
  normal.widen(factors);

  // A chain that is stuck where it began takes the place of the liveliest.
  Points last = t.bottomRows(chains);
  Index liveliest = 0;
  const double most = window.accepted.maxCoeff(&liveliest);
  for (Index c = 0; c < chains; ++c) {
    if (window.accepted(c) < most / 10) last.row(c) = last.row(liveliest);
  }
  paths_ = SplitPaths(remainder_, normal.whiten(last));
}

void SplitHamiltonian::warm_up(int iterations, double acceptance) {
  const int eighth = iterations / 8;
  constexpr double roughly = 0.7;  // An acceptance that will do until the Gaussian is tuned.
  tune_gaussian(tune_step(eighth, roughly));
  tune_gaussian(tune_step(2 * eighth, roughly));
  tune_gaussian(tune_step(3 * eighth, acceptance));
  tune_step(2 * eighth, acceptance);
  divergences_ = 0;
}

}  // namespace ritzkit::bayes
