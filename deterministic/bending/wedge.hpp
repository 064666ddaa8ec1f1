#pragma once

#include <ritzkit/deterministic/ritz/geometry.hpp>

#include <array>
#include <vector>

/// The deflections of an unloaded wedge of plate, after Williams. With λ = z + 1,
///
///     w = r^λ f(θ),   f = A cos (z + 1)θ + B sin (z + 1)θ + C cos (z − 1)θ + D sin (z − 1)θ
///
/// is biharmonic. Each edge puts two conditions on f, and z, which may be complex, is a root of
/// their determinant. Between two supported edges at an angle α, the least λ is π/α.
namespace ritzkit::dirichlet::bending {

enum class Hold { free, supported, clamped };

struct WedgePlate {
  double angle = 0;
  std::array<Hold, 2> edges{};  ///< At θ = −angle/2 and at θ = angle/2.
  double poisson = 0;           ///< ν, which only a free edge feels.
};

struct WedgeDeflection {
  Formula function;
  double exponent = 0;  ///< The real part of λ.
};

/// Those with a finite energy and an exponent below `highest`, other than polynomials, in the
/// coordinate r e^(iθ). A complex one gives its real and its imaginary part.
[[nodiscard]] std::vector<WedgeDeflection> wedge_deflections(const WedgePlate& wedge,
                                                             const ComplexFormula& position,
                                                             double highest);

}  // namespace ritzkit::dirichlet::bending
