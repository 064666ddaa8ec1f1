#include <ritzkit/common/machine.hpp>
#include <ritzkit/stochastic/density/line_cloud.hpp>
#include <ritzkit/stochastic/maps/draws.hpp>
#include <ritzkit/stochastic/maps/sparse_density.hpp>

#include <algorithm>
#include <bit>

namespace ritzkit::bayes {
namespace {

/// Draws times dimensions that may be held at once: 80 MB.
constexpr Index most_entries = 10'000'000;

/// Operations for one F, about a tenth of a second.
constexpr double affordable_operations = 3e8;

/// With 16 pairs a standard error is itself known to a fifth.
constexpr Index draws_in_batch = 32, most_batches = 512;

}  // namespace

SparseDensity::SparseDensity(std::shared_ptr<const Model> model, SparseMap map, Vector coefficients)
    : MappedDensity(std::move(model)),
      map_(std::move(map)),
      coefficients_(std::move(coefficients)) {
  if (map_.degree() == 1) sd_ = map_.normal(coefficients_).sd();
}

Array SparseDensity::log_density(const Points& u) const {
  return map_.log_density(coefficients_, u);
}

MappedDensity::Image SparseDensity::image(const Points& z) const {
  const SparseMap::Features features = map_.features(z);
  Image image{Points(z.rows(), z.cols()), standard_log_density(z)};
  for (int k = 0; k < map_.dimension(); ++k)
    image.log_density -= map_.advance(k, coefficients_, features, z.col(k), image.points);
  image.points.rowwise() += coefficients_.head(map_.dimension()).transpose().array();
  return image;
}

Cloud SparseDensity::scatter() const {
  constexpr Index fewest = 1024, most = 8192, entries = 1'000'000;
  const Index count =
      std::clamp<Index>(std::bit_floor<std::size_t>(entries / map_.dimension()), fewest, most);
  return {image(matched_draws(map_, coefficients_, map_.parents(), count)).points,
          Array::Constant(count, 1 / static_cast<double>(count))};
}

std::optional<Cloud> SparseDensity::margin(int coordinate) const {
  if (sd_.size() == 0) return std::nullopt;
  // The trapezoid rule is right to round-off at this spacing, and so is a cubic through ln q.
  constexpr int points = 33;
  constexpr double reach = 10;
  const Array z = Array::LinSpaced(points, -reach, reach), density = (-z.square() / 2).exp();
  return line_cloud(coefficients_(coordinate) + sd_(coordinate) * z, density / density.sum());
}

std::shared_ptr<const SparseDensity> sparse_density(std::shared_ptr<const Model> model,
                                                    const SparseNormal& normal) {
  const SparseMap map(std::make_shared<const Parents>(normal), 0, 1);
  return std::make_shared<const SparseDensity>(std::move(model), map, map.coefficients(normal));
}

Array conditional_sd(const SparseNormal& normal) {
  const Array precisions = normal.factor.cwiseAbs2() * Vector::Ones(normal.dimension());
  Array sd(normal.dimension());
  sd(normal.order) = precisions.rsqrt();
  return sd;
}

FreeEnergy free_energy(const SparseDensity& density, const Energy& energy,
                       const SparseNormal& frame) {
  const SparseMap& map = density.map();
  const int d = map.dimension();
  const Parents neighbours(frame);
  const Index enough_to_match = std::max(draws_in_batch, draws_per_regressor * neighbours.most());
  const bool can_match = map.degree() == 1 && enough_to_match * d <= most_entries;
  const bool beside_frame = can_match && map.parents().links() < neighbours.links();
  double divergence = 0;
  if (beside_frame || (can_match && energy.is_quadratic())) {
    const auto [points, log_q] =
        density.image(matched_draws(map, density.coefficients(), neighbours, enough_to_match));
    if (energy.is_quadratic()) return {.value = (energy(points) + log_q).mean(), .exact = true};
    divergence = (log_q - frame.log_density(points)).mean();
  }
  const double cost = energy.cost() + SparseMap::cost(neighbours);
  const Index batches = std::clamp<Index>(
      static_cast<Index>(affordable_operations / cost / draws_in_batch), 1, most_batches);
  constexpr Index pairs = draws_in_batch / 2;
  Array means(batches * pairs);
  for_chunks(batches, 1, [&](Index i, Index) {
    const auto [points, log_q] = density.image(opposite_draws(draws_in_batch, d, i + 1));
    const Array excess = energy(points) + (beside_frame ? frame.log_density(points) : log_q);
    means.segment(i * pairs, pairs) = (excess.head(pairs) + excess.tail(pairs)) / 2;
  });
  const auto n = static_cast<double>(means.size());
  return {divergence + means.mean(),
          std::sqrt((means - means.mean()).square().sum() / (n * (n - 1)))};
}

}  // namespace ritzkit::bayes
