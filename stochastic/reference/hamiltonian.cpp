#include <ritzkit/stochastic/reference/hamiltonian.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

constexpr double most_steps = 200;
constexpr double divergent = 1000;  ///< An error in the Hamiltonian that means the path broke down.

/// One row for each chain, which is one vector register for each column.
using Lanes = Eigen::Matrix<double, Hamiltonian::chains, Eigen::Dynamic>;

auto lanes(Points& points) { return Lanes::Map(points.data(), points.rows(), points.cols()); }

}  // namespace

Hamiltonian::Hamiltonian(Energy energy, Normal frame, const Survey& survey, std::uint64_t seed)
    : energy_(std::move(energy)),
      frame_(std::move(frame)),
      random_(seed),
      step_(std::pow(frame_.dimension(), -0.25)) {
  for (const Peak& peak : survey.peaks) {
    if (peak.log_mass > survey.peaks[0].log_mass - 10) peaks_.push_back(peak.normal);
  }
  if (peaks_.size() == 1) peaks_.clear();
  Points z = normals(chains);
  for (int tries = 0; !energy_(frame_.colour(z)).allFinite(); ++tries, z /= 2) {
    if (tries == 40) throw SolveError("the chains found no start with a density above zero.");
  }
  u_ = frame_.colour(z);
  jet_ = energy_.gradient(u_);
}

Hamiltonian Hamiltonian::twin() {
  Hamiltonian other = *this;
  other.random_.seed(random_());
  return other;
}

Points Hamiltonian::normals(Index rows) {
  Points z(rows, frame_.dimension());
  for (double& x : z.reshaped()) x = normal_(random_);
  return z;
}

void Hamiltonian::accept(const Array& log_ratio, const Points& u, const Jet& jet) {
  for (Index c = 0; c < chains; ++c) {
    if (!(std::log(uniform()) < log_ratio(c))) continue;
    u_.row(c) = u.row(c);
    jet_.value(c) = jet.value(c);
    jet_.gradient.row(c) = jet.gradient.row(c);
  }
}

double Hamiltonian::transition() {
  // A random step and duration keep the paths from resonating with the density.
  const double step = step_ * (0.7 + 0.5 * uniform());
  const int steps = static_cast<int>(
      std::clamp(std::round(duration_ * (0.5 + uniform()) / step), 1.0, most_steps));
  const Matrix root = step * frame_.root, transposed = root.transpose();

  Lanes momentum = normals(chains);
  const Array before = jet_.value + momentum.rowwise().squaredNorm().array() / 2;
  Points u = u_;
  Jet jet;
  momentum -= 0.5 * lanes(jet_.gradient).lazyProduct(root);
  for (int i = 1; i <= steps; ++i) {
    lanes(u) += momentum.lazyProduct(transposed);
    jet = energy_.gradient(u);
    momentum -= (i < steps ? 1 : 0.5) * lanes(jet.gradient).lazyProduct(root);
  }
  const Array after = jet.value + momentum.rowwise().squaredNorm().array() / 2;
  const Array log_ratio = after.isFinite().select(before - after, -infinity);
  divergences_ += (log_ratio < -divergent).count();
  accept(log_ratio, u, jet);
  if (!peaks_.empty()) jump();
  return exp_or_zero(log_ratio.min(0)).mean();
}

/// Carries each chain from one peak to the matching point of another. The pair is chosen without
/// regard to the chain's place and its reverse is as likely, so Metropolis' rule applies.
void Hamiltonian::jump() {
  const auto any = [&]() -> const Normal& { return peaks_[random_() % peaks_.size()]; };
  Points u(chains, u_.cols());
  Array log_jacobian(chains);
  for (Index c = 0; c < chains; ++c) {
    const Normal& from = any();
    const Normal& to = any();
    u.row(c) = to.colour(from.whiten(u_.row(c)));
    log_jacobian(c) = to.log_determinant() - from.log_determinant();
  }
  const Jet jet = energy_.gradient(u);
  accept(jet_.value - jet.value + log_jacobian, u, jet);
}

Points Hamiltonian::tune_step(int iterations, double acceptance) {
  Points draws(iterations * chains, u_.cols());
  for (int i = 0; i < iterations; ++i) {
    step_ *= std::exp((transition() - acceptance) * 4 / (i + 4));
    draws.middleRows(i * chains, chains) = u_;
  }
  return draws;
}

/// A Gaussian of least F is too narrow where the tails are heavy. The draws correct it, as far as
/// their number allows; and if they follow each other closely, the paths are too short.
void Hamiltonian::tune_mass(const Points& draws) {
  if (!peaks_.empty()) return;  // The spread between peaks says nothing of the shape of one.
  const Index n = draws.rows(), d = draws.cols();
  Points z = frame_.whiten(draws);
  z.rowwise() -= z.colwise().mean().eval();
  const Matrix sampled = gram(z.matrix()) / static_cast<double>(n);
  const Array lagged = (z.topRows(n - chains) * z.bottomRows(n - chains)).colwise().mean();
  if ((lagged > 0.7 * sampled.diagonal().array()).any()) duration_ *= 1.6;

  Matrix covariance = sampled * static_cast<double>(n) / static_cast<double>(n + 30 * d);
  covariance.diagonal() = 0.9 * sampled.diagonal().array() + 0.1;
  if (const std::optional<Matrix> root = cholesky(covariance))
    frame_.root = product(frame_.root, *root);
}

void Hamiltonian::warm_up(int iterations, double acceptance) {
  constexpr int window = 50;
  tune_step(window / 2, acceptance);
  for (int done = 2 * window; done <= iterations; done += window)
    tune_mass(tune_step(window, acceptance));
  tune_step(window, acceptance);
  divergences_ = 0;
}

Points Hamiltonian::sample(Index iterations) {
  Points draws(iterations * chains, u_.cols());
  for (Index i = 0; i < iterations; ++i) {
    transition();
    draws.middleRows(i * chains, chains) = u_;
  }
  return draws;
}

}  // namespace ritzkit::bayes
