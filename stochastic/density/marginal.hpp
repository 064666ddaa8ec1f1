#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>

#include <array>
#include <vector>

namespace ritzkit::bayes {

/// A density as weighted points, in the free coordinates.
struct Cloud {
  Points points;
  Array weights;  ///< They add up to 1.

  /// If the points form a lattice: the next point along each axis, or −1. Else empty.
  Eigen::ArrayXXi next;
};

/// The cubic on [0, 1] through values at −1, 0, 1, 2; the straight line if those are not smooth.
class Cubic {
 public:
  Cubic(double before, double from, double to, double after, double most_bend);

  [[nodiscard]] double operator()(double s) const {
    return c_[0] + s * (c_[1] + s * (c_[2] + s * c_[3]));
  }

 private:
  std::array<double, 4> c_;
};

/// The distribution of one quantity under a cloud.
///
/// A lattice that integrates smooth functions to ten digits gives P(f ≤ c) to only one. So f and
/// the logarithm of the weight are interpolated along the lines of the lattice, and each line is
/// integrated up to the place where f crosses c.
class Marginal {
 public:
  Marginal(const Cloud& cloud, const Array& values);

  [[nodiscard]] double cdf(double c) const;
  [[nodiscard]] double quantile(double probability) const;

 private:
  /// The stretch between two neighbours.
  struct Piece {
    Cubic value, log_weight;
    double low, high, mass;
    double mass_before = 0, highest_yet = 0;  ///< Over the pieces in their order.
  };
  [[nodiscard]] static double mass_below(const Piece& piece, double c);

  std::vector<Piece> pieces_;  ///< By their lowest value.
  double total_ = 0;
};

/// The least values below which these ascending fractions of the weight lie.
[[nodiscard]] std::vector<double> point_quantiles(const Array& values, const Array& weights,
                                                  const std::vector<double>& probabilities);

}  // namespace ritzkit::bayes
