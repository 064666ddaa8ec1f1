#include <ritzkit/stochastic/density/pareto.hpp>
#include <ritzkit/stochastic/density/statistics.hpp>
#include <ritzkit/stochastic/reference/importance.hpp>

#include <boost/random/normal_distribution.hpp>

#include <random>

namespace ritzkit::bayes {
namespace {

struct Weighted {
  Points u;
  Array log_weights;  ///< ln(p / r), where r is the density of the draws.
  Array control;      ///< q / r − 1, where q is r without the wider copies. Its mean is 0.

  [[nodiscard]] Array weights(double power = 1) const {
    return exp_or_zero(power * log_weights - log_sum_exp(power * log_weights));
  }
};

double effective_count(const Array& weights) { return 1 / weights.square().sum(); }

Weighted draw_around(const Energy& energy, const std::vector<Peak>& peaks, Index count,
                     std::mt19937_64& random) {
  const int d = energy.dimension();
  const double wider = 1 + 1.5 / std::sqrt(d);  // As far as the two still overlap.
  const Array widths{{1, wider, wider * wider, std::pow(wider, 4)}};
  const Array parts{{0.5, 0.25, 0.125, 0.125}};
  const Array shares = Survey{.peaks = peaks}.shares();

  Array fractions(count), other_fractions(count);
  for (double& x : fractions) x = static_cast<double>(random() >> 11) * 0x1p-53;
  for (double& x : other_fractions) x = static_cast<double>(random() >> 11) * 0x1p-53;
  const std::vector<int> peak = resample(shares, fractions),
                         width = resample(parts, other_fractions);
  boost::random::normal_distribution<double> normal;
  Points u(count, d);
  for (double& x : u.reshaped()) x = normal(random);
  u.colwise() *= widths(width).eval();
  for (int k = 0; k < shares.size(); ++k) {
    std::vector<int> rows;
    for (int i = 0; i < count; ++i) {
      if (peak[i] == k) rows.push_back(i);
    }
    if (!rows.empty()) u(rows, Eigen::all) = peaks[k].normal.colour(u(rows, Eigen::all));
  }

  // Relative to the top of the first peak, so that nothing overflows.
  const double top = -peaks[0].normal.log_determinant() - d * (ln_2pi + 1) / 2;
  Array q = Array::Zero(count), r = Array::Zero(count);
  for (int k = 0; k < shares.size(); ++k) {
    const Points z = peaks[k].normal.whiten(u);
    for (Index w = 0; w < widths.size(); ++w) {
      const Array density =
          shares(k) * (standard_log_density(z / widths(w)) - top -
                       peaks[k].normal.log_determinant() - d * std::log(widths(w)))
                          .exp();
      r += parts(w) * density;
      if (w == 0) q += density;
    }
  }
  return {u, -energy(u) - r.log() - top, q / r - 1};
}

}  // namespace

Normal match_moments(const Energy& energy, Normal start) {
  constexpr int most_rounds = 60;
  const Index d = start.dimension(), count = std::max<Index>(4096, 100 * d);
  const double enough = 10.0 * static_cast<double>(d);  // Effective draws for a covariance.
  constexpr double least_power = 1e-9;  // Ends the halving where no power spreads the weight.
  std::mt19937_64 random(1);
  for (int round = 0; round < most_rounds; ++round) {
    const Weighted sample = draw_around(energy, {{start}}, count, random);
    if (static_cast<double>(sample.log_weights.isFinite().count()) < 2 * enough) {
      start.root /= 3;
      continue;
    }
    double power = 1;  // Tempering spreads the weight.
    while (effective_count(sample.weights(power)) < enough && power > least_power) power /= 2;
    const Array weights = sample.weights(power);
    const Points z = start.whiten(sample.u);
    const Vector mean = inner(z.matrix(), weights.matrix());
    const std::optional<Matrix> root = cholesky(
        gram(weights.sqrt().matrix().asDiagonal() * (z.matrix().rowwise() - mean.transpose())));
    if (!root) break;
    const Normal next{start.mean + product(start.root, mean), product(start.root, *root)};
    if (!std::isfinite(energy.at_point(next.mean))) break;
    start = next;
    const bool steady =
        mean.cwiseAbs().maxCoeff() < 0.25 && root->diagonal().array().log().abs().maxCoeff() < 0.2;
    if (power == 1 && steady) break;
  }
  return start;
}

std::optional<Evidence> estimate_evidence(const Energy& energy, const std::vector<Peak>& peaks) {
  constexpr double least_effective = 100, most_operations = 1e8;
  const auto count =
      static_cast<Index>(std::clamp(most_operations / energy.cost(), 2048.0, 8192.0));
  std::mt19937_64 random(1);
  const Weighted sample = draw_around(energy, peaks, count, random);
  const Array weights = sample.weights();
  if (!weights.allFinite() || !(effective_count(weights) > least_effective)) return std::nullopt;

  // The control variate takes out the noise that comes from the wider copies alone.
  const Array centred = sample.control - sample.control.mean();
  const Array terms = weights - (weights * centred).sum() / centred.square().sum() * sample.control;
  const double error = std::sqrt((terms - terms.mean()).square().sum());
  constexpr double slight = 0.02;  // With so small an error, k̂ only sees the shape of the noise.
  if (error > slight && pareto_shape(weights) > pareto_limit(count)) return std::nullopt;
  return Evidence{log_sum_exp(sample.log_weights) + std::log(terms.mean()), 2 * error};
}

}  // namespace ritzkit::bayes
