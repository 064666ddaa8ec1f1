#pragma once

#include <ritzkit/stochastic/density/density.hpp>

#include <cstdint>
#include <optional>

/// Random draws from what a method found.
namespace ritzkit::bayes {

/// Of all draws together, which is 800 MB.
inline constexpr Index most_numbers_drawn = 100'000'000;

struct FreeDraws {
  Points u;  ///< One a row, in the free coordinates. The chains follow each other.
  Index chains = 1;
};

/// `count` independent draws of a density; 4000 if none is given.
///
/// Markov chains have their draws already. They give them all, or else equally many each at even
/// steps, so that there are at least `count`. If they have fewer, neighbours repeat.
[[nodiscard]] FreeDraws draw(const Density& density, std::optional<Index> count,
                             std::uint64_t seed);

/// A column for each of `model.reported()` at rows of free coordinates. The `actions` are in the
/// user's own terms.
[[nodiscard]] Points reported_values(const Model& model, const Points& u, const Vector& actions);

}  // namespace ritzkit::bayes
