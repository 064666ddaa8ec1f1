#include <ritzkit/stochastic/inverse/coverage.hpp>
#include <ritzkit/stochastic/model/energy.hpp>
#include <ritzkit/stochastic/peaks/prior_starts.hpp>

#include <random>

namespace ritzkit::bayes {

bool covers_prior(const Model& rough, const Model& fine, const std::stop_token& stop) {
  constexpr Index count = 512;
  constexpr Index most_misjudged = count / 100;  // Beside a resonance, any two bases differ.
  constexpr double slack = 0.25;  // Of a point's height above the lowest: a hill stays a hill.
  constexpr double unseen = 1;    // In the energy. No peak hides behind a factor of e.

  const Energy rough_energy(rough, {}, stop), fine_energy(fine, {}, stop);
  const PriorStarts prior(fine, fine_energy);
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> level;
  Points u(count, fine_energy.dimension());
  for (Index j = 0; j < u.cols(); ++j) {
    for (double& value : u.col(j)) value = prior.quantile(j, level(random));
  }

  const Array a = rough_energy(u), b = fine_energy(u);
  const Array height = a.min(b) - b.minCoeff();
  const auto misjudged = height.isFinite() && (a - b).abs() > unseen + slack * height;
  return misjudged.count() <= most_misjudged;
}

}  // namespace ritzkit::bayes
