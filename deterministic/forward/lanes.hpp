#pragma once

#include <ritzkit/common/variational/forward.hpp>

#include <limits>
#include <span>

// Without AVX-512 these vectors are passed in memory, of which the compiler would warn.
#pragma GCC diagnostic ignored "-Wpsabi"

/// The number in which the forward solver works: one value for each of eight θ, or for each of
/// eight directions at one θ. The lanes never mix.
namespace ritzkit::forward {

inline constexpr int lane_count = ForwardMap::lanes;

using Lanes = double __attribute__((vector_size(sizeof(double) * lane_count)));
using Mask = decltype(Lanes{} < Lanes{});  ///< A truth value in each lane.

inline Lanes broadcast(double x) { return x - Lanes{}; }
inline Mask every_lane() { return ~Mask{}; }

inline bool any(const Mask& mask) {
  for (int lane = 0; lane < lane_count; ++lane) {
    if (mask[lane] != 0) return true;
  }
  return false;
}

inline Lanes where(const Mask& mask, const Lanes& a, const Lanes& b) { return mask ? a : b; }
inline Lanes absolute(const Lanes& x) { return where(x < 0, -x, x); }
inline Mask is_finite(const Lanes& x) { return absolute(x) <= std::numeric_limits<double>::max(); }

inline Lanes dot(std::span<const Lanes> a, std::span<const Lanes> b) {
  Lanes sum{};
  for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
  return sum;
}

}  // namespace ritzkit::forward
