#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>
#include <ritzkit/common/formula/formula.hpp>

#include <vector>

namespace ritzkit {

/// Functions of one variable at some points: entry (i, k) is function k at point i.
struct Tabulation {
  Points values;
  Points derivatives;
};

/// P₀ … P_degree by (k + 1) Pₖ₊₁ = (2k + 1) x Pₖ − k Pₖ₋₁. On [−1, 1], ∫ Pₖ² = 2 / (2k + 1).
[[nodiscard]] Tabulation legendre(const Array& x, int degree);

/// As formulas, the first `count` polynomials that are orthogonal on [−1, 1] under (1 − x²)^a and
/// are 1 at x = 1. They are Legendre's for a = 0, and multiples of his derivatives for a = 1.
[[nodiscard]] std::vector<Formula> ultraspherical(const Formula& x, int count, int a);

/// H₀ … H_degree, orthonormal under the standard normal density:
/// √(k + 1) Hₖ₊₁ = x Hₖ − √k Hₖ₋₁.
[[nodiscard]] Tabulation hermite(const Array& x, int degree);

/// The polynomials that are 1 at one of the distinct `nodes` and 0 at the others.
[[nodiscard]] Tabulation lagrange(const Array& x, const Array& nodes);
[[nodiscard]] std::vector<Formula> lagrange_formulas(const Formula& x, const Array& nodes);

/// The exponents of all monomials in `dimension` variables up to a total degree, lowest degree
/// first, so that the list for one degree starts the list for the next.
[[nodiscard]] std::vector<std::vector<int>> total_degree(int dimension, int degree);

}  // namespace ritzkit
