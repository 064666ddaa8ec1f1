#include <ritzkit/stochastic/density/density.hpp>

#include <algorithm>
#include <numeric>

namespace ritzkit::bayes {
namespace {

constexpr int scattered = 1 << 16;

}  // namespace

Array own_density(const Model& model, const LogDensity& log_density, const Points& theta) {
  if (theta.cols() != model.dimension) {
    throw InputError({},
                     "a density needs one column for each parameter, and one point in each row.");
  }
  const Points u = model.free(theta);
  const Points safe = u.isFinite().select(u, 0);
  const Array q = exp_or_zero(log_density(safe) - model.log_jacobian(safe));
  return u.isFinite().rowwise().all().select(q, 0);
}

Array Density::operator()(const Points& theta) const {
  return own_density(*model_, [this](const Points& u) { return log_density(u); }, theta);
}

Cloud MappedDensity::cloud() const {
  if (model().dimension > 3) return scatter();
  Cloud cloud = standard_lattice(model().dimension);
  cloud.points = image(cloud.points).points;
  return cloud;
}

Cloud MappedDensity::scatter() const {
  const int d = model().dimension;
  const Index count = draws_that_fit(d <= 3 ? scattered : scattered / 8, d);
  return {image(standard_draws(d, count)).points,
          Array::Constant(count, 1 / static_cast<double>(count))};
}

MappedDensity::Image NormalDensity::image(const Points& z) const {
  return {normal_.colour(z), standard_log_density(z) - normal_.log_determinant()};
}

LatticeDensity::LatticeDensity(std::shared_ptr<const Model> model,
                               std::shared_ptr<const Lattice> lattice, Array log_mass,
                               LogDensity log_density, std::optional<Cloud> exact_rule)
    : Density(std::move(model)),
      lattice_(std::move(lattice)),
      log_mass_(std::move(log_mass)),
      log_density_(std::move(log_density)),
      rule_(std::move(exact_rule)) {}

/// Importance sampling: a cell by its mass, and a point anywhere in it.
Cloud LatticeDensity::scatter() const {
  const int d = model().dimension;
  const Points random = sobol_points(d + 1, scattered);
  const std::vector<int> cells = resample(cloud().weights, random.col(d));
  const Points t = lattice_->t(cells, Eigen::all) +
                   (random.leftCols(d) - 0.5).rowwise() * lattice_->spacing.transpose();
  const Points u = lattice_->chart.points(t);
  const Array ratio = log_density_(u) + lattice_->chart.log_volume(t) - log_mass_(cells);
  return {u, exp_or_zero(ratio - log_sum_exp(ratio))};
}

Array Draws::log_density(const Points& u) const {
  return Array::Constant(u.rows(), std::numeric_limits<double>::quiet_NaN());
}

Draws::Draws(std::shared_ptr<const Model> model, Points u) : Density(std::move(model)) {
  cloud_.weights = Array::Constant(u.rows(), 1 / static_cast<double>(u.rows()));
  cloud_.points = std::move(u);
}

Index draws_that_fit(Index count, int dimension) {
  constexpr Index most_numbers = 4'000'000, least = 1024;
  return std::min(count, std::max(most_numbers / dimension, least)) / 16 * 16;
}

std::vector<int> resample(const Array& weights, const Array& fractions) {
  std::vector<double> sums(weights.size());
  std::partial_sum(weights.begin(), weights.end(), sums.begin());
  std::vector<int> chosen;
  chosen.reserve(fractions.size());
  for (const double fraction : fractions) {
    chosen.push_back(
        static_cast<int>(std::ranges::lower_bound(sums, fraction * sums.back()) - sums.begin()));
  }
  return chosen;
}

}  // namespace ritzkit::bayes
