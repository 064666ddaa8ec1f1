#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/stochastic/maps/draws.hpp>
#include <ritzkit/stochastic/maps/regressors.hpp>

#include <boost/random/normal_distribution.hpp>

#include <random>

namespace ritzkit::bayes {

Points opposite_draws(Index count, int dimension, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  boost::random::normal_distribution normal;
  Points z(count, dimension);
  for (int k = 0; k < dimension; ++k) {
    for (Index i = 0; i < count / 2; ++i) z(i, k) = normal(random);
  }
  z.bottomRows(count / 2) = -z.topRows(count / 2);
  return z;
}

Points matched_draws(const SparseMap& map, const Vector& coefficients, const Parents& neighbours,
                     Index count) {
  const int d = map.dimension();
  const Index pairs = count / 2;
  Points z = opposite_draws(count, d, 0);
  // The first places enter most terms, so they get evenly spread points.
  constexpr Index most_even = 16;
  const int even = static_cast<int>(std::min<Index>({d, most_even, count / draws_per_regressor}));
  if (even > 0) z.leftCols(even) = sobol_rule(even, static_cast<int>(count)).points;

  const SparseMap::Features features = map.features(z);
  Points deviations(count, d);
  const Index most =
      std::min(features.shifts.cols() + neighbours.most(), count / draws_per_regressor);
  Regressors regressors(features.shifts, deviations, most, true);
  for (int k = 0; k < d; ++k) {
    if (k >= even) {
      regressors.choose(map.block(k).shifts, neighbours, k);
      const Vector half = std::sqrt(pairs) * regressors.residual(z.col(k).head(pairs)).normalized();
      z.col(k) << half, -half;
    }
    map.advance(k, coefficients, features, z.col(k), deviations);
  }
  return z;
}

}  // namespace ritzkit::bayes
