#include <ritzkit/stochastic/density/normal.hpp>
#include <ritzkit/stochastic/model/bounds.hpp>

#include <boost/math/special_functions/erf.hpp>
#include <boost/random/sobol.hpp>

#include <map>
#include <mutex>

namespace ritzkit::bayes {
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

Rule make_hermite(int dimension, int n) {
  const Rule full = tensor_product(std::vector(dimension, gauss_hermite(n)));
  std::vector<int> kept;
  for (int i = 0; i < full.size(); ++i) {
    if (full.weights(i) > 1e-24) kept.push_back(i);
  }
  return {full.points(kept, Eigen::all), full.weights(kept)};
}

Rule make_sobol(int dimension, int n) {
  using namespace boost::math;
  Points half = sobol_points(dimension, n / 2);
  for (double& x : half.reshaped()) {
    x = -std::numbers::sqrt2 *
        erfc_inv(2 * x, policies::make_policy(policies::promote_double<false>()));
  }
  const Normal actual{Vector::Zero(dimension), cholesky(gram(half.matrix()) * (2.0 / n)).value()};
  half = actual.whiten(half);
  Rule rule{Points(n, dimension), Array::Constant(n, 1.0 / n)};
  rule.points << half, -half;
  return rule;
}

template <Rule (*make)(int, int)>
const Rule& made_once(int dimension, int n) {
  static std::mutex mutex;
  static std::map<std::pair<int, int>, Rule> rules;
  const std::pair key(dimension, n);
  std::unique_lock lock(mutex);
  if (const auto found = rules.find(key); found != rules.end()) return found->second;
  lock.unlock();  // Making it may run tasks that ask for a rule themselves.
  Rule rule = make(dimension, n);
  lock.lock();
  return rules.try_emplace(key, std::move(rule)).first->second;
}

}  // namespace

Normal Normal::from_factor(Vector mean, Matrix factor) {
  const Index d = mean.size();
  Matrix root = Matrix::Zero(d, d);
  factor.transposeInPlace();
  for (Index i = 0; i < d; ++i) {  // Gram–Schmidt: B = L Q.
    root(i, i) = factor.col(i).norm();
    factor.col(i) /= root(i, i);
    for (Index j = i + 1; j < d; ++j) {
      root(j, i) = factor.col(i).dot(factor.col(j));
      factor.col(j) -= root(j, i) * factor.col(i);
    }
  }
  return {std::move(mean), std::move(root)};
}

Array Normal::conditional_sd() const {
  return solve_lower(root, Matrix::Identity(root.rows(), root.rows()))
      .colwise()
      .norm()
      .cwiseInverse()
      .transpose();
}

double Normal::log_determinant() const { return root.diagonal().array().log().sum(); }

Points Normal::colour(const Points& z) const {
  return product(z.matrix(), root.transpose()).rowwise() + mean.transpose();
}

Points Normal::whiten(const Points& u) const {
  return solve_lower(root, u.matrix().transpose().colwise() - mean).transpose();
}

Array Normal::log_density(const Points& u) const {
  return standard_log_density(whiten(u)) - log_determinant();
}

Normal envelope(const std::vector<Normal>& parts, const Array& weights) {
  const Index d = parts[0].dimension();
  Vector mean = Vector::Zero(d);
  for (Index k = 0; k < weights.size(); ++k) mean += weights(k) * parts[k].mean;
  Matrix factor(d, (d + 1) * weights.size());
  for (Index k = 0; k < weights.size(); ++k) {
    factor.middleCols(k * (d + 1), d) = std::sqrt(weights(k)) * parts[k].root;
    factor.col(k * (d + 1) + d) = std::sqrt(weights(k)) * (parts[k].mean - mean);
  }
  return Normal::from_factor(mean, factor);
}

Array standard_log_density(const Points& z) {
  Array squares = Array::Constant(z.rows(), static_cast<double>(z.cols()) * ln_2pi);
  for (Index j = 0; j < z.cols(); ++j) squares += z.col(j).square();
  return -0.5 * squares;
}

Array exp_or_zero(const Array& x) {
  // The floor keeps subnormal numbers, which are slow, out of the products that follow.
  constexpr double least = -300;
  const Array e = x.max(least).exp();
  return (x < least).select(0, e);
}

double log_sum_exp(const Array& x) {
  const double top = x.maxCoeff();
  return std::isfinite(top) ? top + std::log(exp_or_zero(x - top).sum()) : top;
}

Points sobol_points(int dimension, Index n) {
  boost::random::sobol_engine<std::uint32_t, 32> engine(dimension);
  Points points(n, dimension);
  for (Index i = 0; i < n; ++i) {
    for (int j = 0; j < dimension; ++j) {
      const std::uint32_t x = i == 0 ? 0 : engine();  // Boost leaves out the first point.
      points(i, j) = (scramble(x, j + 1) + 32768.0) * 0x1p-32;
    }
  }
  return points;
}

const Rule& hermite_rule(int dimension, int n) { return made_once<make_hermite>(dimension, n); }
const Rule& sobol_rule(int dimension, int n) { return made_once<make_sobol>(dimension, n); }

}  // namespace ritzkit::bayes
