#include <ritzkit/stochastic/families/diagnostics.hpp>
#include <ritzkit/stochastic/inverse/sample.hpp>
#include <ritzkit/stochastic/model/energy.hpp>
#include <ritzkit/stochastic/model/forward.hpp>

#include <algorithm>
#include <map>
#include <numbers>
#include <tuple>

namespace ritzkit::bayes {
namespace {

/// Multiples of the golden ratio fill [0, 1) evenly, and fall in step with no lattice or chain.
std::vector<int> evenly_chosen(const Array& weights, Index count) {
  const Array multiples =
      0.5 + std::numbers::phi * Array::LinSpaced(count, 0, static_cast<double>(count - 1));
  return resample(weights, multiples - multiples.floor());
}

Cloud part_of(const Cloud& cloud, const std::vector<int>& rows, const Array& weights) {
  return {cloud.points(rows, Eigen::all), weights / weights.sum()};
}

/// A cloud that is small enough keeps its weights, and with them the digits of a lattice.
Cloud thinned(const Cloud& cloud, Index most) {
  constexpr double negligible = 1e-12;  // Of the mass. So far out, a solve may well fail.
  std::vector<int> rows;
  for (int i = 0; i < cloud.weights.size(); ++i) {
    if (cloud.weights(i) > negligible) rows.push_back(i);
  }
  if (std::ssize(rows) <= most) return part_of(cloud, rows, cloud.weights(rows));
  return part_of(cloud, evenly_chosen(cloud.weights, most), Array::Ones(most));
}

constexpr double linear_range = 0.01;  ///< In sd: any forward map is all but linear so near.

Cloud drawn_in(Cloud cloud, double scale) {
  const Array mean = cloud.points.matrix().transpose() * cloud.weights.matrix();
  cloud.points = (scale * cloud.points).rowwise() + (1 - scale) * mean.transpose();
  return cloud;
}

Index points_for_a_pass(double cost) {
  constexpr double budget = 3e8;  // Operations for one pass: a few hundredths of a second.
  constexpr double least = 16;    // They give a standard deviation to a fifth,
  constexpr double most = 4096;   // and these to a hundredth.
  return static_cast<Index>(std::clamp(budget / cost, least, most));
}

struct WeightedMoments {
  double mean = 0, sd = 0;
  double lost = 0;  ///< The weight of the values that are not finite, which are left out.
};

WeightedMoments moments_of(const Array& values, const Array& weights) {
  const Array kept = values.isFinite().select(weights, 0), x = values.isFinite().select(values, 0);
  const double mean = (kept * x).sum() / kept.sum();
  return {mean, std::sqrt((kept * (x - mean).square()).sum() / kept.sum()), (weights - kept).sum()};
}

Model with_map(const Model& model, const SharedMap& map) {
  return with_forward_basis(
      model, {.discretise = [map](const std::vector<Observable>&, const Points&) { return map; }});
}

double worse(double a, double b) { return std::isnan(a) || a > b ? a : b; }

}  // namespace

ForwardError ForwardError::or_worse(const ForwardError& other) const {
  return {worse(shift, other.shift), worse(log_evidence, other.log_evidence)};
}

PosteriorSample::PosteriorSample(const Row& row, bool trusted, double cost, std::stop_token stop)
    : density_(std::static_pointer_cast<const Density>(row.trial)),
      scale_(trusted ? 1 : linear_range),
      cloud_(drawn_in(thinned(density_->cloud(), points_for_a_pass(cost)), scale_)),
      actions_(density_->model().free_actions(diagnostics(row).actions)),
      stop_(std::move(stop)) {}

Points PosteriorSample::theta(const Points& u) const {
  const Model& model = density_->model();
  return forward_parameters(model, model.own(u, actions_));
}

Points PosteriorSample::draws(Index count) const {
  const Cloud all = density_->cloud();
  return theta(all.points(evenly_chosen(all.weights, count), Eigen::all));
}

Vector PosteriorSample::centre() const {
  const Cloud all = scale_ == 1 ? density_->cloud() : cloud_;
  const Points points = theta(all.points);
  Vector mean = points.matrix().transpose() * all.weights.matrix();
  if (density_->model().forward->map->solve(mean.transpose())->values().allFinite()) return mean;
  const Points likely = theta(cloud_.points);
  Index nearest = 0;
  (likely.matrix().rowwise() - mean.transpose()).rowwise().squaredNorm().minCoeff(&nearest);
  return likely.row(nearest).transpose();
}

Points PosteriorSample::typical() const {
  constexpr Index few = 8;
  Points all = theta(cloud_.points(evenly_chosen(cloud_.weights, 1 + few), Eigen::all));
  all.topRows(1) = centre().transpose().array();  // The first is the median, and much like it.
  return all;
}

Array PosteriorSample::energy(const Model& model) const {
  return Energy(model, {}, stop_).at(actions_)(cloud_.points);
}

Points PosteriorSample::derived(const Model& model) const {
  std::vector<Formula> formulas;
  for (const Derived& each : model.derived) formulas.push_back(each.formula);
  if (formulas.empty()) return {};
  return Quantities(model, formulas)(model.own(cloud_.points, actions_));
}

ForwardError PosteriorSample::error(const SharedMap& map, const SharedMap& better) const {
  constexpr double far = 4;  // In sd: where the points lie at which only one map has a solution.
  const Model rough = with_map(density_->model(), map), fine = with_map(density_->model(), better);
  const Array with_rough = energy(rough), with_fine = energy(fine);
  const WeightedMoments change =
      moments_of(with_fine - with_rough,
                 (with_rough.isFinite() || with_fine.isFinite()).select(cloud_.weights, 0));

  // A quantity that is read off the solution also changes at each point.
  const Points before = derived(rough), after = derived(fine);
  double direct = 0;
  for (Index j = 0; j < before.cols(); ++j) {
    const double moved = std::abs(moments_of(after.col(j) - before.col(j), cloud_.weights).mean);
    if (moved > 0) direct = std::max(direct, moved / spread(before.col(j), cloud_.weights));
  }
  const double by_weights = change.sd / scale_;
  return {by_weights + direct + far * change.lost, std::abs(change.mean) + change.lost};
}

double PosteriorSample::spread(const Array& values, const Array& weights) const {
  constexpr double known = 1e-6;  // Of its size: one with less spread is not moved by round-off.
  const WeightedMoments moments = moments_of(values, weights);
  return std::max(moments.sd / scale_, known * std::abs(moments.mean));
}

double PosteriorSample::misreading(const std::vector<Observable>& observables,
                                   const ForwardMap& map, const ForwardMap& better) const {
  constexpr Index count = 64;  // They give an sd to a tenth, and the observables may be many.
  const Points at = theta(cloud_.points(evenly_chosen(cloud_.weights, count), Eigen::all));
  const Points before = observe(map, at), after = observe(better, at);
  const Array weights = Array::Constant(count, 1.0 / count);

  std::map<std::tuple<Observable::Kind, int, int>, std::vector<Index>> kinds;
  Array spreads(before.cols()), moved(before.cols());
  for (Index j = 0; const Observable& y : observables) {
    kinds[{y.kind, y.component, y.number}].push_back(j);
    spreads(j) = spread(before.col(j), weights);
    moved(j) = std::abs(moments_of(after.col(j) - before.col(j), weights).mean);
    ++j;
  }
  double most = 0;
  for (const auto& [kind, alike] : kinds) {
    const double least_spread = spreads(alike).mean();
    for (const Index j : alike) {
      if (moved(j) > 0) most = std::max(most, moved(j) / std::max(spreads(j), least_spread));
    }
  }
  return most;
}

/// KL = ⟨Δ⟩ + ln Z′ − ln Z, and Z′ / Z = ⟨exp(−Δ)⟩.
std::optional<double> PosteriorSample::divergence(const SharedMap& other, double log_ratio,
                                                  double log_ratio_error) const {
  const Model& own = density_->model();
  const Array change = energy(with_map(own, other)) - energy(own);
  const WeightedMoments delta = moments_of(change, cloud_.weights);
  if (delta.lost > 0) return std::nullopt;

  constexpr double overlapping = 1;  // An sd of Δ that leaves a third of the points effective.
  if (delta.sd < overlapping) {
    const Array excess = (delta.mean - change).expm1() - (delta.mean - change);
    return std::log1p((cloud_.weights * excess).sum());
  }
  const double gap = delta.mean + log_ratio;
  const double error = std::hypot(log_ratio_error, delta.sd * cloud_.weights.matrix().norm());
  constexpr double clear = 4;  // Two standard errors are then half of it.
  return gap > clear * error ? std::optional(gap) : std::nullopt;
}

}  // namespace ritzkit::bayes
