#include <ritzkit/common/machine.hpp>
#include <ritzkit/stochastic/density/pareto.hpp>
#include <ritzkit/stochastic/density/statistics.hpp>
#include <ritzkit/stochastic/density/steps.hpp>
#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/energy.hpp>
#include <ritzkit/stochastic/model/forward.hpp>
#include <ritzkit/stochastic/model/light_prior.hpp>

#include <algorithm>
#include <bit>
#include <utility>

namespace ritzkit::bayes {
namespace {

const std::vector<double> probabilities{0.05, 0.5, 0.95};
constexpr double normal_95 = 1.6448536269514727;  ///< Φ⁻¹(0.95)

struct Statistics {
  std::optional<double> mean, sd;
  std::vector<double> quantiles;
};

/// How many of the first two moments these equally weighted draws give. A second peak can pass
/// for a heavy tail, so a single draw must also have a visible part in the sum.
int moments_from_draws(const Array& deviations) {
  constexpr double visible = 0.005, most_error = 0.05;
  const Array sizes = deviations.abs(), squares = deviations.square();
  const double k = pareto_shape(sizes);
  if (k > pareto_limit(sizes.size()) && sizes.maxCoeff() > visible * sizes.sum()) return 0;
  constexpr double no_variance = 0.45;  // There is none from k = ½ on, and k̂ is noisy.
  if (k > no_variance && squares.maxCoeff() > 4 * visible * squares.sum()) return 1;
  // The relative standard error of an sd, beyond what the number of draws alone gives it.
  const double error = std::sqrt(squares.square().sum()) / (2 * squares.sum());
  return error > most_error + 1 / std::sqrt(sizes.size()) ? 1 : 2;
}

/// How many of the first two moments a cloud gives. On a lattice, one that it does not owes a part
/// of its sum to points of no weight, or absurdly far beyond the `spread` of the bulk.
int known_moments(const Cloud& cloud, const Array& deviations, double spread) {
  if (!deviations.allFinite()) return 0;
  const double top = cloud.weights.maxCoeff();
  if (cloud.weights.minCoeff() == top) return moments_from_draws(deviations);
  // Relative weights near the end of a lattice, which is shallower in three dimensions.
  constexpr double rim_in_two = 1e-13, rim_in_three = 1e-10;
  constexpr double absurd = 1e8;      // Spreads: the square is all the digits of a double.
  constexpr double most_part = 0.05;  // What is promised of a moment.
  const double far = cloud.points.cols() < 3 ? rim_in_two : rim_in_three;
  Array terms = cloud.weights;
  for (int order = 0; order < 2; ++order) {
    terms *= deviations.abs();
    const double all = terms.sum();
    if (!std::isfinite(all) ||
        (cloud.weights < far * top || deviations.abs() > absurd * spread).select(terms, 0).sum() >
            most_part * all)
      return order;
  }
  return 2;
}

Statistics with_moments(std::vector<double> quantiles, const Array& weights, const Array& values,
                        int moments) {
  Statistics s{.quantiles = std::move(quantiles)};
  const Array used = (weights > 0).select(values, 0);
  const double mean = (weights * used).sum();
  if (moments >= 1) s.mean = mean;
  if (moments >= 2) s.sd = std::sqrt((weights * (used - mean).square()).sum());
  return s;
}

Statistics with_moments(std::vector<double> quantiles, const Cloud& cloud, const Array& values) {
  const int moments =
      known_moments(cloud, (cloud.weights > 0).select(values - quantiles[1], 0),
                    quantiles[2] > quantiles[0] ? quantiles[2] - quantiles[0] : infinity);
  return with_moments(std::move(quantiles), cloud.weights, values, moments);
}

std::vector<double> quantiles_of(const Cloud& cloud, const Array& values) {
  if (cloud.next.size() == 0) return point_quantiles(values, cloud.weights, probabilities);
  const Marginal marginal(cloud, values);
  std::vector<double> quantiles;
  for (const double p : probabilities) quantiles.push_back(marginal.quantile(p));
  return quantiles;
}

Statistics of_normal(double mean, double sd, const Bounds& bounds) {
  const std::vector quantiles{bounds.own(mean - normal_95 * sd), bounds.own(mean),
                              bounds.own(mean + normal_95 * sd)};
  if (!bounds.any()) return {mean, sd, quantiles};
  const Rule& rule = hermite_rule(1, 48);
  return with_moments(quantiles, rule.weights, bounds.own(Array(mean + sd * rule.points.col(0))),
                      2);
}

class Summariser {
 public:
  Summariser(const Density& density, const Vector& actions)
      : density_(density), model_(density.model()), actions_(actions) {}

  /// Takes draws in place of a map's cloud, if that has more points than these. Then it must not
  /// be asked for a parameter.
  void limit_points(Index most) {
    const auto* mapped = dynamic_cast<const MappedDensity*>(&density_);
    if (!mapped || cloud().weights.size() <= most) return;
    const auto count = static_cast<Index>(std::bit_floor(static_cast<std::size_t>(most)));
    cloud_ = Cloud{mapped->image(standard_draws(model_.dimension, count)).points,
                   Array::Constant(count, 1 / static_cast<double>(count))};
    rule_.reset();
    scatter_ = cloud_;
  }

  Statistics parameter(int j) {
    const Bounds& bounds = model_.coordinates[j].bounds;
    if (const auto* gaussian = dynamic_cast<const NormalDensity*>(&density_)) {
      return of_normal(gaussian->normal().mean(j), gaussian->normal().root.row(j).norm(), bounds);
    }
    const auto of_column = [&](const Cloud& points, const Cloud& weighted, Index column) {
      std::vector<double> quantiles = quantiles_of(points, points.points.col(column));
      for (double& q : quantiles) q = bounds.own(q);
      return with_moments(quantiles, weighted, bounds.own(Array(weighted.points.col(column))));
    };
    if (const std::optional<Cloud> margin = density_.margin(j))
      return of_column(*margin, *margin, 0);
    // Where the readings stop feeling a value of a field, the chains make rare excursions into its
    // prior. Those look like a heavy tail, and the prior shows that there is none.
    if (model_.forward && !bounds.any() && has_light_prior(model_, j)) {
      const Array values = cloud().points.col(j);
      return with_moments(quantiles_of(cloud(), values), rule().weights, rule().points.col(j), 2);
    }
    return of_column(cloud(), rule(), j);
  }

  /// At the points of the cloud, a column for each.
  Points values(const std::vector<Formula>& formulas) { return values(formulas, cloud().points); }

  /// The same at the points of the rule, given the values at those of the cloud.
  Points values_on_rule(const std::vector<Formula>& formulas, const Points& on_cloud) {
    return rule_ ? values(formulas, rule_->points) : on_cloud;
  }

  /// From its `values`. A change of coordinates has no poles, so a parameter needs no look for one.
  Statistics derived(const Formula& f, const Array& v, const Array& on_rule, bool is_parameter) {
    const bool lattice = cloud().next.size() > 0;
    if (!is_parameter && may_jump(f, variables(f))) return of_jumping(f, lattice);
    const std::vector<double> quantiles = quantiles_of(cloud(), v);
    const double nearest = is_parameter ? 1 : nearest_to_pole(f);
    if (nearest == 0) return {.quantiles = quantiles};
    Statistics s = with_moments(quantiles, rule(), on_rule);
    // A lattice steps over a zero that changes no sign, as that of a² + b². Draws come close.
    constexpr double close = 0.01;
    if (lattice && nearest < close) {
      constexpr double margin = 1e-6;  // The fractions 0 and 1 could pick a point of no weight.
      const Array fractions = Array::LinSpaced(scatter().weights.size(), margin, 1 - margin);
      const int moments = moments_from_draws(
          values(f, scatter().points)(resample(scatter().weights, fractions)) - quantiles[1]);
      if (moments < 2) s.sd.reset();
      if (moments < 1) s.mean.reset();
    }
    return s;
  }

  /// The least size of a denominator where there is mass, relative to its mean size; 0 if it
  /// changes sign. Draws do not reach the tails, so they are moved three times as far out.
  double nearest_to_pole(const Formula& f) {
    const std::vector<Formula> zeros = denominators(f);
    if (zeros.empty()) return 1;
    const Points& u = cloud().points;
    const bool lattice = cloud().next.size() > 0;
    if (!lattice && !far_out_) far_out_ = (3 * u).rowwise() - 2 * u.colwise().mean().eval();
    const Points values = this->values(zeros, lattice ? u : *far_out_);
    constexpr double any_mass = 1e-15;  // It still shows in a sum of 1.
    constexpr double bulk = 1e-8;       // Lighter points are too far out for a near miss to count.
    const auto matters = cloud().weights > any_mass;
    double nearest = 1;
    for (Index k = 0; k < values.cols(); ++k) {
      if ((matters && values.col(k) > 0).any() && (matters && values.col(k) < 0).any()) return 0;
      const Array sizes = values.col(k).abs();
      const double least = (cloud().weights > bulk).select(sizes, infinity).minCoeff();
      const double ratio = least / matters.select(cloud().weights * sizes, 0).sum();
      nearest = std::min(nearest, std::max(ratio, std::numeric_limits<double>::min()));
    }
    return nearest;
  }

 private:
  /// A lattice's rule ignores a jump. Irregular points give its mean to about three digits, and
  /// the distribution of the argument gives a step function's to more, where the two agree.
  Statistics of_jumping(const Formula& f, bool lattice) {
    const auto scattered = [&] {
      const Cloud& points = lattice ? scatter() : cloud();
      const Array v = values(f, points.points);
      const bool varies = std::ranges::any_of(
          variables(f), [&](const std::string& name) { return !derivative(f, name).is(0); });
      const std::vector<double> quantiles = quantiles_of(points, v);
      return with_moments(quantiles, points.weights, v,
                          varies ? moments_from_draws(v - quantiles[1]) : 2);
    };
    const std::optional<StepFunction> steps =
        lattice ? as_step_function(f, model_.unknowns()) : std::nullopt;
    if (!steps) return scattered();

    const Marginal marginal(cloud(), values(steps->argument, cloud().points));
    const Array levels = Array::Map(steps->levels.data(), std::ssize(steps->levels));
    Array shares(levels.size());
    double below = 0;
    for (Index i = 0; i < levels.size(); ++i) {
      const double up_to =
          i + 1 < levels.size() ? std::clamp(marginal.cdf(steps->breaks[i]), below, 1.0) : 1;
      shares(i) = up_to - std::exchange(below, up_to);
    }
    Statistics exact =
        with_moments(point_quantiles(levels, shares, probabilities), shares, levels, 2);
    if (model_.one_peak && degree(steps->argument, model_.unknowns()) <= 1) return exact;
    const Statistics rough = scattered();
    // Three standard errors of so many random points, which these beat.
    const double n = static_cast<double>(scatter().weights.size());
    const double range = levels.maxCoeff() - levels.minCoeff();
    constexpr double three_digits = 1e-3;
    const double noise = std::min(3 * (*exact.sd / std::sqrt(n) + range / n), three_digits * range);
    return std::abs(*exact.mean - rough.mean.value_or(*exact.mean)) <= noise ? exact : rough;
  }

  const Cloud& scatter() {
    if (!scatter_) scatter_ = density_.scatter();
    return *scatter_;
  }

  const Cloud& cloud() {
    if (const auto* chains = dynamic_cast<const Draws*>(&density_)) return chains->draws();
    if (!cloud_) {
      cloud_ = density_.cloud();
      rule_ = density_.rule();
    }
    return *cloud_;
  }

  const Cloud& rule() {
    const Cloud& points = cloud();  // Which finds the rule too.
    return rule_ ? *rule_ : points;
  }

  Points values(const std::vector<Formula>& formulas, const Points& u) const {
    const Quantities quantities(model_, formulas);
    return actions_.size() == 0 ? quantities.at_free(model_, u)
                                : quantities(model_.own(u, actions_));
  }
  Array values(const Formula& f, const Points& u) const { return values(std::vector{f}, u).col(0); }

  const Density& density_;
  const Model& model_;
  const Vector& actions_;
  std::optional<Cloud> cloud_, rule_, scatter_;
  std::optional<Points> far_out_;
};

std::optional<double> finite_or_nothing(std::optional<double> x) {
  return x && std::isfinite(*x) ? x : std::nullopt;
}

/// An estimate for each coordinate and derived quantity, with its name and place alone.
Estimates blank_estimates(const Model& model) {
  Estimates estimates;
  for (int j = 0; j < model.dimension; ++j) estimates.push_back({model.coordinates[j].name});
  for (const Derived& derived : model.derived) estimates.push_back({derived.name});
  for (int place = 0; const Reported& reported : model.reported())
    estimates[reported.quantity].place = place++;
  return estimates;
}

Moments moments_over(const Model& model, Cloud cloud) {
  const Points all = parameter_values(model, model.own(std::move(cloud.points)));
  const Matrix values = (cloud.weights > 0).replicate(1, all.cols()).select(all, 0);
  const Vector mean = inner(values, cloud.weights.matrix());
  return {mean,
          gram(cloud.weights.sqrt().matrix().asDiagonal() * (values.rowwise() - mean.transpose()))};
}

void fill(Estimate& estimate, Statistics statistics) {
  estimate.mean = finite_or_nothing(statistics.mean);
  estimate.sd = finite_or_nothing(statistics.sd);
  estimate.quantiles = std::move(statistics.quantiles);
}

/// Calls `work(the first quantity, the formulas)` for the derived quantities, a few at a time: they
/// share a program, and their values fit in memory.
void in_batches(const Model& model,
                const std::function<void(Index, const std::vector<Formula>&)>& work) {
  constexpr Index batch = 64;
  const Index count = std::ssize(model.derived);
  for (Index first = 0; first < count; first += batch) {
    std::vector<Formula> formulas;
    for (Index k = first; k < std::min(first + batch, count); ++k)
      formulas.push_back(model.derived[k].formula);
    work(model.dimension + first, formulas);
  }
}

}  // namespace

Estimates estimates_of(const Density& density, const Vector& actions) {
  const Model& model = density.model();
  Estimates estimates = blank_estimates(model);
  Summariser summariser(density, actions);
  for (int j = 0; j < model.dimension; ++j) {
    if (estimates[j].place || model.dimension <= most_dense)
      fill(estimates[j], summariser.parameter(j));
  }
  in_batches(model, [&](Index first, const std::vector<Formula>& formulas) {
    const auto solves = [&](const Formula& f) { return uses_observables(model, f); };
    if (std::ranges::any_of(formulas, solves)) summariser.limit_points(affordable_points(model));
    const Points values = summariser.values(formulas);
    const Points on_rule = summariser.values_on_rule(formulas, values);
    const auto summarise = [&](Index begin, Index end, bool parameters) {
      for (Index k = begin; k < end; ++k) {
        Estimate& estimate = estimates[first + k];
        const bool is_parameter = estimate.place < std::ssize(model.parameters);
        if (is_parameter != parameters) continue;
        fill(estimate,
             summariser.derived(formulas[k], values.col(k), on_rule.col(k), is_parameter));
      }
    };
    // Parameters only read the summariser, so they share the threads. The rest may add points to
    // it.
    constexpr Index per_task = 8;
    for_chunks(values.cols(), per_task,
               [&](Index begin, Index end) { summarise(begin, end, true); });
    summarise(0, values.cols(), false);
  });
  return estimates;
}

Estimate estimate_of(const Cloud& cloud, const Array& values) {
  Estimate estimate;
  fill(estimate, with_moments(quantiles_of(cloud, values), cloud, values));
  return estimate;
}

Moments moments_of(const Density& density) {
  const Model& model = density.model();
  const auto* gaussian = dynamic_cast<const NormalDensity*>(&density);
  if (gaussian && !model.bounded() &&
      std::ranges::none_of(model.coordinates, &Coordinate::auxiliary))
    return {gaussian->normal().mean, gaussian->normal().covariance()};
  std::optional<Cloud> cloud = density.rule();
  if (!cloud) cloud = density.cloud();
  return moments_over(model, std::move(*cloud));
}

Matrix correlations_of(const Density& density) {
  constexpr Index count = 1024;  // Exact for what is linear, and good to two digits for the rest.
  const auto* mapped = dynamic_cast<const MappedDensity*>(&density);
  const Model& model = density.model();
  const Moments moments =
      mapped ? moments_over(model, {mapped->image(standard_draws(model.dimension, count)).points,
                                    Array::Constant(count, 1.0 / count)})
             : moments_of(density);
  const Vector units = moments.covariance.diagonal().cwiseSqrt().cwiseInverse();
  return units.asDiagonal() * moments.covariance * units.asDiagonal();
}

bool has_pole(const Density& density, const Vector& actions, const Formula& quantity) {
  return Summariser(density, actions).nearest_to_pole(quantity) == 0;
}

Estimates estimates_at(const Model& model, const Vector& u, const Vector& actions) {
  const Points own = model.own(u.transpose(), actions);
  Estimates estimates = blank_estimates(model);
  for (int j = 0; j < model.dimension; ++j) estimates[j].mean = own(0, j);
  in_batches(model, [&](Index first, const std::vector<Formula>& formulas) {
    const Points values = Quantities(model, formulas)(own);
    for (Index k = 0; k < values.cols(); ++k)
      estimates[first + k].mean = finite_or_nothing(values(0, k));
  });
  return estimates;
}

void show(const Estimates& estimates, Value& record) {
  std::map<int, const Estimate*> in_order;
  for (const Estimate& estimate : estimates) {
    if (estimate.place) in_order.emplace(*estimate.place, &estimate);
  }
  Value::Record mean, sd, quantiles;
  for (const auto& [place, e] : in_order) {
    mean.emplace_back(e->name, e->mean);
    sd.emplace_back(e->name, e->sd);
    quantiles.emplace_back(e->name, e->quantiles.empty() ? Value() : Value::list(e->quantiles));
  }
  record.set("mean", std::move(mean));
  record.set("sd", std::move(sd));
  record.set("quantiles", std::move(quantiles));
}

}  // namespace ritzkit::bayes
