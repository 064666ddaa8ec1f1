#pragma once

#include <ritzkit/common/variational/solve.hpp>

#include <stop_token>
#include <vector>

/// Where Newton's method starts on a functional that need not be convex, nor finite at the lift.
namespace ritzkit::dirichlet {

/// F along Φ₀ + AΦ₁, for A of both signs and over many orders of magnitude.
class Ray {
 public:
  /// `unit` is the A at which AΦ₁ has the size 1.
  Ray(const StationaritySystem& system, double unit);

  /// The A of its lowest local minima; or if it has none, an A at which F is finite, if any.
  [[nodiscard]] const std::vector<double>& starts() const { return starts_; }

  /// Whether F is clearly below this value somewhere on it.
  [[nodiscard]] bool passes_below(double functional) const;

 private:
  std::vector<double> starts_;
  double least_ = 0;
};

/// The wanted start, unless F or its derivative is not finite there.
[[nodiscard]] Vector admissible_start(const StationaritySystem& system, Vector wanted,
                                      const Ray& ray);

/// Of the wanted start and those of the ray, the one from which F falls to the lowest minimum.
[[nodiscard]] Vector best_start(const StationaritySystem& system, const Vector& wanted,
                                const Ray& ray, const std::stop_token& stop);

/// Whether a solve shows that F goes on falling as the coefficients grow without limit.
[[nodiscard]] bool runs_away(const StationaritySystem& system, const Solution& solution);

}  // namespace ritzkit::dirichlet
