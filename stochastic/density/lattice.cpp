#include <ritzkit/stochastic/density/lattice.hpp>
#include <ritzkit/stochastic/model/bounds.hpp>

#include <bit>

namespace ritzkit::bayes {
namespace {

/// A place on a lattice: its three whole coordinates, side by side in one number.
using Place = std::int64_t;
constexpr int bits = 21;
constexpr Place middle = Place{1} << (bits - 1);

Place stride(Index axis) { return Place{1} << (bits * axis); }
Place coordinate(Place place, Index axis) {
  return (place >> (bits * axis)) % (2 * middle) - middle;
}

/// The place nearest to row i of t; negative if there is none.
Place nearest(const Points& t, Index i, const Array& spacing) {
  Place place = 0;
  for (Index j = 0; j < t.cols(); ++j) {
    const double k = std::round(t(i, j) / spacing(j));
    if (!(std::abs(k) < middle - 64)) return -1;
    place += (static_cast<Place>(k) + middle) * stride(j);
  }
  return place;
}

Points coordinates_of(std::span<const Place> places, const Array& spacing) {
  Points t(std::ssize(places), spacing.size());
  for (Index j = 0; j < t.cols(); ++j) {
    for (Index i = 0; i < t.rows(); ++i) {
      t(i, j) = spacing(j) * static_cast<double>(coordinate(places[i], j));
    }
  }
  return t;
}

Points whitened(const Points& t) {
  const Points e = (t / Chart::c).exp();
  return Chart::c / 2 * (e - 1 / e);
}

}  // namespace

Points Chart::points(const Points& t) const { return frame.colour(whitened(t)); }

Points Chart::coordinates(const Points& u) const {
  return frame.whiten(u).unaryExpr([](double z) { return c * std::asinh(z / c); });
}

Array Chart::log_volume(const Points& t) const {
  Array sum = Array::Constant(t.rows(), frame.log_determinant());
  for (Index j = 0; j < t.cols(); ++j) {
    const Array e = (t.col(j) / c).exp();
    sum += ((e + 1 / e) / 2).log();
  }
  return sum;
}

Cloud Lattice::cloud(const Array& log_masses) const {
  return {points, exp_or_zero(log_masses - log_sum_exp(log_masses)), next};
}

Eigen::ArrayX<bool> Lattice::contains(const Points& u) const {
  const Points at = chart.coordinates(u);
  Eigen::ArrayX<bool> inside(u.rows());
  for (Index i = 0; i < u.rows(); ++i) inside(i) = index.contains(nearest(at, i, spacing));
  return inside;
}

Array Lattice::roughness() const {
  const Index d = spacing.size();
  const Array weights = exp_or_zero(log_mass - log_sum_exp(log_mass));
  // Sums with alternating signs along each set of axes: of the mass, and of its first moments in
  // case the mass is symmetric about a point between the nodes.
  Points sums = Points::Zero(1 << d, d + 1);
  for (const auto& [place, i] : index) {
    unsigned odd = 0;
    for (Index j = 0; j < d; ++j) odd |= (coordinate(place, j) & 1) << j;
    for (unsigned axes = 1; axes < 1U << d; ++axes) {
      const double w = std::popcount(odd & axes) % 2 == 0 ? weights(i) : -weights(i);
      sums(axes, d) += w;
      for (Index j = 0; j < d; ++j) sums(axes, j) += w * t(i, j) / 4;
    }
  }
  Array worst = Array::Zero(d);
  for (unsigned axes = 1; axes < 1U << d; ++axes) {
    for (Index j = 0; j < d; ++j) {
      if ((axes >> j & 1) != 0) worst(j) = std::max(worst(j), sums.row(axes).abs().maxCoeff());
    }
  }
  return worst;
}

std::optional<Lattice> flood(const LogDensity& log_density, const Chart& chart,
                             const Array& spacing, const Points& seeds, const Reach& reach) {
  const Index d = spacing.size();
  const double log_cell = spacing.log().sum();
  const double last = Chart::c * std::asinh(Reach::farthest / Chart::c);
  Lattice lattice{chart, spacing};
  std::vector<Place> places;
  std::vector<double> masses;
  lattice.index.reserve(std::size_t{32} << (3 * d));
  const auto visit = [&](Place place) {
    const bool fresh = lattice.index.try_emplace(place, places.size()).second;
    if (fresh) places.push_back(place);
    return fresh;
  };
  // On a line a wave of two points would cost more to start than to evaluate.
  const int lead = d == 1 ? 32 : 1;
  const auto spread = [&](Place place) {
    for (Index j = 0; j < d; ++j) {
      for (const Place step : {stride(j), -stride(j)}) {
        for (int k = 1; k <= lead && visit(place + k * step);) ++k;
      }
    }
  };

  const Points seed_t = chart.coordinates(seeds);
  for (Index i = 0; i < seeds.rows(); ++i) {
    const Place place = nearest(seed_t, i, spacing);
    if (place < 0) continue;
    visit(place);
    spread(place);
  }
  double top = -infinity;
  while (masses.size() < places.size()) {
    if (std::ssize(places) > reach.most_points) return std::nullopt;
    const std::size_t first = masses.size();
    const Points t = coordinates_of(std::span(places).subspan(first), spacing);
    const Array wave = log_density(chart.points(t)) + chart.log_volume(t) + log_cell;
    const Array squares = whitened(t).square().rowwise().sum();
    masses.insert(masses.end(), wave.begin(), wave.end());
    top = std::max(top, wave.maxCoeff());
    for (Index i = 0; i < wave.size(); ++i) {
      const bool matters = wave(i) > top - reach.depth || squares(i) < reach.radius * reach.radius;
      if (matters && t.row(i).abs().maxCoeff() < last) spread(places[first + i]);
    }
  }
  if (!std::isfinite(top)) return std::nullopt;

  // Keep what matters and one layer around it.
  const Array squares = whitened(coordinates_of(places, spacing)).square().rowwise().sum();
  const auto matters = [&](Place place) {
    const auto found = lattice.index.find(place);
    return found != lattice.index.end() && (masses[found->second] > top - reach.depth ||
                                            squares(found->second) < reach.radius * reach.radius);
  };
  std::vector<Place> kept;
  std::vector<double> kept_masses;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const bool needed = d > 1 || matters(places[i] - 1) || matters(places[i] + 1);
    if (!needed || masses[i] == -infinity) continue;
    kept.push_back(places[i]);
    kept_masses.push_back(masses[i]);
  }
  if (kept.size() < places.size()) {
    lattice.index.clear();
    for (int i = 0; const Place place : kept) lattice.index.emplace(place, i++);
  }

  lattice.t = coordinates_of(kept, spacing);
  lattice.points = chart.points(lattice.t);
  lattice.log_volume = chart.log_volume(lattice.t) + log_cell;
  lattice.log_mass = Array::Map(kept_masses.data(), lattice.size());
  lattice.next.resize(lattice.size(), d);
  for (Index i = 0; i < lattice.size(); ++i) {
    for (Index j = 0; j < d; ++j) {
      const auto found = lattice.index.find(kept[i] + stride(j));
      lattice.next(i, j) = found == lattice.index.end() ? -1 : found->second;
    }
  }
  return lattice;
}

Cloud standard_lattice(int dimension) {
  const Chart chart{{Vector::Zero(dimension), Matrix::Identity(dimension, dimension)}};
  const Array spacing = Array::Constant(dimension, std::array{0.05, 0.2, 0.4}.at(dimension - 1));
  const Lattice lattice =
      flood(standard_log_density, chart, spacing, Points::Zero(1, dimension), {.depth = 36})
          .value();
  return lattice.cloud(lattice.log_mass);
}

}  // namespace ritzkit::bayes
