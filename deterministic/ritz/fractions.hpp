#pragma once

#include <ritzkit/common/variational/functional.hpp>
#include <ritzkit/common/variational/value.hpp>
#include <ritzkit/deterministic/domain/domain.hpp>

#include <boost/multiprecision/cpp_int.hpp>

#include <optional>
#include <vector>

/// Integrals in exact fractions. They take a box or a polygon with rational corners, and formulas
/// that are piecewise polynomials with rational coefficients.
namespace ritzkit::dirichlet {

using Fraction = boost::multiprecision::number<boost::multiprecision::cpp_rational_backend,
                                               boost::multiprecision::et_off>;
using FractionTable = std::vector<std::vector<Fraction>>;

/// constant + Σ linearᵢ aᵢ + Σ formᵢⱼ aᵢaⱼ, for the function Σ aᵢuᵢ. Only the lower triangle of the
/// form is kept, and `linear` is cut short at the first uᵢ that is no rational polynomial.
struct ExactQuadratic {
  Fraction constant;
  std::vector<Fraction> linear;
  FractionTable form;

  explicit ExactQuadratic(std::size_t n) : linear(n), form(n, std::vector<Fraction>(n)) {}
};

/// A quadratic functional of any order on the span of the functions.
[[nodiscard]] std::optional<ExactQuadratic> exact_quadratic(const Domain& domain,
                                                            const Functional& functional,
                                                            const std::vector<Formula>& functions);

/// ∫ f over the domain or a part of its boundary. A box may be flat along any axis, even a point.
[[nodiscard]] std::optional<Fraction> exact_integral(const Domain& domain, const Formula& f,
                                                     std::optional<int> part = {});

/// The solution by Gauss's elimination; empty if the matrix is singular.
[[nodiscard]] std::vector<Fraction> eliminate(FractionTable rows, const std::vector<Fraction>& rhs);

/// As strings such as "-53/18".
[[nodiscard]] Value texts(const std::vector<Fraction>& fractions);
[[nodiscard]] Value texts(const FractionTable& rows);

}  // namespace ritzkit::dirichlet
