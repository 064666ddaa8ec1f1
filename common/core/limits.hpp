#pragma once

#include <cstddef>

/// Limits on input of any kind. docs/limits.md lists them with those of the two sides.
namespace ritzkit::limits {

inline constexpr std::size_t study_bytes = 16 << 20;
inline constexpr std::size_t data_bytes = 256 << 20;
inline constexpr int brackets = 100;        ///< Open at once in a formula.
inline constexpr int formula_depth = 1000;  ///< Operations in a chain, definitions expanded.
inline constexpr int graph_depth = 10'000;  ///< The same, derivatives included.
inline constexpr int range_length = 1000;
inline constexpr int sweep_points = 10'000;
inline constexpr int iterations = 1'000'000;

}  // namespace ritzkit::limits
