#pragma once

#include <ritzkit/stochastic/maps/sparse_map.hpp>

#include <cstdint>

/// Draws of a standard normal z in many dimensions. They come in opposite pairs: the second half of
/// the rows is minus the first.
namespace ritzkit::bayes {

/// Independent pairs, the same for one seed.
[[nodiscard]] Points opposite_draws(Index count, int dimension, std::uint64_t seed);

/// Draws that integrate a sparse quadratic exactly under a map, however many more the dimensions
/// are than the draws. Each zₖ has a mean square of 1 and is orthogonal to the deviations of its
/// `neighbours`, the parents that the energy gives it, so Takahashi's recursion holds for the
/// draws' own covariance. That needs `draws_per_regressor`; further neighbours are left to chance.
[[nodiscard]] Points matched_draws(const SparseMap& map, const Vector& coefficients,
                                   const Parents& neighbours, Index count);

/// A pair for each regressor, and as many again to choose zₖ from.
inline constexpr Index draws_per_regressor = 4;

}  // namespace ritzkit::bayes
