#include <ritzkit/common/machine.hpp>
#include <ritzkit/stochastic/model/structure.hpp>
#include <ritzkit/stochastic/peaks/profile.hpp>
#include <ritzkit/stochastic/reference/collapsed.hpp>
#include <ritzkit/stochastic/reference/evidence.hpp>

#include <boost/random/normal_distribution.hpp>

#include <random>

namespace ritzkit::bayes {
namespace {

constexpr Index points_at_once = 64;  ///< Each has a matrix of its own.

/// Of the points that lack a neighbour.
double share_at_edge(const Lattice& lattice) {
  Eigen::ArrayXi neighbours = (lattice.next >= 0).rowwise().count().cast<int>();
  for (const int next : lattice.next.reshaped()) {
    if (next >= 0) ++neighbours(next);
  }
  const int all = 2 * static_cast<int>(lattice.next.cols());
  return (neighbours < all).select(lattice.cloud(lattice.log_mass).weights, 0).sum();
}

}  // namespace

Collapsed::Collapsed(Energy energy, std::vector<int> gaussian)
    : energy_(std::move(energy)),
      gaussian_(std::move(gaussian)),
      kept_(all_but(gaussian_, energy_.dimension())) {}

std::optional<Collapsed> Collapsed::of(const Model& model, const Energy& energy) {
  std::vector<int> gaussian = gaussian_parameters(model);
  if (gaussian.empty() || std::ssize(gaussian) == model.dimension) return std::nullopt;
  return Collapsed(energy, std::move(gaussian));
}

double Collapsed::cost() const {
  const auto k = static_cast<double>(gaussian_.size());
  return energy_.cost() * (1 + 8 * k) + k * k * k + 2000;
}

bool Collapsed::is_quickly_integrated() const {
  constexpr double points_on_axis = 50, most_operations = 1e9;
  return kept_.size() <= 2 && cost() * std::pow(points_on_axis, kept_.size()) < most_operations;
}

Collapsed::Conditional Collapsed::conditional(const Points& v) const {
  constexpr double lost_digits = 1e-14;  // A pivot, relative to its diagonal entry.
  const Index n = v.rows(), k = std::ssize(gaussian_);
  Conditional given{Points::Zero(n, energy_.dimension())};
  given.mean(Eigen::all, kept_) = v;
  const Block block(energy_, given.mean, gaussian_);
  Array log_volume = Array::Constant(n, std::numeric_limits<double>::quiet_NaN());
  for (Index i = 0; i < n; ++i) {
    const Matrix hessian = block.hessian(i);
    const std::optional<Matrix> factor = cholesky(hessian);
    Matrix& axes = given.axes.emplace_back(Matrix::Zero(k, k));
    if (!factor ||
        !(factor->diagonal().array().square() > lost_digits * hessian.diagonal().array()).all())
      continue;
    axes = solve_lower(*factor, Matrix::Identity(k, k)).transpose();
    given.mean(i, gaussian_) =
        solve_cholesky(*factor, -block.gradient.row(i).matrix().transpose()).transpose().array();
    log_volume(i) = static_cast<double>(k) * ln_2pi / 2 - factor->diagonal().array().log().sum();
  }
  const Array least = energy_(given.mean);
  given.energy = (least == infinity).select(least, least - log_volume);
  return given;
}

Array Collapsed::energy(const Points& v) const {
  Array e(v.rows());
  for_chunks(v.rows(), points_at_once, [&](Index begin, Index end) {
    e.segment(begin, end - begin) = conditional(v.middleRows(begin, end - begin)).energy;
  });
  return e;
}

/// It is the mean of ∂E/∂v over w. That is a quadratic in w, so 2k points give it exactly.
Jet Collapsed::gradient(const Points& v) const {
  const Conditional given = conditional(v);
  const Index n = v.rows(), k = std::ssize(gaussian_);
  Points ends(2 * k * n, energy_.dimension());
  for (Index i = 0; i < n; ++i) {
    const Points offsets = std::sqrt(k) * given.axes[i].transpose();
    ends.middleRows(2 * k * i, 2 * k).rowwise() = given.mean.row(i);
    ends(Eigen::seqN(2 * k * i, k), gaussian_) += offsets;
    ends(Eigen::seqN(2 * k * i + k, k), gaussian_) -= offsets;
  }
  const Points slopes = energy_.gradient(ends).gradient(Eigen::all, kept_);
  Jet jet(n, v.cols(), 1);
  jet.value = given.energy;
  for (Index i = 0; i < n; ++i)
    jet.gradient.row(i) = slopes.middleRows(2 * k * i, 2 * k).colwise().mean();
  return jet;
}

Points Collapsed::complete(const Points& v, std::uint64_t seed) const {
  std::mt19937_64 random(~seed);
  boost::random::normal_distribution<double> normal;
  Points u(v.rows(), energy_.dimension());
  Vector z(gaussian_.size());
  for (Index first = 0; first < v.rows(); first += points_at_once) {
    const Index n = std::min(points_at_once, v.rows() - first);
    Conditional given = conditional(v.middleRows(first, n));
    for (Index i = 0; i < n; ++i) {
      for (double& x : z) x = normal(random);
      given.mean(i, gaussian_) += product(given.axes[i], z).transpose().array();
    }
    u.middleRows(first, n) = given.mean;
  }
  return u;
}

Array Collapsed::spreads(const Model& model, const Cloud& cloud) const {
  const Index count = cloud.points.rows();
  Points means(count, energy_.dimension());
  Array variance = Array::Zero(means.cols());
  for (Index first = 0; first < count; first += points_at_once) {
    const Index n = std::min(points_at_once, count - first);
    const Conditional given = conditional(cloud.points.middleRows(first, n));
    means.middleRows(first, n) = model.own(given.mean);
    for (Index i = 0; i < n; ++i)
      variance(gaussian_) +=
          cloud.weights(first + i) * given.axes[i].rowwise().squaredNorm().array();
  }
  for (Index j = 0; j < means.cols(); ++j) {
    const Array x = (cloud.weights > 0).select(means.col(j), 0);
    variance(j) += (cloud.weights * (x - (cloud.weights * x).sum()).square()).sum();
  }
  return variance.sqrt();
}

Normal Collapsed::project(const Normal& normal) const {
  return Normal::from_factor(normal.mean(kept_), normal.root(kept_, Eigen::all));
}

std::optional<CollapsedQuadrature> integrate(const Model& model, const Collapsed& collapsed,
                                             const std::vector<Peak>& peaks) {
  // It ends before the neck of a funnel has lost its digits, and gives about five.
  constexpr double depth = 14, lost_mass = 1e-5, roughness = 2e-3, most_operations = 1e10;
  const auto d = std::ssize(collapsed.kept());
  if (d > most_on_lattice) return std::nullopt;
  Survey projected;
  Points seeds(peaks.size(), d);
  for (Index k = 0; const Peak& peak : peaks) {
    projected.peaks.push_back({collapsed.project(peak.normal), peak.log_mass});
    seeds.row(k++) = projected.peaks.back().normal.mean.transpose();
  }
  const Array offsets = Array::LinSpaced(49, -12, 12);
  for (Index j = 0; j < d; ++j) {
    if (!model.coordinates[collapsed.kept()[j]].is_logarithm()) continue;
    seeds.conservativeResize(seeds.rows() + offsets.size(), d);
    seeds.bottomRows(offsets.size()).rowwise() = seeds.row(0).eval();
    seeds.col(j).tail(offsets.size()) += offsets;
  }
  bool lost_digits = false;
  const LogDensity log_density = [&](const Points& v) {
    const Array e = collapsed.energy(v);
    lost_digits = lost_digits || e.hasNaN();
    return Array(e.isNaN().select(-infinity, -e));
  };
  const Chart chart{projected.envelope()};
  const Reach reach{
      .depth = depth,
      .most_points = static_cast<Index>(std::min(2e5, most_operations / collapsed.cost()))};
  Array spacing = spacing_for(projected, chart, 0.4);
  for (int refinement = 0; refinement < 10; ++refinement) {
    const std::optional<Lattice> lattice = flood(log_density, chart, spacing, seeds, reach);
    if (!lattice || (lost_digits && share_at_edge(*lattice) > 10 * lost_mass) ||
        share_between_points(projected, *lattice) > roughness / 2)
      break;
    const Array rough = lattice->roughness();
    const bool thin = lattice->share_on_thin_ridges() > roughness;
    if (rough.maxCoeff() < roughness && !thin) {
      return CollapsedQuadrature{
          {log_sum_exp(lattice->log_mass), lost_mass + rough.maxCoeff() / 10}, *lattice};
    }
    spacing = (rough < std::min(roughness, rough.maxCoeff())).select(spacing, spacing / 2);
  }
  return std::nullopt;
}

}  // namespace ritzkit::bayes
