#include <ritzkit/stochastic/model/energy.hpp>
#include <ritzkit/stochastic/random/draw.hpp>

#include <fmt/format.h>

#include <random>

namespace ritzkit::bayes {
namespace {

constexpr Index usual_count = 4000;  ///< A mean is then within 0.016 sd.

Array uniforms(Index count, std::mt19937_64& random) {
  Array all(count);
  for (double& x : all) x = std::uniform_real_distribution<double>()(random);
  return all;
}

FreeDraws at_even_steps(const Points& all, Index count) {
  const Index length = all.rows() / Draws::chains;
  const Index each = (count + Draws::chains - 1) / Draws::chains;
  std::vector<Index> rows;
  for (Index chain = 0; chain < Draws::chains; ++chain) {
    for (Index i = 0; i < each; ++i) rows.push_back(i * length / each * Draws::chains + chain);
  }
  return {all(rows, Eigen::all), Draws::chains};
}

/// A cell by its mass and a point anywhere in it would be a draw of a staircase, which is too wide.
/// So that is the proposal of Metropolis and Hastings, in a short chain for each draw.
Points from_lattice(const LatticeDensity& density, Index count, std::mt19937_64& random) {
  constexpr int steps = 8;  // Each leaves about a third of the staircase's error, or less.
  const Lattice& lattice = density.lattice();
  const Array masses = density.cloud().weights;
  Points u(count, lattice.t.cols());
  Array log_weight = Array::Constant(count, -infinity);  // ln(density / proposal)
  // A chain that has only met cells' parts beyond a wall has no point yet.
  for (int step = 0; step < steps || !log_weight.allFinite(); ++step) {
    const std::vector<int> cells = resample(masses, uniforms(count, random));
    Points t = lattice.t(cells, Eigen::all);
    for (Index j = 0; j < t.cols(); ++j)
      t.col(j) += lattice.spacing(j) * (uniforms(count, random) - 0.5);
    const Points proposed = lattice.chart.points(t);
    const Array proposed_weight =
        density.log_density(proposed) + lattice.chart.log_volume(t) - masses(cells).log();
    const Array hurdle = log_weight + uniforms(count, random).log();
    for (Index i = 0; i < count; ++i) {
      if (!std::isfinite(proposed_weight(i)) || proposed_weight(i) < hurdle(i)) continue;
      u.row(i) = proposed.row(i);
      log_weight(i) = proposed_weight(i);
    }
    constexpr int most_steps = 200;
    if (step == most_steps) throw SolveError("the density is zero between its lattice's points.");
  }
  return u;
}

}  // namespace

FreeDraws draw(const Density& density, std::optional<Index> count, std::uint64_t seed) {
  const Model& model = density.model();
  const Index most = most_numbers_drawn / (model.dimension + std::ssize(model.derived));
  if (count && (*count < 1 || *count > most)) {
    throw InputError({}, fmt::format("the number of draws must be from 1 to {} for this model, but "
                                     "it is {}.",
                                     most, *count));
  }
  if (const auto* chains = dynamic_cast<const Draws*>(&density))
    return at_even_steps(chains->draws().points, count.value_or(chains->draws().points.rows()));

  std::mt19937_64 random(seed);
  const Index n = count.value_or(usual_count);
  if (const auto* mapped = dynamic_cast<const MappedDensity*>(&density))
    return {mapped->image(standard_normals(n, model.dimension, random)).points};
  return {from_lattice(dynamic_cast<const LatticeDensity&>(density), n, random)};
}

Points reported_values(const Model& model, const Points& u, const Vector& actions) {
  const Points own = model.own(u, model.free_actions(actions));
  std::vector<Formula> formulas;
  for (const Derived& derived : model.derived) formulas.push_back(derived.formula);
  const Points derived = formulas.empty() ? Points() : Quantities(model, formulas)(own);

  const std::vector<Reported> reported = model.reported();
  Points values(u.rows(), std::ssize(reported));
  for (Index column = 0; const auto& [name, j] : reported)
    values.col(column++) = j < model.dimension ? own.col(j) : derived.col(j - model.dimension);
  return values;
}

}  // namespace ritzkit::bayes
