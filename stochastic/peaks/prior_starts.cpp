#include <ritzkit/stochastic/model/forward.hpp>
#include <ritzkit/stochastic/peaks/minima.hpp>
#include <ritzkit/stochastic/peaks/prior_starts.hpp>

#include <algorithm>
#include <array>

namespace ritzkit::bayes {
namespace {

/// The priors without those that are only given the coordinate. With its effects at 0, these would
/// put all the mass of a scale into the neck of its funnel.
Energy own_priors(const Model& model, int coordinate) {
  Model own{.dimension = model.dimension,
            .coordinates = model.coordinates,
            .variables = model.variables,
            .sums = model.sums,
            .prior = model.prior};
  std::erase_if(own.prior, [&](const Line& line) {
    const std::vector<int> outcomes = coordinates_behind(model, {line.outcome});
    const auto is_alike = [&](int j) {
      return model.coordinates[j].declared() == model.coordinates[coordinate].declared();
    };
    return uses_observables(model, line.term) ||
           (!outcomes.empty() && std::ranges::none_of(outcomes, is_alike));
  });
  return Energy(own);
}

PriorTable table_of(const Model& model, const Energy& prior, int coordinate) {
  constexpr double furthest_logarithm = 100;  // Beyond it the table has run into a funnel.
  const Coordinate& c = model.coordinates[coordinate];
  if (coordinate >= model.dimension || !c.confined()) return {};
  PriorTable table(prior, coordinate);
  const double reach = c.is_logarithm() ? furthest_logarithm : infinity;
  return !table.empty() && std::abs(table.quantile(0.5)) < reach ? table : PriorTable();
}

}  // namespace

PriorStarts::PriorStarts(const Model& model, const Energy& energy)
    : model_(model), energy_(energy) {
  std::optional<Energy> prior;
  for (int j = 0; j < energy.dimension(); ++j) {
    const bool begins_vector =
        j == 0 || model.coordinates[j - 1].declared() != model.coordinates[j].declared();
    if (begins_vector) prior = own_priors(model, j);
    // A table takes hundreds of values of the prior, so the elements of a long vector share one.
    const bool shares = !begins_vector && model.dimension > most_dense;
    tables_.push_back(shares ? tables_.back() : table_of(model, *prior, j));
  }
  const Points candidates = common_values();
  Index lowest = 0;
  best_energy_ = energy(candidates).minCoeff(&lowest);
  best_ = candidates.row(lowest).transpose();
}

double PriorStarts::quantile(Index coordinate, double level) const {
  const PriorTable& table = tables_[coordinate];
  return table.empty() ? std::lerp(-2.0, 2.0, level) : table.quantile(level);
}

/// The coordinates that θ does not depend on stay at their medians: a scale among them would take
/// the lowest point into the neck of its funnel.
Points PriorStarts::common_values() const {
  constexpr std::array levels{0.5, 0.16, 0.84, 0.02, 0.98, 0.001, 0.999};
  constexpr std::array sizes{0.0, 1.0, -1.0, 1e-6, 1e-3, 0.1, 10.0, 1e2, 1e3, 1e6, 1e9, -1e2};
  const Index d = energy_.dimension();
  Points u(levels.size() + sizes.size(), d);
  for (Index j = 0; j < d; ++j) u.col(j) = quantile(j, 0.5);
  for (const int j : coordinates_behind(model_, model_.forward->theta)) {
    if (j >= d) break;
    const Bounds& bounds = model_.coordinates[j].bounds;
    Index row = 0;
    for (const double level : levels) u(row++, j) = quantile(j, level);
    for (const double size : sizes)
      u(row++, j) = bounds.contains(size) ? bounds.free(size) : quantile(j, 0.5);
  }
  for (auto row : u.rowwise()) row = with_start(model_, row.transpose()).transpose();
  return u;
}

Vector PriorStarts::draw(Index among) {
  constexpr double absurd = 1e9;  // Newton's method would take dozens of steps to come down.
  constexpr int most_halvings = 30;
  Points u(among, energy_.dimension());
  for (Index j = 0; j < u.cols(); ++j) {
    for (double& x : u.col(j)) x = quantile(j, std::uniform_real_distribution<double>()(random_));
  }
  for (int halvings = 0; halvings < most_halvings; ++halvings) {
    Index lowest = 0;
    if (energy_(u).minCoeff(&lowest) < best_energy_ + absurd) return u.row(lowest).transpose();
    u = (u.rowwise() + best_.transpose().array()) / 2;
  }
  return best_;
}

}  // namespace ritzkit::bayes
