#include <ritzkit/stochastic/density/statistics.hpp>
#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/energy.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

const std::vector<double> probabilities{0.05, 0.5, 0.95};
constexpr double normal_95 = 1.6448536269514727;  ///< Φ⁻¹(0.95)

struct Statistics {
  std::optional<double> mean, sd;
  std::vector<double> quantiles;
};

/// How many of the first two moments exist. On a lattice, one that does not owes a good part of
/// its sum to points of no weight, or absurdly far beyond the `spread` of the bulk. Draws show it
/// by the shape of their tail.
int moments_that_exist(const Cloud& cloud, const Array& deviations, double spread) {
  if (!deviations.allFinite()) return 0;
  const double top = cloud.weights.maxCoeff();
  if (cloud.weights.minCoeff() == top) {
    const double k = pareto_shape(deviations.abs());
    return k > 0.9 ? 0 : k > 0.65 ? 1 : 2;
  }
  const double far = cloud.points.cols() < 3 ? 1e-13 : 1e-10;
  Array terms = cloud.weights;
  for (int order = 0; order < 2; ++order) {
    terms *= deviations.abs();
    const double all = terms.sum();
    if (!std::isfinite(all) ||
        (cloud.weights < far * top || deviations.abs() > 1e8 * spread).select(terms, 0).sum() >
            0.1 * all)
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
      moments_that_exist(cloud, (cloud.weights > 0).select(values - quantiles[1], 0),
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

  Statistics parameter(int j) {
    const Bounds& bounds = model_.coordinates[j].bounds;
    if (const auto* gaussian = dynamic_cast<const NormalDensity*>(&density_)) {
      return of_normal(gaussian->normal().mean(j), gaussian->normal().root.row(j).norm(), bounds);
    }
    std::vector<double> quantiles = quantiles_of(cloud(), cloud().points.col(j));
    for (double& q : quantiles) q = bounds.own(q);
    return with_moments(quantiles, rule(), bounds.own(Array(rule().points.col(j))));
  }

  Statistics derived(const Formula& f) {
    const bool lattice = cloud().next.size() > 0;
    if (lattice && (f.op() == Op::less || f.op() == Op::less_equal)) {
      const Array margin = values(f.arguments()[0] - f.arguments()[1], cloud().points);
      const double p = std::clamp(Marginal(cloud(), margin).cdf(0), 0.0, 1.0);
      return with_moments(point_quantiles(Array{{0, 1}}, Array{{1 - p, p}}, probabilities),
                          Array{{1 - p, p}}, Array{{0, 1}}, 2);
    }
    if (may_jump(f, model_.unknowns())) {
      if (!scatter_) scatter_ = lattice ? density_.scatter() : cloud();
      const Array v = values(f, scatter_->points);
      return with_moments(quantiles_of(*scatter_, v), scatter_->weights, v, 2);
    }
    const Array v = values(f, cloud().points);
    const std::vector<double> quantiles = quantiles_of(cloud(), v);
    if (has_pole(f)) return {.quantiles = quantiles};
    return with_moments(quantiles, rule(), rule_ ? values(f, rule_->points) : v);
  }

 private:
  const Cloud& cloud() {
    if (!cloud_) {
      cloud_ = density_.cloud();
      rule_ = density_.rule();
    }
    return *cloud_;
  }

  const Cloud& rule() { return cloud(), rule_ ? *rule_ : *cloud_; }

  /// A formula touches few of many parameters, so their own values are worked out once.
  Array values(const Formula& f, const Points& u) {
    if (own_of_ != &u) own_ = model_.own(u, actions_);
    own_of_ = &u;
    return Quantities(model_, {f})(own_).col(0);
  }

  /// Whether a denominator changes sign where there is mass. Draws do not reach the tails, so
  /// they are moved three times as far from their mean.
  bool has_pole(const Formula& f) {
    const std::vector<Formula> zeros = denominators(f);
    if (zeros.empty()) return false;
    Points u = cloud().points;
    if (cloud().next.size() == 0) u = (3 * u).rowwise() - 2 * cloud().points.colwise().mean();
    const Points values = Quantities(model_, zeros)(model_.own(u, actions_));
    const auto matters = cloud().weights > 1e-15;
    for (Index k = 0; k < values.cols(); ++k) {
      if ((matters && values.col(k) > 0).any() && (matters && values.col(k) < 0).any()) return true;
    }
    return false;
  }

  const Density& density_;
  const Model& model_;
  const Vector& actions_;
  std::optional<Cloud> cloud_, rule_, scatter_;
  const Points* own_of_ = nullptr;
  Points own_;
};

Value finite_or_nothing(std::optional<double> x) { return x && std::isfinite(*x) ? *x : Value(); }

}  // namespace

void add_statistics(const Density& density, const Vector& actions, Value& details) {
  const Model& model = density.model();
  Value::Record mean, sd, quantiles;
  const auto add = [&](const std::string& name, const Statistics& s) {
    mean.emplace_back(name, finite_or_nothing(s.mean));
    sd.emplace_back(name, finite_or_nothing(s.sd));
    quantiles.emplace_back(name, Value::list(s.quantiles));
  };
  Summariser summariser(density, actions);
  for (int j = 0; j < model.dimension; ++j) add(model.coordinates[j].name, summariser.parameter(j));
  for (const auto& [name, formula] : model.derived) add(name, summariser.derived(formula));
  details.set("mean", std::move(mean));
  details.set("sd", std::move(sd));
  details.set("quantiles", std::move(quantiles));
}

void add_point(const Model& model, const Vector& u, const Vector& actions, Value& details) {
  const Points own = model.own(u.transpose(), actions);
  Value::Record mean, sd;
  for (int j = 0; j < model.dimension; ++j) mean.emplace_back(model.coordinates[j].name, own(0, j));
  for (const auto& [name, formula] : model.derived) {
    mean.emplace_back(name, finite_or_nothing(Quantities(model, {formula})(own)(0, 0)));
  }
  for (const auto& [name, value] : mean) sd.emplace_back(name, Value());
  details.set("mean", std::move(mean));
  details.set("sd", sd);
  details.set("quantiles", sd);
}

double pareto_shape(Array values) {
  if (values.maxCoeff() - values.minCoeff() <= 1e-9 * values.maxCoeff()) return 0;
  const double count = static_cast<double>(values.size());
  const Index n = static_cast<Index>(std::min(count / 5, 3 * std::sqrt(count)));
  const auto threshold = values.end() - n - 1;
  std::nth_element(values.begin(), threshold, values.end());
  std::sort(threshold + 1, values.end());
  const Array tail = values.tail(n) - *threshold;
  if (n < 5 || !(tail(n - 1) > 1e-9 * std::abs(*threshold))) return 0;  // There is no tail.

  // With b = k / scale given, the likelihood is largest at k = mean ln(1 + b x). Average over b.
  const auto shape = [&](double b) { return (1 + b * tail).log().mean(); };
  const double quartile = *std::upper_bound(tail.begin() + n / 4 - 1, tail.end() - 1, 0.0);
  const double size = static_cast<double>(n);
  Array b(30), log_likelihood(30);
  for (int j = 0; j < b.size(); ++j) {
    b(j) = (std::sqrt(30 / (j + 0.5)) - 1) / (3 * quartile) - 1 / tail(n - 1);
    const double k = shape(b(j));
    log_likelihood(j) = k == 0 ? -infinity : size * (std::log(b(j) / k) - k - 1);
  }
  const double k = shape((b * exp_or_zero(log_likelihood - log_sum_exp(log_likelihood))).sum());
  return (size * k + 5) / (size + 10);  // Vehtari et al.'s weak prior, around ½.
}

}  // namespace ritzkit::bayes
