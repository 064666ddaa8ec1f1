#include <ritzkit/stochastic/reference/hamiltonian.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// One row for each chain, which is one vector register for each column.
using Lanes = Eigen::Matrix<double, Hamiltonian::chains, Eigen::Dynamic>;

auto lanes(Points& points) { return Lanes::Map(points.data(), points.rows(), points.cols()); }

Matrix power_of(const Matrix& a, double exponent) {
  const Spectrum s = spectrum(a);
  return product(s.vectors * s.values.array().pow(exponent).matrix().asDiagonal(),
                 s.vectors.transpose());
}

/// Let the draws have the covariance S, and their gradients G, which is the mean curvature. The
/// step is limited by G and the length of a path by S, so the metric lies between G⁻¹ and S:
///
///     G^(−½) (G^½ S G^½)^w G^(−½).
///
/// For a Gaussian those two agree, and their noise cancels at w = ½.
Matrix between_draws_and_gradients(const Matrix& sampled, Points gradients) {
  constexpr double shrinkage = 0.03;  // Towards the metric so far: it keeps both positive definite.
  constexpr double weight = 0.75;     // Nearer to S, since the widest directions mix last.
  const Index n = gradients.rows(), d = gradients.cols();
  gradients.rowwise() -= gradients.colwise().mean().eval();
  const Matrix added = shrinkage * Matrix::Identity(d, d);
  const Matrix slopes = gram(gradients.matrix()) / static_cast<double>(n) + added;
  const Matrix root = power_of(slopes, 0.5), inverse_root = power_of(slopes, -0.5);
  const Matrix middle = power_of(product(root, product(sampled + added, root)), weight);
  return product(inverse_root, product(middle, inverse_root));
}

}  // namespace

Hamiltonian::Hamiltonian(Target target, const std::vector<Peak>& peaks, double most_steps,
                         std::uint64_t seed, Metric metric)
    : target_(std::move(target)),
      random_(seed),
      most_steps_(most_steps),
      step_(std::pow(peaks[0].normal.dimension(), -0.25)),
      metric_(metric) {
  // That metric is narrower than the posterior, so a path takes longer to cross it.
  if (metric == Metric::from_gradients) duration_ *= 2;
  const Index d = peaks[0].normal.dimension(), count = std::ssize(peaks);
  whitening_.resize(d, count * d);
  offsets_.resize(count * d);
  log_heights_ = jump_odds_ = Array(count);
  for (Index k = 0; const Peak& peak : peaks) {
    frames_.push_back(peak.normal);
    const Matrix inverse = solve_lower(peak.normal.root, Matrix::Identity(d, d));
    whitening_.middleCols(k * d, d) = inverse.transpose();
    offsets_.segment(k * d, d) = product(inverse, peak.normal.mean);
    log_heights_(k) = peak.log_mass - peak.normal.log_determinant();
    // The masses are rough, so a light peak is proposed more often than its own would warrant.
    jump_odds_(k++) = std::exp(0.7 * (peak.log_mass - peaks[0].log_mass));
  }
  jump_odds_ /= jump_odds_.sum();

  Points z = normals(chains);
  for (int tries = 0;; ++tries) {
    u_ = frames_[0].colour(z);
    jet_ = evaluate(u_);
    if (jet_.value.allFinite()) break;
    if (tries == 60) throw SolveError("the chains found no start with a density above zero.");
    const Points nearer = std::pow(0.7, tries) * normals(chains);
    z = jet_.value.isFinite().replicate(1, d).select(z, nearer);
  }
}

std::unique_ptr<MarkovSampler> Hamiltonian::twin() {
  auto other = std::make_unique<Hamiltonian>(*this);
  other->random_.seed(random_());
  return other;
}

double Hamiltonian::steps() const { return 1 + std::min(duration_ / step_, most_steps_); }

/// Beyond a wall there is no force. Any force that depends on the place alone keeps the chain
/// reversible.
Jet Hamiltonian::evaluate(const Points& u) const {
  Jet jet = target_(u);
  for (Index c = 0; c < chains; ++c) {
    if (jet.value(c) == infinity) jet.gradient.row(c) = 0;
  }
  return jet;
}

bool Hamiltonian::accept(Index chain, double log_ratio, const Points& u, const Jet& jet) {
  if (!(std::log(uniform()) < log_ratio)) return false;
  u_.row(chain) = u.row(chain);
  jet_.value(chain) = jet.value(chain);
  jet_.gradient.row(chain) = jet.gradient.row(chain);
  return true;
}

/// In a mixture of Student's t, so that a wide peak does not claim the tails of a narrow one.
Points Hamiltonian::log_responsibilities(const Points& u) const {
  constexpr double freedom = 4;
  const Index d = u.cols();
  const Points z = product(u.matrix(), whitening_).rowwise() - offsets_.transpose();
  Points logs(chains, log_heights_.size());
  for (Index k = 0; k < logs.cols(); ++k) {
    const Array squares = z.middleCols(k * d, d).square().rowwise().sum();
    logs.col(k) =
        log_heights_(k) - (freedom + static_cast<double>(d)) / 2 * (1 + squares / freedom).log();
  }
  for (Index c = 0; c < chains; ++c) logs.row(c) -= log_sum_exp(logs.row(c).transpose());
  return logs;
}

int Hamiltonian::choose(const Array& probabilities) {
  int k = 0;
  for (double left = uniform(); k + 1 < probabilities.size() && left > probabilities(k); ++k)
    left -= probabilities(k);
  return k;
}

Points Hamiltonian::whitened() const {
  if (!several()) return frames_[0].whiten(u_);
  Points z(chains, u_.cols());
  for (Index c = 0; c < chains; ++c) z.row(c) = frames_[labels_[c]].whiten(u_.row(c));
  return z;
}

Hamiltonian::Outcome Hamiltonian::transition() {
  // A random step and duration keep the paths from resonating with the density.
  const double step = step_ * (0.7 + 0.5 * uniform());
  const int steps = static_cast<int>(
      std::clamp(std::round(duration_ * (0.5 + uniform()) / step), 1.0, most_steps_));
  const Matrix root = step * frames_[0].root, transposed = root.transpose();

  Lanes momentum = normals(chains);
  Array before = jet_.value + momentum.rowwise().squaredNorm().array() / 2;
  if (several()) {
    const Points logs = log_responsibilities(u_);
    for (Index c = 0; c < chains; ++c) {
      labels_[c] = choose(logs.row(c).exp().transpose());
      before(c) -= logs(c, labels_[c]);
    }
  }
  Points u = u_;
  const auto kick = [&](Points& gradient, double fraction) {
    if (!several()) momentum -= fraction * lanes(gradient).lazyProduct(root);
    for (Index c = 0; several() && c < chains; ++c)
      momentum.row(c) -=
          fraction * step * lanes(gradient).row(c).lazyProduct(frames_[labels_[c]].root);
  };
  const auto drift = [&] {
    if (!several()) lanes(u) += momentum.lazyProduct(transposed);
    for (Index c = 0; several() && c < chains; ++c)
      lanes(u).row(c) += step * momentum.row(c).lazyProduct(frames_[labels_[c]].root.transpose());
  };
  Jet jet;
  kick(jet_.gradient, 0.5);
  for (int i = 1; i <= steps; ++i) {
    drift();
    jet = evaluate(u);
    kick(jet.gradient, i < steps ? 1 : 0.5);
  }
  const Array kinetic = momentum.rowwise().squaredNorm().array() / 2;
  const Points logs = several() ? log_responsibilities(u) : Points::Zero(chains, 1);

  double accepted = 0, walled = 0;
  for (Index c = 0; c < chains; ++c) {
    const double log_ratio = before(c) - (jet.value(c) + kinetic(c) - logs(c, labels_[c]));
    if (std::isfinite(log_ratio) && log_ratio > -divergent) {
      accept(c, log_ratio, u, jet);
      accepted += std::exp(std::min(log_ratio, 0.0));
    } else if (kinetic(c) < divergent && !std::isnan(log_ratio)) {
      ++walled;  // A path that breaks down gathers speed. This one only ended behind a wall.
    } else {
      ++divergences_;
    }
  }
  if (several()) jump();
  if (walled == chains) return {.walled = 1};
  return {accepted / (chains - walled), walled / chains};
}

void Hamiltonian::jump() {
  const Points z = whitened();
  std::array<int, chains> targets{};
  Points u(chains, u_.cols());
  for (Index c = 0; c < chains; ++c) {
    targets[c] = choose(jump_odds_);
    u.row(c) = frames_[targets[c]].colour(z.row(c));
  }
  const Jet jet = evaluate(u);
  const Points here = log_responsibilities(u_), there = log_responsibilities(u);
  const auto log_factor = [&](int k) {
    return frames_[k].log_determinant() - std::log(jump_odds_(k));
  };
  for (Index c = 0; c < chains; ++c) {
    const int from = labels_[c], to = targets[c];
    const double log_ratio = (there(c, to) - jet.value(c) + log_factor(to)) -
                             (here(c, from) - jet_.value(c) + log_factor(from));
    if (accept(c, log_ratio, u, jet)) labels_[c] = to;
  }
}

/// No step keeps a path from a wall, but a shorter duration does.
Hamiltonian::Window Hamiltonian::tune_step(int iterations, double acceptance) {
  constexpr double most_walled = 0.4;
  Points z(iterations * chains, u_.cols()), gradients(z.rows(), z.cols());
  for (int i = 0; i < iterations; ++i) {
    const Outcome outcome = transition();
    step_ *= std::exp((outcome.acceptance.value_or(acceptance) - acceptance) * 4 / (i + 4));
    meets_walls_ = meets_walls_ || outcome.walled > most_walled;
    if (meets_walls_) {
      duration_ = std::min(duration_ * std::exp((most_walled - outcome.walled) * 2 / (i + 4)),
                           std::numbers::pi);
      step_ = std::min(step_, duration_);
    }
    z.middleRows(i * chains, chains) = whitened();
    if (metric_ == Metric::from_gradients)
      gradients.middleRows(i * chains, chains) = product(jet_.gradient.matrix(), frames_[0].root);
  }
  return {z, gradients};
}

/// A Gaussian of least F is too narrow where the tails are heavy. The draws correct it, as far as
/// their number allows; and if they follow each other closely, the paths are too short.
void Hamiltonian::tune_mass(Window window) {
  Points& z = window.z;
  const Index n = z.rows(), d = z.cols();
  const Points centre = z.colwise().mean();
  z.rowwise() -= centre.row(0);
  const Matrix sampled = gram(z.matrix()) / static_cast<double>(n);
  const Array lagged = (z.topRows(n - chains) * z.bottomRows(n - chains)).colwise().mean();
  if ((lagged > 0.7 * sampled.diagonal().array()).any()) duration_ *= 1.6;
  if (several()) return;  // The draws of all peaks say nothing of the shape of one.

  Matrix covariance = sampled * static_cast<double>(n) / static_cast<double>(n + 30 * d);
  covariance.diagonal() = 0.9 * sampled.diagonal().array() + 0.1;
  if (metric_ == Metric::from_gradients) {
    covariance = between_draws_and_gradients(sampled, std::move(window.gradients));
    frames_[0].mean = frames_[0].colour(centre).transpose();
  }
  if (const std::optional<Matrix> root = cholesky(covariance))
    frames_[0].root = product(frames_[0].root, *root);
}

void Hamiltonian::warm_up(int iterations, double acceptance) {
  constexpr int window = 50;
  tune_step(window / 2, acceptance);
  for (int done = 2 * window; done <= iterations; done += window)
    tune_mass(tune_step(window, acceptance));
  tune_step(window, acceptance);
  divergences_ = 0;
}

Points Hamiltonian::next() {
  transition();
  return u_;
}

}  // namespace ritzkit::bayes
