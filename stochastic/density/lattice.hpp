#pragma once

#include <ritzkit/stochastic/density/marginal.hpp>
#include <ritzkit/stochastic/density/normal.hpp>

#include <cstdint>
#include <functional>
#include <optional>

namespace ritzkit::bayes {

/// Coordinates t with u = m + L z and z = c sinh(t / c). They are the whitened ones near the
/// middle, and far out they turn a power-law tail into an exponential one.
struct Chart {
  static constexpr double c = 3;
  Normal frame;

  [[nodiscard]] Points points(const Points& t) const;
  [[nodiscard]] Points coordinates(const Points& u) const;
  [[nodiscard]] Array log_volume(const Points& t) const;  ///< ln |∂u/∂t|
};

using LogDensity = std::function<Array(const Points& u)>;

/// The trapezoid rule in a chart, on the points where a density has mass. For a smooth density
/// its error falls exponentially with the spacing.
struct Lattice {
  Chart chart;
  Array spacing;
  Points t;
  Points points;     ///< u
  Array log_volume;  ///< Of each point's cell, in u.
  Array log_mass;    ///< ln(density · volume)
  Eigen::ArrayXXi next;
  std::vector<std::int64_t> places;  ///< Of each point, as whole coordinates; ascending.

  [[nodiscard]] Index size() const { return t.rows(); }

  /// With these masses, which need not be normalised, in place of its own.
  [[nodiscard]] Cloud cloud(const Array& log_masses) const;

  /// Whether each point lies in one of the cells.
  [[nodiscard]] Eigen::ArrayX<bool> contains(const Points& u) const;

  /// For each axis, how far the rule is from one that skips every other point, relative to Z.
  [[nodiscard]] Array roughness() const;

  /// The share of the mass on ridges that are much narrower than the spacing. The rule is a matter
  /// of luck there, and the flood may have lost the rest of such a ridge.
  [[nodiscard]] double share_on_thin_ridges() const;
};

/// How far a lattice reaches.
struct Reach {
  static constexpr double farthest = 1e30;  ///< In |z|.

  double depth = 40;  ///< It ends where the mass has fallen by this in its logarithm,
  double radius = 0;  ///< but not within this |z|.
  Index most_points = 1 << 20;
};

/// Floods outwards from the `seeds`, so it follows ridges, funnels and tails and needs no box.
/// Nothing if that takes too many points.
[[nodiscard]] std::optional<Lattice> flood(const LogDensity& log_density, const Chart& chart,
                                           const Array& spacing, const Points& seeds,
                                           const Reach& reach);

/// Where the density drops to zero between two points, finds the place, and gives the last point a
/// cell that ends there. Along the axis that meets walls with the most mass, the error falls from h
/// to h².
void fit_cells_to_walls(const LogDensity& log_density, Lattice& lattice);

/// The standard normal density on a small lattice, in up to three dimensions.
[[nodiscard]] Cloud standard_lattice(int dimension);

}  // namespace ritzkit::bayes
