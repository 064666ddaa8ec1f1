#pragma once

#include <ritzkit/common/formula/formula.hpp>

#include <vector>

/// Formulas as sums of products, which is how they are simplified by hand.
namespace ritzkit {

/// factor · Π baseᵢ^exponentᵢ, in which no base is a product, a quotient or a constant.
struct PowerProduct {
  struct Power {
    Formula base;
    double exponent = 1;
  };
  double factor = 1;
  std::vector<Power> powers;

  PowerProduct() = default;
  explicit PowerProduct(const Formula& f) { multiply(f, 1); }

  /// Multiplies by f to a power, and merges equal bases.
  void multiply(const Formula& f, double exponent);

  [[nodiscard]] Formula formula() const;
};

/// The terms of a sum, with their signs. A product with just one sum in it is multiplied out.
[[nodiscard]] std::vector<Formula> summands(const Formula& f);

/// The same function, with equal factors cancelled and like terms collected.
[[nodiscard]] Formula simplified(const Formula& f);

/// Whether two formulas are the same but for the order of two summands or factors.
[[nodiscard]] bool same_formula(const Formula& a, const Formula& b);

}  // namespace ritzkit
