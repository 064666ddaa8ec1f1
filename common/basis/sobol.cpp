#include <ritzkit/common/basis/remembered.hpp>

#include <boost/math/special_functions/erf.hpp>
#include <boost/random/sobol.hpp>

#include <cstdint>
#include <numbers>

namespace ritzkit {
namespace {

/// Flips each bit by a hash of the bits above it, as Owen's scrambling does.
std::uint32_t scramble(std::uint32_t x, std::uint64_t key) {
  std::uint32_t flips = 0;
  for (int bit = 31; bit >= 16; --bit) {
    std::uint64_t h = ((std::uint64_t{x} | 1ULL << 32) >> (bit + 1)) + (key << 33);
    h = (h ^ (h >> 30)) * 0xBF58476D1CE4E5B9;
    h = (h ^ (h >> 27)) * 0x94D049BB133111EB;
    flips |= static_cast<std::uint32_t>(h >> 63) << bit;
  }
  return x ^ flips;
}

Rule make_sobol(int dimension, int n) {
  using namespace boost::math;
  Matrix half = sobol_points(dimension, n / 2);
  for (double& x : half.reshaped()) {
    x = -std::numbers::sqrt2 *
        erfc_inv(2 * x, policies::make_policy(policies::promote_double<false>()));
  }
  half = solve_lower(cholesky(gram(half) * (2.0 / n)).value(), half.transpose()).transpose();
  Rule rule{Points(n, dimension), Array::Constant(n, 1.0 / n)};
  rule.points << half.array(), -half.array();
  return rule;
}

}  // namespace

Points sobol_points(int dimension, Index n) {
  boost::random::sobol_engine<std::uint32_t, 32> engine(dimension);
  Points points(n, dimension);
  for (Index i = 0; i < n; ++i) {
    for (int j = 0; j < dimension; ++j) {
      const std::uint32_t x = i == 0 ? 0 : engine();  // Boost leaves out the first point.
      // The bit below those scrambled puts the first 2¹⁶ points at the centres of their cells, and
      // the half keeps the later ones off the faces of the cube.
      points(i, j) = ((scramble(x, j + 1) ^ 0x8000) + 0.5) * 0x1p-32;
    }
  }
  return points;
}

const Rule& sobol_rule(int dimension, int n) { return remembered<make_sobol>(dimension, n); }

}  // namespace ritzkit
