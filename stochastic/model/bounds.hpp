#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>
#include <ritzkit/common/formula/formula.hpp>

#include <algorithm>
#include <limits>
#include <numbers>
#include <string>

namespace ritzkit::bayes {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double ln_2pi = 1.8378770664093454836;

/// The range of a parameter θ, and the rising map onto it from a free coordinate u:
///
///     θ = a + eᵘ,   θ = b − e⁻ᵘ,   θ = a + (b − a) / (1 + e⁻ᵘ).
struct Bounds {
  double lower = -infinity;
  double upper = infinity;

  [[nodiscard]] bool any() const { return lower > -infinity || upper < infinity; }
  [[nodiscard]] bool contains(double theta) const { return lower < theta && theta < upper; }
  [[nodiscard]] Bounds overlap(const Bounds& other) const {
    return {std::max(lower, other.lower), std::min(upper, other.upper)};
  }

  [[nodiscard]] Formula own(const Formula& u) const;        ///< θ(u)
  [[nodiscard]] Formula free(const Formula& theta) const;   ///< u(θ)
  [[nodiscard]] Formula log_slope(const Formula& u) const;  ///< ln dθ/du

  [[nodiscard]] Array own(const Array& u) const;
  [[nodiscard]] Array log_slope(const Array& u) const;
  [[nodiscard]] Array free(const Array& theta) const;  ///< u(θ); NaN outside the bounds.

  [[nodiscard]] double own(double u) const { return own(one(u))(0); }
  [[nodiscard]] double log_slope(double u) const { return log_slope(one(u))(0); }
  [[nodiscard]] double free(double theta) const { return free(one(theta))(0); }

  [[nodiscard]] std::string declaration(const std::string& name) const;  ///< "0 < p < 1"
  [[nodiscard]] std::string free_name(const std::string& name) const;    ///< "logit p"

 private:
  static Array one(double x) { return Array::Constant(1, x); }
};

}  // namespace ritzkit::bayes
