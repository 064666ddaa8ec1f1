#include <ritzkit/stochastic/density/normal.hpp>
#include <ritzkit/stochastic/model/bounds.hpp>

#include <boost/random/normal_distribution.hpp>

namespace ritzkit::bayes {

Normal Normal::from_precision_factor(Vector mean, const Matrix& factor) {
  const Matrix identity = Matrix::Identity(factor.rows(), factor.rows());
  return from_factor(std::move(mean), solve_lower(factor, identity).transpose());
}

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
  return (x.max(least).exp() - 2 * std::exp(least)).max(0);
}

Points standard_draws(int dimension, Index count) {
  if (dimension <= most_dense) return sobol_rule(dimension, static_cast<int>(count)).points;
  std::mt19937_64 random;
  Points half = standard_normals(count / 2, dimension, random), z(count / 2 * 2, dimension);
  half.rowwise() *= half.square().colwise().mean().rsqrt().eval();
  z << half, -half;
  return z;
}

Points standard_normals(Index rows, Index columns, std::mt19937_64& random) {
  boost::random::normal_distribution<double> normal;  // By the ziggurat method.
  Points z(rows, columns);
  for (double& x : z.reshaped()) x = normal(random);
  return z;
}

double log_sum_exp(const Array& x) {
  const double top = x.maxCoeff();
  return std::isfinite(top) ? top + std::log(exp_or_zero(x - top).sum()) : top;
}

}  // namespace ritzkit::bayes
