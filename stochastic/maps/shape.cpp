#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/stochastic/maps/shape.hpp>

#include <array>
#include <cmath>

namespace ritzkit::bayes {
namespace {

/// a: S bends over the two standard deviations that hold the bulk.
constexpr double bend = 2;

const Rule& shape_rule() { return hermite_rule(1, 48); }

struct ShapeConstants {
  double mean_radius;  ///< r̄ = E r
  double tail_share;   ///< κ = E a z² / r
};

const ShapeConstants& shape_constants() {
  static const ShapeConstants constants = [] {
    const Array squares = shape_rule().points.col(0).square(), r = (bend * bend + squares).sqrt();
    const Array& weights = shape_rule().weights;
    return ShapeConstants{(weights * r).sum(), (weights * bend * squares / r).sum()};
  }();
  return constants;
}

}  // namespace

Shape::Shape(const Eigen::Ref<const Vector>& coefficients, const Array& z) : z_(z) {
  if (coefficients.size() == 0) {
    value_ = z;
    slope_.setOnes(z.size());
    return;
  }
  const auto& [mean_radius, tail_share] = shape_constants();
  skew_ = coefficients(0);
  r_ = (bend * bend + z.square()).sqrt();
  value_ = std::cosh(skew_) * z + std::sinh(skew_) * (r_ - mean_radius);
  slope_ = std::cosh(skew_) + std::sinh(skew_) * z / r_;
  if (coefficients.size() == 1) return;
  tails_ = coefficients(1);
  const double scale = std::exp(-tail_share * tails_);
  value_ = scale * (value_ + std::expm1(tails_) * bend * z / r_);
  slope_ = scale * (slope_ + std::expm1(tails_) * (bend / r_).cube());
}

Shape::Change Shape::change(Index i) const {
  const auto& [mean_radius, tail_share] = shape_constants();
  const double scale = std::exp(-tail_share * tails_);
  if (i == 0) {
    const double even = scale * std::cosh(skew_), odd = scale * std::sinh(skew_);
    return {odd * z_ + even * (r_ - mean_radius), odd + even * z_ / r_};
  }
  const double weight = scale * std::exp(tails_);
  return {weight * bend * z_ / r_ - tail_share * value_,
          weight * (bend / r_).cube() - tail_share * slope_};
}

/// Moving z by v(z) has the score z v − v′, whose variance is E v² + E v′².
double Shape::information(Index i) {
  static const std::array<double, 2> values = [] {
    const Shape identity(Vector::Zero(2), shape_rule().points.col(0));
    const auto of = [&](Index k) {
      const Change v = identity.change(k);
      return (shape_rule().weights * (v.value.square() + v.slope.square())).sum();
    };
    return std::array{of(0), of(1)};
  }();
  return values.at(i);
}

/// By bisection in asinh z, which reaches any size.
Array Shape::inverse(const Eigen::Ref<const Vector>& coefficients, const Array& values) {
  if (coefficients.size() == 0) return values;
  constexpr double reach = 32, last_digit = 1e-16;
  Array t = Array::Zero(values.size());
  for (double step = reach / 2; step > last_digit; step /= 2)
    t += step * (values - Shape(coefficients, t.sinh()).value()).sign();
  return t.sinh();
}

}  // namespace ritzkit::bayes
