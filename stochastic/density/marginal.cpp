#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/stochastic/density/marginal.hpp>

#include <boost/math/tools/toms748_solve.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

namespace ritzkit::bayes {
namespace {

constexpr double no_weight = 1e-13;  ///< All such points together move no quantile.
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// The zero of a function that is `fa` at a and has the other sign, `fb`, at b.
double root(const std::function<double(double)>& f, double a, double b, double fa, double fb) {
  std::uintmax_t evaluations = 30;
  constexpr double digits = 1e-8;  // More than the interpolation has.
  const double enough = digits * (b - a);
  const auto [low, high] = boost::math::tools::toms748_solve(
      f, a, b, fa, fb, [&](double x, double y) { return y - x <= enough; }, evaluations);
  return (low + high) / 2;
}

double integral_of_exp(const Cubic& exponent, double from, double to) {
  static const Rule rule = gauss_legendre(3, 0, 1);
  double sum = 0;
  for (Index i = 0; i < rule.size(); ++i) {
    sum += rule.weights(i) * std::exp(exponent(from + (to - from) * rule.points(i)));
  }
  return (to - from) * sum;
}

/// The axis along which the values change most from point to point.
Index steepest_axis(const Cloud& cloud, const Array& values) {
  constexpr double light = 1e-9;  // Far points have huge steps, and no say.
  Array change = Array::Zero(cloud.next.cols());
  for (Index axis = 0; axis < change.size(); ++axis) {
    for (Index i = 0; i < values.size(); ++i) {
      const int j = cloud.next(i, axis);
      if (j < 0 || cloud.weights(i) < light) continue;
      const double step = std::abs(values(j) - values(i));
      if (std::isfinite(step)) change(axis) += cloud.weights(i) * step;
    }
  }
  return std::ranges::max_element(change) - change.begin();
}

/// The ⌈pn⌉-th smallest of n values, for each of the ascending p.
std::vector<double> order_statistics(Array values, const std::vector<double>& probabilities) {
  std::vector<double> found;
  for (auto from = values.begin(); const double p : probabilities) {
    const auto rank = static_cast<Index>(std::ceil(p * static_cast<double>(values.size())));
    const auto at = values.begin() + std::max<Index>(rank - 1, 0);
    std::nth_element(std::exchange(from, at), at, values.end());
    found.push_back(*at);
  }
  return found;
}

}  // namespace

Cubic::Cubic(double before, double from, double to, double after, double most_bend) {
  const double left = before - 2 * from + to, right = from - 2 * to + after;
  c_ = {from, to - from, 0, 0};
  if (std::abs(left) <= most_bend && std::abs(right) <= most_bend) {
    c_ = {from, to - from - left / 3 - right / 6, left / 2, (right - left) / 6};
  }
}

Marginal::Marginal(const Cloud& cloud, const Array& values) {
  const auto next = cloud.next.col(steepest_axis(cloud, values));
  std::vector<int> previous(values.size(), -1);
  for (int i = 0; i < values.size(); ++i) {
    if (next(i) >= 0) previous[next(i)] = i;
  }
  pieces_.reserve(values.size());
  constexpr double least_weight = 1e-130;  // Where `exp_or_zero` ends; the logarithm stays finite.
  const Array logs = cloud.weights.max(least_weight).log();
  for (int i = 0; i < values.size(); ++i) {
    const int j = next(i);
    if (j < 0 || cloud.weights(i) + cloud.weights(j) < no_weight) continue;
    if (!std::isfinite(values(i) + values(j))) continue;
    const auto through = [&](const Array& y, double most_bend) {
      return Cubic(previous[i] < 0 ? nan : y(previous[i]), y(i), y(j),
                   next(j) < 0 ? nan : y(next(j)), most_bend);
    };
    const Cubic log_weight = through(logs, 8);
    pieces_.push_back({through(values, 2 * std::abs(values(j) - values(i))), log_weight,
                       std::min(values(i), values(j)), std::max(values(i), values(j)),
                       integral_of_exp(log_weight, 0, 1)});
  }
  std::ranges::sort(pieces_, {}, &Piece::low);
  for (double highest = -HUGE_VAL; Piece & piece : pieces_) {
    piece.mass_before = std::exchange(total_, total_ + piece.mass);
    piece.highest_yet = highest = std::max(highest, piece.high);
  }
}

double Marginal::mass_below(const Piece& piece, double c) {
  if (c >= piece.high) return piece.mass;
  const double start = piece.value(0) - c, rise = piece.value(1) - piece.value(0);
  double s = -start / rise;
  for (int i = 0; i < 6; ++i) s = std::clamp(s - (piece.value(s) - c) / rise, 0.0, 1.0);
  const double first = integral_of_exp(piece.log_weight, 0, s);
  return rise > 0 ? first : piece.mass - first;
}

double Marginal::cdf(double c) const {
  auto piece = std::ranges::upper_bound(pieces_, c, {}, &Piece::highest_yet);
  double sum = piece == pieces_.end() ? total_ : piece->mass_before;
  for (; piece != pieces_.end() && piece->low <= c; ++piece) sum += mass_below(*piece, c);
  return sum / total_;
}

double Marginal::quantile(double probability) const {
  if (pieces_.empty()) return nan;
  const auto excess = [&](double c) { return cdf(c) - probability; };
  const auto above = std::ranges::partition_point(
      pieces_, [&](const Piece& piece) { return excess(piece.low) < 0; });
  if (above == pieces_.begin()) return above->low;
  const double a = std::prev(above)->low;
  const double b = above == pieces_.end() ? pieces_.back().highest_yet : above->low;
  return a < b && excess(b) > 0 ? root(excess, a, b, excess(a), excess(b)) : b;
}

std::vector<double> point_quantiles(const Array& values, const Array& weights,
                                    const std::vector<double>& probabilities) {
  if (values.size() > 0 && weights.minCoeff() == weights.maxCoeff() && !values.hasNaN())
    return order_statistics(values, probabilities);
  std::vector<std::pair<double, double>> points;
  for (Index i = 0; i < values.size(); ++i) {
    if (!std::isnan(values(i))) points.emplace_back(values(i), weights(i));
  }
  const auto weight = [](auto from, auto to) {
    return std::accumulate(from, to, 0.0, [](double s, const auto& p) { return s + p.second; });
  };
  const double total = weight(points.begin(), points.end());
  std::vector<double> quantiles;
  auto from = points.begin();
  double below = 0;  // The weight before `from`.
  for (const double probability : probabilities) {
    for (auto to = points.end(); to - from > 1;) {  // Halve the range that holds the quantile.
      const auto middle = from + (to - from) / 2;
      std::ranges::nth_element(from, middle, to, {}, &std::pair<double, double>::first);
      const double left = weight(from, middle);
      if (below + left >= probability * total) {
        to = middle;
      } else {
        below += left;
        from = middle;
      }
    }
    quantiles.push_back(points.empty() ? nan : from->first);
  }
  return quantiles;
}

}  // namespace ritzkit::bayes
