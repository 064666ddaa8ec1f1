#include <ritzkit/common/machine.hpp>
#include <ritzkit/stochastic/families/diagnostics.hpp>
#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/energy.hpp>
#include <ritzkit/stochastic/model/forward.hpp>
#include <ritzkit/stochastic/prediction/predictive.hpp>

#include <algorithm>
#include <bit>
#include <numbers>
#include <utility>

namespace ritzkit::bayes {
namespace {

const std::vector<double> levels{0.05, 0.5, 0.95};

/// Random effects of new groups need this many points for a hundredth of a standard deviation.
constexpr Index points_for_effects = 1 << 15;

/// The least y at which a rising function reaches `level`, from a guess and a length. The bracket
/// closes by false position, with Illinois' halving of an end that stays. NaN if there is none.
double first_reaching(const std::function<double(double)>& cdf, double level, double guess,
                      double length, bool whole) {
  constexpr double tolerance = 1e-7;  // In probability: far below the error of any sample.
  constexpr int most_steps = 200;
  if (whole) guess = std::round(guess);
  double low = guess, high = guess, at_low = cdf(guess) - level, at_high = at_low;
  for (double step = whole ? std::ceil(length) : length; at_low >= 0 || at_high < 0; step *= 3) {
    if (!std::isfinite(step)) return NAN;
    if (at_high < 0) {
      std::tie(low, at_low) = std::pair(high, at_high);
      at_high = cdf(high += step) - level;
    } else {
      std::tie(high, at_high) = std::pair(low, at_low);
      at_low = cdf(low -= step) - level;
    }
  }
  double last_excess = 0;
  for (int i = 0; i < most_steps; ++i) {
    const double secant = low + (high - low) * at_low / (at_low - at_high);
    const double y = whole ? std::floor((low + high) / 2) : secant;
    if (!(low < y && y < high)) return std::isnan(y) ? y : high;
    const double excess = cdf(y) - level;
    if (std::isnan(excess)) return excess;
    if (!whole && std::abs(excess) < tolerance) return y;
    if (excess < 0) {
      std::tie(low, at_low) = std::pair(y, excess);
      if (last_excess < 0) at_high /= 2;
    } else {
      std::tie(high, at_high) = std::pair(y, excess);
      if (last_excess > 0) at_low /= 2;
    }
    last_excess = excess;
  }
  return high;
}

}  // namespace

std::shared_ptr<const Cloud> shared_cloud(const Row& row) {
  if (const auto draws = std::dynamic_pointer_cast<const Draws>(row.trial))
    return {draws, &draws->draws()};
  return std::make_shared<Cloud>(density_of(row)->cloud());
}

Predictive::Sample::Sample(std::shared_ptr<const Cloud> all)
    : source(std::move(all)),
      cloud(source->next.size() > 0 ? *source : Cloud{{}, source->weights}) {}

Predictive::Sample Predictive::Sample::resampled(Index count) const {
  const auto n = static_cast<double>(count);
  Sample even(source);
  even.chosen = resample(source->weights, (Array::LinSpaced(count, 0, n - 1) + 0.5) / n);
  even.cloud = {{}, Array::Constant(count, 1 / n)};
  return even;
}

/// A formula in `new_value`, at the points of a sample.
class Predictive::Function {
 public:
  Function(Predictive& predictive, const Formula& f, Sample& sample)
      : weights_(sample.cloud.weights) {
    std::set<std::string> used = variables(f);
    used.erase(new_value);
    std::vector<std::string> inputs{new_value};
    points_.resize(weights_.size(), std::ssize(used) + 1);
    for (const std::string& name : used) {
      points_.col(std::ssize(inputs)) = predictive.column(name, sample);
      inputs.push_back(name);
    }
    program_ = Program({f}, inputs);
  }

  [[nodiscard]] Array operator()(const Array& y) {
    points_.col(0) = y;
    return program_(points_).col(0);
  }

  /// Its mean over the sample. The arithmetic may fail at points so far out that they do not count.
  [[nodiscard]] double mean(double y) {
    constexpr double negligible = 1e-6;
    const Array all = (*this)(Array::Constant(weights_.size(), y));
    if (all.isNaN().select(weights_, 0).sum() > negligible) return NAN;
    return all.isNaN().select(0, weights_ * all).sum();
  }

 private:
  const Array& weights_;
  Points points_;
  Program program_;
};

Predictive::Predictive(const Model& model, const Row& row, Index most_points)
    : model_(model),
      density_(*density_of(row)),
      actions_(diagnostics(row).actions),
      most_points_(std::min(most_points, affordable_points(density_.model()))),
      regular_(shared_cloud(row)) {
  if (regular_.cloud.weights.size() > most_points_) regular_ = regular_.resampled(most_points_);
  for (const Estimate& estimate : diagnostics(row).summary) {
    if (!estimate.sd) moments_[estimate.name] = estimate.mean ? 1 : 0;
  }
}

const Array& Predictive::column(const std::string& variable, Sample& sample) {
  if (const auto known = sample.columns.find(variable); known != sample.columns.end())
    return known->second;
  if (uses_observables(model_, Formula::variable(variable))) {
    add_observables(variable, sample);
    return sample.columns.at(variable);
  }
  const Model& fitted = density_.model();
  const Index count = sample.cloud.weights.size();
  const int input = model_.variables.at(variable).inputs[0];
  Array& result = sample.columns[variable];
  if (input >= std::ssize(model_.coordinates))  // A sum.
    return result = Quantities(model_, {Formula::variable(variable)})(coordinates(sample)).col(0);
  if (input >= model_.dimension)
    return result = Array::Constant(count, actions_(input - model_.dimension));
  const Array all = quantity_values(fitted, fitted.parameters[input].quantity,
                                    sample.source->points, fitted.free_actions(actions_));
  return result = sample.chosen.empty() ? all : Array(all(sample.chosen));
}

Points Predictive::coordinates(Sample& sample) {
  Points own(sample.cloud.weights.size(), std::ssize(model_.coordinates));
  for (Index j = 0; j < own.cols(); ++j) own.col(j) = column(model_.coordinates[j].name, sample);
  return own;
}

/// One solve at a point of the sample serves all the new rows that have been read so far.
void Predictive::add_observables(const std::string& wanted, Sample& sample) {
  std::vector<Formula> missing;
  for (const auto& [name, variable] : model_.variables) {
    const bool single = variable.is_observable() && variable.rows() == 1;
    if (name == wanted || (single && !sample.columns.contains(name)))
      missing.push_back(Formula::variable(name));
  }
  const Forward& fitted = density_.model().forward.value();
  const Model on_basis = with_forward_basis(model_, fitted.basis, fitted.typical);
  const Points values = Quantities(on_basis, missing)(coordinates(sample));
  for (Index k = 0; k < values.cols(); ++k) sample.columns[missing[k].name()] = values.col(k);
}

Array Predictive::values(const Formula& f, Sample& sample) {
  return Function(*this, f, sample)(Array::Zero(sample.cloud.weights.size()));
}

void Predictive::draw_effects(const Conditional& given, Sample& sample) {
  const Index count = sample.cloud.weights.size();
  const Points z =
      sobol_rule(static_cast<int>(given.effects.size()), static_cast<int>(count)).points;
  for (Index k = 0; const NewEffect& effect : given.effects) {
    const Array normal = z.col(k++);
    if (effect.normal) {
      sample.columns[effect.variable] = values(effect.normal->mean, sample) +
                                        values(effect.normal->variance, sample).sqrt() * normal;
      continue;
    }
    // Bisection in asinh y, which spans all doubles.
    constexpr double reach = 700;
    constexpr int halvings = 56;
    const Array level =
        normal.unaryExpr([](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; });
    Function cdf(*this, effect.cdf, sample);
    Array low = Array::Constant(count, -reach);
    for (int i = 0; i < halvings; ++i) {
      const Array middle = low + std::ldexp(reach, -i);
      low = (cdf(middle.sinh()) < level).select(middle, low);
    }
    sample.columns[effect.variable] = (low + std::ldexp(reach, 1 - halvings)).sinh();
  }
}

Predictive::Sample& Predictive::sample_for(const Conditional& given) {
  if (given.effects.empty()) return regular_;
  const auto count =
      std::bit_floor(static_cast<std::size_t>(std::min(points_for_effects, most_points_)));
  if (!even_) even_ = regular_.resampled(static_cast<Index>(count));
  draw_effects(given, *even_);
  return *even_;
}

Predictive::Sample& Predictive::irregular() {
  if (!irregular_) irregular_.emplace(std::make_shared<Cloud>(density_.scatter()));
  return *irregular_;
}

/// A parameter without a moment leaves none to what is computed from it, as far as can be told.
int Predictive::moments_allowed(const Conditional& given) const {
  if (given.confined) return 2;
  std::vector<Formula> formulas{given.mean, given.variance};
  for (const NewEffect& effect : given.effects) formulas.push_back(effect.cdf);
  int allowed = given.moments;
  for (const Formula& node : nodes(formulas)) {
    if (node.op() == Op::variable && moments_.contains(node.name()))
      allowed = std::min(allowed, moments_.at(node.name()));
  }
  return allowed;
}

std::vector<double> Predictive::quantiles(const Conditional& given) {
  return quantiles(given, sample_for(given));
}

std::vector<double> Predictive::quantiles(const Conditional& given, Sample& sample) {
  const auto finite_or = [](const Array& x, double other) -> Array {
    return x.isFinite().select(x, other);
  };
  const Array& weights = sample.cloud.weights;
  const std::vector<double> fit =
      point_quantiles(finite_or(values(given.mean, sample), 0), weights, levels);
  const double noise =
      point_quantiles(finite_or(values(given.variance, sample).sqrt(), 1), weights, {0.5})[0];

  // Noise that is narrow against the spacing of a lattice would leave steps in the distribution.
  constexpr double wide_enough = 0.1;  // Of the fit's 90% interval: a third of its sd.
  const bool steps =
      sample.cloud.next.size() > 0 && !given.discrete && noise < wide_enough * (fit[2] - fit[0]);
  Function cdf(*this, exp(given.tails->below), steps ? irregular() : sample);
  const double length = noise + (fit[2] - fit[0]) / 2;
  std::vector<double> found;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    found.push_back(first_reaching([&](double y) { return cdf.mean(y); }, levels[i], fit[i],
                                   length > 0 ? length : 1, given.discrete));
  }
  return found;
}

/// E (Y − m)ᵏ = ∫ k tᵏ⁻¹ [P(Y > m + t) + (−1)ᵏ P(Y < m − t)] dt from the median m, by the midpoint
/// rule on cells that widen into the tails. For counts, cells of length 1 make it exact.
void Predictive::integrate_tails(const Conditional& given, Sample& sample, Estimate& estimate) {
  constexpr double growth = 0.02;      // Of a cell, against its distance: an error of 10⁻⁴.
  constexpr double negligible = 1e-6;  // What a tail still adds to the variance, relative.
  constexpr double farthest = 1e8;     // In scales. A tail that goes on from there is not known.
  const double median = estimate.quantiles[1];
  const double scale =
      std::max((estimate.quantiles[2] - estimate.quantiles[0]) / 4, given.discrete ? 1.0 : 0.0);
  double first = 0, second = 0;
  int known = 2;
  for (const int side : {-1, 1}) {
    Function tail(*this, exp(side < 0 ? given.tails->below : given.tails->above), sample);
    double beyond = 1, from = 0;
    while (beyond * std::pow(1 + from / scale, 2) > negligible && from < farthest * scale) {
      const double width = growth * (scale + from);
      const double to = from + (given.discrete ? 2 * std::floor(width / 2) + 1 : width);
      beyond = tail.mean(median + side * (from + to) / 2);
      first += side * beyond * (to - from);
      second += beyond * (to * to - from * from);
      from = to;
    }
    if (from >= farthest * scale) known = std::min(known, beyond * farthest > negligible ? 0 : 1);
  }
  if (std::isfinite(first + second)) {
    estimate.mean = median + first;
    estimate.sd = std::sqrt(second - first * first);
  }
  estimate.keep_moments(known);
}

Array Predictive::cdf(const Conditional& given, const Array& y) {
  Function below(*this, exp(given.tails->below), sample_for(given));
  return y.unaryExpr([&](double at) { return below.mean(at); });
}

std::vector<double> Predictive::fit_quantiles(const Conditional& given) {
  Sample& sample = sample_for(given);
  return estimate_of(sample.cloud, values(given.mean, sample)).quantiles;
}

Estimate Predictive::fit(const Conditional& given, Sample& sample) {
  const bool jumps = sample.cloud.next.size() > 0 && may_jump(given.mean, variables(given.mean));
  Sample& points = jumps ? irregular() : sample;
  Estimate estimate = estimate_of(points.cloud, values(given.mean, points));
  estimate.keep_moments(moments_allowed(given));
  for (const Formula& denominator : denominators(given.mean)) {
    constexpr double any_mass = 1e-15;
    const Array sign = (points.cloud.weights > any_mass).select(values(denominator, points), 0);
    if (!given.confined && (sign > 0).any() && (sign < 0).any()) estimate.keep_moments(0);
  }
  return estimate;
}

Estimate Predictive::outcome(const Conditional& given) {
  Sample& sample = sample_for(given);
  if (!given.tails) return fit(given, sample);
  Estimate estimate{.quantiles = quantiles(given, sample)};
  const int allowed = moments_allowed(given);
  if (allowed == 0) return estimate;
  if (given.has_spread) {
    const Array& weights = sample.cloud.weights;
    const Array means = (weights > 0).select(values(given.mean, sample), 0);
    const Array noise = (weights > 0).select(values(given.variance, sample), 0).sqrt();
    const double mean = (weights * means).sum();
    const double sd = std::sqrt((weights * ((means - mean).square() + noise.square())).sum());
    if (std::isfinite(mean)) estimate.mean = mean;
    if (std::isfinite(sd)) estimate.sd = sd;
    if (!given.confined) {
      const Estimate of_fit = fit(given, sample);
      if (!of_fit.sd || !estimate_of(sample.cloud, noise).sd)
        estimate.keep_moments(of_fit.mean ? 1 : 0);
    }
  } else {
    integrate_tails(given, sample, estimate);
  }
  estimate.keep_moments(allowed);
  return estimate;
}

}  // namespace ritzkit::bayes
