#include <ritzkit/stochastic/model/forward.hpp>
#include <ritzkit/stochastic/peaks/prior_starts.hpp>
#include <ritzkit/stochastic/sparse/large_survey.hpp>
#include <ritzkit/stochastic/sparse/newton.hpp>

#include <algorithm>
#include <random>

namespace ritzkit::bayes {
namespace {

/// Far apart, and with a ridge between them that a chain would not cross.
bool are_distinct(const Energy& energy, const SparseNormal& a, const SparseNormal& b) {
  constexpr double far = 4, high = 5;  // In sd; in the energy.
  if (a.whiten(b.mean.transpose()).abs().maxCoeff() < far) return false;
  const Vector fractions = Vector::LinSpaced(9, 0, 1);
  const Array along =
      energy((fractions * (b.mean - a.mean).transpose()).rowwise() + a.mean.transpose());
  return along.maxCoeff() > std::max(along(0), along(along.size() - 1)) + high;
}

/// The parameters that no prior holds, the widest first, as many as are worth a look.
std::vector<int> loosest(const Model& model, const Array& sd) {
  constexpr std::size_t most = 32;
  std::vector<int> flat;
  for (int j = 0; j < model.dimension; ++j) {
    if (!model.coordinates[j].confined()) flat.push_back(j);
  }
  std::ranges::stable_sort(
      flat, {}, [&](int j) { return std::pair(!model.coordinates[j].is_logarithm(), -sd(j)); });
  flat.resize(std::min(flat.size(), most));
  return flat;
}

/// Whether the energy fails to rise as a parameter goes far out. A location takes the others along
/// as the Gaussian would. A logarithm goes alone, to where its scale is nothing or everything.
bool stays_level(const Model& model, const Energy& energy, const SparseNormal& normal, int j) {
  constexpr double far = 30;  // In sd, or in the logarithm.
  Vector ray = Vector::Unit(normal.dimension(), j);
  if (!model.coordinates[j].is_logarithm()) {
    ray = normal.covariance_times(ray);
    ray /= std::sqrt(ray(j));
  }
  const Vector steps{{0, far, 2 * far, -far, -2 * far}};
  const Array e = energy((steps * ray.transpose()).rowwise() + normal.mean.transpose());
  const double least_rise = std::log(2);  // That of a density which falls like 1 / distance.
  const auto levels_off = [&](int k) {
    return e(k) < e(0) + low_plateau && e(k + 1) < e(k) + least_rise;
  };
  return levels_off(1) || levels_off(3);
}

/// A parameter eᵘ has a k-th moment only if ∂E/∂u ends above k. One gradient gives that slope for
/// all elements of a vector, which go far out together.
std::map<std::string, int> missing_moments(const Model& model, const Energy& energy,
                                           const Vector& centre) {
  constexpr double far = 20, margin = 0.02;  // A tail so near the limit cannot be summed either.
  std::map<std::string, std::vector<int>> vectors;
  for (int j = 0; j < model.dimension; ++j) {
    const Coordinate& c = model.coordinates[j];
    if (c.bounds.any() && c.bounds.upper == infinity) vectors[c.declared()].push_back(j);
  }
  std::map<std::string, int> moments;
  for (const auto& [name, elements] : vectors) {
    Points u = centre.transpose();
    u(0, elements) += far;
    const Points slopes = energy.gradient_alone(u);
    for (const int j : elements) {
      const double slope = slopes(0, j);
      if (slope > 0 && slope < 2 + margin)
        moments[model.coordinates[j].name] = slope < 1 + margin ? 0 : 1;
    }
  }
  return moments;
}

constexpr int other_starts = 6;

/// Of the order of 1, and every other one with the user's start.
std::vector<Vector> plain_starts(const Model& model) {
  std::vector<Vector> starts;
  std::mt19937_64 random;
  for (int i = 0; i <= other_starts; ++i) {
    Vector start = Vector::Zero(model.dimension);
    for (int j = 0; j < model.dimension && i > 0; ++j) {
      // A wide scale lets the effects find their places, and a narrow one would hold them fast.
      const double least = model.coordinates[j].is_logarithm() ? -0.5 : -2;
      start(j) = std::uniform_real_distribution<double>(least, -least)(random);
    }
    starts.push_back(i % 2 == 0 ? with_start(model, start) : start);
  }
  return starts;
}

/// Where the forward problem has a solution: as many as can be afforded, but two to compare.
std::vector<Vector> solvable_starts(const Model& model, const Energy& energy) {
  constexpr double operations = 1e11, hessians_in_a_descent = 100;  // With their lines and factors.
  const double each = hessians_in_a_descent * energy.cost() * model.dimension;
  const auto others = static_cast<int>(std::clamp<double>(operations / each, 1, other_starts));
  PriorStarts prior(model, energy);
  std::vector<Vector> starts{prior.best()};
  for (int i = 0; i < others; ++i) starts.push_back(prior.draw(ForwardMap::lanes));
  return starts;
}

}  // namespace

Centres find_centres(const Model& model, const Energy& energy, const Sparsity& sparsity) {
  const bool one_start = model.one_peak || model.dimension <= most_dense;
  std::vector<Centre> found;
  for (const Vector& start :
       may_lack_a_solution(model) ? solvable_starts(model, energy) : plain_starts(model)) {
    if (!std::isfinite(energy.at_point(start))) continue;
    found.push_back(
        find_centre(model, energy, sparsity, given_scales(model, energy, sparsity, start)));
    if (one_start) break;
  }
  if (found.empty()) refuse_zero_density(model);
  const Centre& best = *std::ranges::max_element(
      found, {}, [](const Centre& centre) { return std::pair(centre.regular, centre.log_mass); });
  const auto is_rival = [&](const Centre& other) {
    return other.log_mass > best.log_mass - low_plateau &&
           are_distinct(energy, best.normal, other.normal);
  };
  return {best, std::ranges::any_of(found, is_rival)};
}

Survey survey(const Model& model, const Energy& energy, const Sparsity& sparsity,
              const Centres& centres) {
  Survey found{.settled = !centres.has_rival};
  const SparseNormal& normal = centres.best.normal;
  for (const int j : sparsity.global) {
    const Coordinate& c = model.coordinates[j];
    if (c.bounds.any() && c.has_prior && stays_level(model, energy, normal, j)) found.long_neck = j;
  }
  found.moments = missing_moments(model, energy, normal.mean);
  if (model.surely_proper) return found;
  // The centre's own Gaussian feels a wall on one side, and would hide a plain on the other.
  const SparseNormal local =
      damped_normal(model, sparsity, normal.mean, energy.gauss_newton(normal.mean)).normal;
  for (const int j : loosest(model, local.sd())) {
    if (!stays_level(model, energy, local, j)) continue;
    found.improper = too_slow_along(model.coordinates[j].name);
    break;
  }
  return found;
}

}  // namespace ritzkit::bayes
