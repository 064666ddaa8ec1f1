#pragma once

#include <ritzkit/common/basis/quadrature.hpp>

#include <functional>

/// The Kullback–Leibler divergence. It is zero if q = p and positive otherwise, and it is infinite
/// if q has mass where p has none.
namespace ritzkit::bayes {

/// Σ qᵢ ln(qᵢ / pᵢ), of two lists of weights, which are normalised first. Throws InputError if
/// their lengths differ, a weight is negative or all are zero.
[[nodiscard]] double divergence(const Array& q, const Array& p);

/// ∫ q ln(q / p), of two densities by a rule that covers both, such as `composite_gauss`. A row's
/// trial function will do: `std::cref(*row.trial)`.
using DensityFunction = std::function<Array(const Points&)>;
[[nodiscard]] double divergence(const DensityFunction& q, const DensityFunction& p,
                                const Rule& rule);

}  // namespace ritzkit::bayes
