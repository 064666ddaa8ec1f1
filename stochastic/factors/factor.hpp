#pragma once

#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/stochastic/density/marginal.hpp>

#include <array>
#include <functional>
#include <optional>

namespace ritzkit::bayes {

inline constexpr const char* mass_where_posterior_has_none =
    "the posterior is zero in places where the product of factors has mass. Declare bounds that "
    "keep the parameters out of them.";

/// The points of the Gauss rule of each level.
inline constexpr std::array gauss_sizes{1, 2, 3, 4, 5, 6, 8, 10, 12, 15};

/// How finely a factor is tabulated, in the coordinate t of its grid.
struct Fineness {
  double widest_spacing, finest_spacing;
  double roughness;  ///< Asked of `Factor::roughness`.
  double depth;      ///< The grid ends where the mass has fallen by this in its logarithm.
};

/// A density of any shape in one free coordinate, as masses on a grid that follows it:
/// u = centre + width · c sinh(t / c) at equal steps in t, as in a `Chart`.
class Factor {
 public:
  using Function = std::function<Array(const Array& u)>;

  [[nodiscard]] static Factor normal(double mean, double sd, const Fineness& fineness);
  [[nodiscard]] static Factor point(double u);

  /// The density ∝ exp(−energy), on this factor's grid if that suits it. Throws SolveError.
  [[nodiscard]] Factor refitted(const Function& energy, const Fineness& fineness) const;

  /// The same shape about its mean, moved and widened.
  [[nodiscard]] Factor moved(double shift, double stretch) const;

  /// The points that have mass, and their masses.
  [[nodiscard]] const Rule& masses() const { return masses_; }
  [[nodiscard]] double mean() const { return mean_; }
  [[nodiscard]] double sd() const { return sd_; }
  [[nodiscard]] double entropy() const;

  /// How far the mass of every other point is from half, relatively. On a smooth density the
  /// error of the whole grid is below its square.
  [[nodiscard]] double roughness() const;

  /// The Gauss rule of this density, made when first needed.
  [[nodiscard]] const Rule& gauss(int level) const;

  [[nodiscard]] Cloud cloud() const;

  /// Between the points the density is interpolated, and it is zero beyond them.
  [[nodiscard]] Array log_density(const Array& u) const;
  [[nodiscard]] Array quantiles(const Array& probabilities) const;

 private:
  struct Grid {
    double centre = 0, width = 1, spacing = 1;
    Index below = 0, above = 0;  ///< The points on either side of the centre.

    [[nodiscard]] static Grid around(double centre, double width, const Fineness& fineness);
    [[nodiscard]] Index size() const { return below + above + 1; }
    [[nodiscard]] Array places() const;  ///< 0, 1, …

    /// At places along the grid, which need not be whole: u, and ln of its rate of change.
    [[nodiscard]] Array points(const Array& places) const;
    [[nodiscard]] Array log_volume(const Array& places) const;
    [[nodiscard]] Array places_of(const Array& u) const;
  };

  /// The density along the grid as an exponential on each of many small parts, which can be
  /// integrated and inverted exactly.
  struct FineTable {
    Array log_start, rises;  ///< The normalised logarithm where a part starts, and its change.
    Array masses;            ///< Up to a factor.
  };

  Factor(const Grid& grid, Array log_mass);
  [[nodiscard]] std::optional<Grid> better_grid(const Fineness& fineness) const;
  [[nodiscard]] FineTable fine_table() const;

  Grid grid_;
  Array log_mass_;  ///< Normalised.
  Rule masses_;
  double mean_ = 0, sd_ = 0;
  mutable std::vector<Rule> gauss_;
};

}  // namespace ritzkit::bayes
