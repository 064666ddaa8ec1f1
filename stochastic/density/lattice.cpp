#include <ritzkit/common/core/hash_map.hpp>
#include <ritzkit/stochastic/density/lattice.hpp>
#include <ritzkit/stochastic/model/bounds.hpp>

#include <algorithm>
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

/// A place that the flood has reached.
struct Visited {
  Place place;
  double log_mass;
  bool near;  ///< Whether it is within the least radius.

  [[nodiscard]] bool matters(double least) const { return near || log_mass > least; }
};

/// The places that matter, and one layer around them.
Lattice lattice_of(std::vector<Visited> all, double least, const Chart& chart,
                   const Array& spacing) {
  const Index d = spacing.size();
  std::ranges::sort(all, {}, &Visited::place);
  Lattice lattice{chart, spacing};
  std::vector<double> masses;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto leans_on = [&](std::size_t k) {
      return k < all.size() && std::abs(all[k].place - all[i].place) == 1 && all[k].matters(least);
    };
    const bool is_kept = d > 1 || all[i].matters(least) || leans_on(i - 1) || leans_on(i + 1);
    if (all[i].log_mass == -infinity || !is_kept) continue;
    lattice.places.push_back(all[i].place);
    masses.push_back(all[i].log_mass);
  }
  const std::vector<Place>& places = lattice.places;
  lattice.t = coordinates_of(places, spacing);
  lattice.points = chart.points(lattice.t);
  lattice.log_volume = chart.log_volume(lattice.t) + spacing.log().sum();
  lattice.log_mass = Array::Map(masses.data(), lattice.size());
  lattice.next.resize(lattice.size(), d);
  for (Index j = 0; j < d; ++j) {
    for (int i = 0, k = 0; i < lattice.size(); ++i) {
      while (k + 1 < lattice.size() && places[k] < places[i] + stride(j)) ++k;
      lattice.next(i, j) = places[k] == places[i] + stride(j) ? k : -1;
    }
  }
  return lattice;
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
  for (Index i = 0; i < u.rows(); ++i)
    inside(i) = std::ranges::binary_search(places, nearest(at, i, spacing));
  return inside;
}

Array Lattice::roughness() const {
  const Index d = spacing.size();
  const Array weights = exp_or_zero(log_mass - log_sum_exp(log_mass));
  // Sums with alternating signs along each set of axes: of the mass, and of its first moments in
  // case the mass is symmetric about a point between the nodes.
  Points sums = Points::Zero(1 << d, d + 1);
  for (Index i = 0; i < size(); ++i) {
    const Place place = places[i];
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

double Lattice::share_on_thin_ridges() const {
  constexpr double sharpest = 8;  // A second difference: the spacing is about three widths.
  Eigen::ArrayX<bool> thin = Eigen::ArrayX<bool>::Zero(size());
  for (Index j = 0; j < next.cols(); ++j) {
    Array fall_ahead = Array::Constant(size(), infinity), fall_behind = fall_ahead;
    for (Index i = 0; i < size(); ++i) {
      if (next(i, j) < 0) continue;
      fall_ahead(i) = log_mass(i) - log_mass(next(i, j));
      fall_behind(next(i, j)) = -fall_ahead(i);
    }
    // Beside a wall only one side falls away.
    thin = thin || (fall_ahead.min(fall_behind) > 1 && fall_ahead + fall_behind > sharpest);
  }
  return thin.select(exp_or_zero(log_mass - log_sum_exp(log_mass)), 0).sum();
}

std::optional<Lattice> flood(const LogDensity& log_density, const Chart& chart,
                             const Array& spacing, const Points& seeds, const Reach& reach) {
  const Index d = spacing.size();
  const double log_cell = spacing.log().sum();
  const double last = Chart::c * std::asinh(Reach::farthest / Chart::c);
  std::vector<Place> places;
  std::vector<Visited> visited;
  HashSet<Place> seen(std::size_t{64} << (3 * d));
  const auto visit = [&](Place place) {
    const bool fresh = seen.insert(place).second;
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
  while (visited.size() < places.size()) {
    if (std::ssize(places) > reach.most_points) return std::nullopt;
    const std::size_t first = visited.size();
    const Points t = coordinates_of(std::span(places).subspan(first), spacing);
    const Array wave = log_density(chart.points(t)) + chart.log_volume(t) + log_cell;
    const Array squares = whitened(t).square().rowwise().sum();

    top = std::max(top, wave.maxCoeff());
    for (Index i = 0; i < wave.size(); ++i) {
      visited.push_back({places[first + i], wave(i), squares(i) < reach.radius * reach.radius});
      if (visited.back().matters(top - reach.depth) && t.row(i).abs().maxCoeff() < last)
        spread(places[first + i]);
    }
  }
  if (!std::isfinite(top)) return std::nullopt;

  return lattice_of(std::move(visited), top - reach.depth, chart, spacing);
}

void fit_cells_to_walls(const LogDensity& log_density, Lattice& lattice) {
  constexpr int bisections = 12;
  constexpr double no_mass = 20;  // Below the heaviest point. The lattice itself ends lower still.
  const double least = lattice.log_mass.maxCoeff() - no_mass;
  std::vector<int> ends;  // The points that lack a neighbour, and on which side.
  std::vector<double> sides;
  Index axis = 0;
  double most_mass = 0;
  for (Index j = 0; j < lattice.next.cols(); ++j) {
    std::vector<bool> has_previous(lattice.size());
    std::vector<int> rows;
    std::vector<double> signs;
    for (int i = 0; i < lattice.size(); ++i) {
      if (lattice.next(i, j) >= 0) has_previous[lattice.next(i, j)] = true;
      const bool has_next = lattice.next(i, j) >= 0;
      if (lattice.log_mass(i) < least || has_previous[i] == has_next) continue;
      rows.push_back(i);
      signs.push_back(has_previous[i] ? 1 : -1);
    }
    const double mass = exp_or_zero(lattice.log_mass(rows) - least).sum();
    if (mass > most_mass) std::tie(ends, sides, axis, most_mass) = std::tuple(rows, signs, j, mass);
  }
  if (ends.empty()) return;

  const Array step = lattice.spacing(axis) * Array::Map(sides.data(), std::ssize(sides));
  Array inside = Array::Zero(step.size());  // The fraction of the step.
  for (int k = 1; k <= bisections; ++k) {
    const Array trial = inside + std::ldexp(1.0, -k);
    Points t = lattice.t(ends, Eigen::all);
    t.col(axis) += trial * step;
    inside = (log_density(lattice.chart.points(t)) > -infinity).select(trial, inside);
  }
  lattice.log_volume(ends) += (0.5 + inside).log();
  lattice.log_mass(ends) += (0.5 + inside).log();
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
