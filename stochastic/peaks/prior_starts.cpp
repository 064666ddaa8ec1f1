#include <ritzkit/stochastic/model/forward.hpp>
#include <ritzkit/stochastic/peaks/minima.hpp>
#include <ritzkit/stochastic/peaks/prior_starts.hpp>

#include <array>

namespace ritzkit::bayes {

PriorStarts::PriorStarts(const Model& model, const Energy& energy)
    : model_(model), energy_(energy) {
  const Energy prior(model, {.likelihood = false});
  for (int j = 0; j < energy.dimension(); ++j) {
    const Coordinate& c = model.coordinates[j];
    // A table takes hundreds of values of the prior, so those of a long vector share one.
    const bool shares = model.dimension > most_dense && j > 0 &&
                        model.coordinates[j - 1].declared() == c.declared();
    if (shares) {
      tables_.push_back(tables_.back());
    } else {
      tables_.push_back(j < model.dimension && c.confined() ? PriorTable(prior, j) : PriorTable());
    }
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
