#include <ritzkit/stochastic/peaks/peak.hpp>
#include <ritzkit/stochastic/peaks/starts.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// The piecewise linear function through (x, y), level beyond its ends. x ascends.
double interpolate(const Array& x, const Array& y, double at) {
  const Index i = std::ranges::upper_bound(x, at) - x.begin();
  if (i == 0) return y(0);
  if (i == x.size()) return y(i - 1);
  return y(i - 1) + (y(i) - y(i - 1)) * (at - x(i - 1)) / (x(i) - x(i - 1));
}

}  // namespace

/// On nodes that crowd round the mode at every scale. Each pass finds the mode more closely.
PriorTable::PriorTable(const Energy& prior, int coordinate) {
  constexpr int passes = 6, count = 301;
  constexpr double finest = 1e-9, widest = 1e12;
  const double end = std::asinh(widest / finest);
  const Array t = Array::LinSpaced(count, -end, end);
  const Array offsets = finest * (t.exp() - (-t).exp()) / 2;
  Vector mode = Vector::Zero(prior.dimension());
  Array nodes, energies;
  for (int pass = 0; pass < passes; ++pass) {
    nodes = mode(coordinate) + offsets;
    energies = along_axis(prior, mode, coordinate, nodes);
    Index lowest = 0;
    if (!std::isfinite(energies.minCoeff(&lowest))) return;
    if (energies(count / 2) < energies(lowest) + 0.1) break;
    mode(coordinate) = nodes(lowest);
  }
  const Array density = exp_or_zero(energies.minCoeff() - energies);
  Array cdf = Array::Zero(count);
  for (Index i = 1; i < count; ++i)
    cdf(i) = cdf(i - 1) + (density(i - 1) + density(i)) * (nodes(i) - nodes(i - 1));
  nodes_ = nodes;
  cdf_ = cdf / cdf(count - 1);
}

double PriorTable::cdf(double u) const { return interpolate(nodes_, cdf_, u); }
double PriorTable::quantile(double level) const { return interpolate(cdf_, nodes_, level); }

Starts::Starts(const Model& model, int dimension)
    : model_(model), priors_(dimension), random_(dimension) {
  for (const auto& [name, variable] : model.variables) {
    if (!variable.is_data() || variable.text) continue;
    columns_.push_back(&variable.values);
    ranges_.push_back({variable.values.minCoeff(), variable.values.maxCoeff()});
  }
  std::optional<Energy> prior;
  for (int j = 0; j < dimension; ++j) {
    if (j >= model.dimension || !model.coordinates[j].confined()) continue;
    if (!prior) prior.emplace(model, EnergyForm{.likelihood = false});
    priors_[j] = PriorTable(*prior, j);
  }
}

std::optional<double> Starts::prior_cdf(int coordinate, double u) const {
  const PriorTable& table = priors_[coordinate];
  if (table.empty()) return std::nullopt;
  return table.cdf(u);
}

double Starts::uniform(double from, double to) {
  return from + (to - from) * (static_cast<double>(random_() >> 11) + 0.5) * 0x1p-53;
}

Index Starts::below(Index count) { return static_cast<Index>(random_() % count); }

double Starts::power_of_ten(double from, double to) {
  const double size = std::pow(10.0, uniform(from, to));
  return below(3) == 0 ? -size : size;  // Most parameters are written so as to be positive.
}

double Starts::from_prior(int coordinate) {
  const PriorTable& table = priors_[coordinate];
  if (table.empty()) return uniform(-2, 2);
  return table.quantile(uniform());
}

double Starts::from_data(Kind kind) {
  if (columns_.empty()) return power_of_ten(-2, 3);
  const Index k = below(std::ssize(columns_));
  const auto [least, greatest] = ranges_[k];
  if (kind == Kind::width) return (greatest - least) * power_of_ten(-2.5, 1);
  if (kind == Kind::rate) return power_of_ten(-1.5, 2.5) / (greatest - least);
  return below(2) == 0 ? uniform(least, greatest) : (*columns_[k])(below(columns_[k]->size()));
}

double Starts::value(int coordinate, Kind kind) {
  double own = 0;
  switch (kind) {
    case Kind::prior:
      return from_prior(coordinate);
    case Kind::unit:
      return uniform(-2, 2);
    case Kind::magnitude:
      own = power_of_ten(-7, 7);
      break;
    default:
      own = from_data(kind);
  }
  const Bounds& bounds = model_.coordinates[coordinate].bounds;
  for (const double theta : {own, -own, bounds.lower + std::abs(own)}) {
    if (bounds.contains(theta)) return bounds.any() ? bounds.free(theta) : theta;
  }
  return from_prior(coordinate);
}

double Starts::value(int coordinate) {
  using enum Kind;
  constexpr std::array kinds{prior,     prior,     prior, unit,  datum, datum,
                             magnitude, magnitude, width, width, rate,  rate};
  return value(coordinate, kinds[below(std::ssize(kinds))]);
}

/// Of many coordinates, some would always be absurd. So every other point is all of one kind.
Points Starts::points(Index count) {
  constexpr std::array kinds{Kind::prior, Kind::unit, Kind::datum};
  Points u(count, std::ssize(priors_));
  for (Index i = 0; i < count; ++i) {
    for (int j = 0; j < u.cols(); ++j)
      u(i, j) = i % 2 == 0 ? value(j, kinds[i / 2 % kinds.size()]) : value(j);
  }
  return u;
}

}  // namespace ritzkit::bayes
