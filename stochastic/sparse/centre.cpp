#include <ritzkit/stochastic/model/forward.hpp>
#include <ritzkit/stochastic/peaks/minima.hpp>
#include <ritzkit/stochastic/sparse/centre.hpp>
#include <ritzkit/stochastic/sparse/newton.hpp>

#include <random>

namespace ritzkit::bayes {
namespace {

constexpr Index pairs = 4;  ///< Of opposite draws, which cancel the odd terms of the energy.

/// Draws of ±1 have exactly the normal's variance. The global scales get none.
Points random_signs(const Model& model, const Sparsity& sparsity) {
  std::mt19937_64 random;
  Points z(2 * pairs, model.dimension);
  for (double& x : z.reshaped()) x = random() % 2 == 0 ? 1 : -1;
  z.bottomRows(pairs) = -z.topRows(pairs);
  for (const int j : sparsity.global) {
    if (model.coordinates[j].is_logarithm()) z.col(j) = 0;
  }
  return z;
}

/// The energy's mean over a cloud of fixed shape about a point.
class SmoothedEnergy {
 public:
  /// The cloud has the Gaussian's shape, unless that is so wide that the energy is nothing like
  /// a quadratic across it.
  SmoothedEnergy(const Model& model, const Energy& energy, const SparseNormal& normal,
                 const Points& z)
      : energy_(energy), offsets_(normal.deviations(z)) {
    constexpr double widest_logarithm = 1.5;
    for (Index j = 0; j < z.cols(); ++j) {
      if (model.coordinates[j].is_logarithm())
        offsets_.col(j) = offsets_.col(j).min(widest_logarithm).max(-widest_logarithm);
    }
    const double most = energy.at_point(normal.mean) + 2 * static_cast<double>(z.cols());
    constexpr int most_halvings = 60;
    for (int i = 0; i < most_halvings && !(value(normal.mean) < most); ++i) offsets_ /= 2;
  }

  [[nodiscard]] double value(const Vector& x) const { return energy_(around(x)).mean(); }
  [[nodiscard]] Jet gradients(const Vector& x) const { return energy_.gradient(around(x)); }

  /// Over the first so many pairs.
  [[nodiscard]] SparseMatrix hessian(const Vector& x, Index count) const {
    const Points u = around(x);
    Points chosen(2 * count, u.cols());
    chosen << u.topRows(count), u.middleRows(pairs, count);
    return energy_.mean_hessian(chosen);
  }

 private:
  [[nodiscard]] Points around(const Vector& x) const {
    return offsets_.rowwise() + x.transpose().array();
  }

  const Energy& energy_;
  Points offsets_;
};

std::vector<int> logarithms_of_scales(const Model& model) {
  const std::vector<bool> in_field = field_coordinates(model);
  std::vector<int> scales;
  for (int j = 0; j < model.dimension; ++j) {
    if (model.coordinates[j].is_logarithm() && !in_field[j]) scales.push_back(j);
  }
  return scales;
}

/// With no scale there is no funnel, and the mode will do.
Centre centre_at_mode(const Energy& energy, DampedNormal fit) {
  const SparseNormal& normal = fit.normal;
  const double log_mass =
      normal.log_determinant() + ln_2pi * normal.dimension() / 2 - energy.at_point(normal.mean);
  return {std::move(fit.normal), log_mass, !fit.damped};
}

}  // namespace

Vector given_scales(const Model& model, const Energy& energy, const Sparsity& sparsity,
                    Vector start) {
  if (!std::isfinite(energy.at_point(start))) return start;
  const SparsePointSystem system(model, energy, sparsity, logarithms_of_scales(model));
  return solve(system, std::move(start), {.iterations = 50, .tolerance = 1e-6}).coefficients;
}

Centre find_centre(const Model& model, const Energy& energy, const Sparsity& sparsity,
                   const Vector& start) {
  constexpr int most_iterations = 150, most_halvings = 40;
  constexpr double tolerance = 0.02;  // In the energy: a step of a fifth of an sd.
  const Points z = random_signs(model, sparsity);
  Vector x = start;
  DampedNormal fit = damped_normal(model, sparsity, x, energy.gauss_newton(x));
  if (energy.has_dear_hessian() && logarithms_of_scales(model).empty())
    return centre_at_mode(energy, std::move(fit));
  bool at_rest = false;
  for (int iteration = 0; iteration < most_iterations && !at_rest; ++iteration) {
    const SmoothedEnergy smoothed(model, energy, fit.normal, z);
    const Jet jet = smoothed.gradients(x);
    const Vector gradient = jet.gradient.colwise().mean().transpose();
    fit = damped_normal(model, sparsity, x, smoothed.hessian(x, 1));
    const Vector newton = -fit.normal.covariance_times(gradient);
    at_rest = iteration > 0 && -gradient.dot(newton) / 2 < tolerance;

    Vector step = within_reach(model, newton);
    int halvings = 0;
    for (; halvings < most_halvings && !(smoothed.value(x + step) <= jet.value.mean()); ++halvings)
      step /= 2;
    if (halvings == most_halvings || !is_plausible(model, x + step)) break;
    x += step;
    fit.normal.mean = x;
  }
  const SmoothedEnergy smoothed(model, energy, fit.normal, z);
  fit = damped_normal(model, sparsity, x, smoothed.hessian(x, pairs));
  const double entropy = fit.normal.log_determinant() + (1 + ln_2pi) * model.dimension / 2;
  return {std::move(fit.normal), entropy - smoothed.value(x), !fit.damped};
}

}  // namespace ritzkit::bayes
