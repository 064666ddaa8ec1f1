#pragma once

#include <ritzkit/common/variational/forward.hpp>

#include <algorithm>
#include <functional>
#include <limits>
#include <span>

/// The number in which the forward solver works: one value for each of eight θ, or for each of
/// eight directions at one θ. The lanes never mix.
namespace ritzkit::forward {

inline constexpr int lane_count = ForwardMap::lanes;

/// One vector register of this processor. A compiler keeps a longer vector in memory.
using Register = double __attribute__((vector_size(std::max(16, EIGEN_IDEAL_MAX_ALIGN_BYTES))));
using RegisterMask = decltype(Register{} < Register{});
inline constexpr int register_lanes = sizeof(Register) / sizeof(double);
inline constexpr int registers = lane_count / register_lanes;

/// `work` on the first register of each argument, then on the second, and so on.
template <class Result, class Work, class... Arguments>
[[gnu::always_inline]] inline Result by_registers(const Work& work, const Arguments&... arguments) {
  Result result;
#pragma GCC unroll 4
  for (int i = 0; i < registers; ++i) result.parts[i] = work(arguments.parts[i]...);
  return result;
}

/// A truth value in each lane.
struct Mask {
  RegisterMask parts[registers];

  [[nodiscard]] bool operator[](Index lane) const {
    return parts[lane / register_lanes][lane % register_lanes] != 0;
  }
  void clear(Index lane) { parts[lane / register_lanes][lane % register_lanes] = 0; }

  // clang-format off
  friend Mask operator&(const Mask& a, const Mask& b) { return by_registers<Mask>(std::bit_and(), a, b); }
  friend Mask operator|(const Mask& a, const Mask& b) { return by_registers<Mask>(std::bit_or(), a, b); }
  friend Mask operator~(const Mask& a)                { return by_registers<Mask>(std::bit_not(), a); }
  void operator&=(const Mask& other) { *this = *this & other; }
  void operator|=(const Mask& other) { *this = *this | other; }
  // clang-format on
};

/// As for a double, `Lanes{}` is zero.
struct Lanes {
  Register parts[registers];

  Lanes() = default;
  Lanes(double in_each) {
#pragma GCC unroll 4
    for (int i = 0; i < registers; ++i) parts[i] = in_each - Register{};
  }

  [[nodiscard]] double operator[](Index lane) const {
    return parts[lane / register_lanes][lane % register_lanes];
  }
  void set(Index lane, double x) { parts[lane / register_lanes][lane % register_lanes] = x; }

  // clang-format off
  friend Lanes operator+(const Lanes& a, const Lanes& b) { return by_registers<Lanes>(std::plus(), a, b); }
  friend Lanes operator-(const Lanes& a, const Lanes& b) { return by_registers<Lanes>(std::minus(), a, b); }
  friend Lanes operator*(const Lanes& a, const Lanes& b) { return by_registers<Lanes>(std::multiplies(), a, b); }
  friend Lanes operator/(const Lanes& a, const Lanes& b) { return by_registers<Lanes>(std::divides(), a, b); }
  friend Lanes operator-(const Lanes& a)                 { return by_registers<Lanes>(std::negate(), a); }
  friend Mask operator<(const Lanes& a, const Lanes& b)  { return by_registers<Mask>([](Register x, Register y) { return x < y; }, a, b); }
  friend Mask operator<=(const Lanes& a, const Lanes& b) { return by_registers<Mask>([](Register x, Register y) { return x <= y; }, a, b); }
  friend Mask operator==(const Lanes& a, const Lanes& b) { return by_registers<Mask>([](Register x, Register y) { return x == y; }, a, b); }
  friend Mask operator!=(const Lanes& a, const Lanes& b) { return ~(a == b); }
  friend Mask operator>(const Lanes& a, const Lanes& b)  { return b < a; }
  friend Mask operator>=(const Lanes& a, const Lanes& b) { return b <= a; }
  void operator+=(const Lanes& other) { *this = *this + other; }
  void operator-=(const Lanes& other) { *this = *this - other; }
  void operator*=(const Lanes& other) { *this = *this * other; }
  void operator/=(const Lanes& other) { *this = *this / other; }
  // clang-format on
};

inline Mask every_lane() { return ~Mask{}; }

inline bool any(const Mask& mask) {
  for (int lane = 0; lane < lane_count; ++lane) {
    if (mask[lane]) return true;
  }
  return false;
}

inline Lanes where(const Mask& mask, const Lanes& a, const Lanes& b) {
  return by_registers<Lanes>([](RegisterMask m, Register x, Register y) { return m ? x : y; }, mask,
                             a, b);
}
inline Lanes absolute(const Lanes& x) { return where(x < 0, -x, x); }
inline Lanes square_root(const Lanes& x) {
  Lanes root;
  using Numbers = Eigen::Array<double, lane_count, 1>;
  Numbers::Map(reinterpret_cast<double*>(root.parts)) =
      Numbers::Map(reinterpret_cast<const double*>(x.parts)).sqrt();
  return root;
}
inline Mask is_finite(const Lanes& x) { return absolute(x) <= std::numeric_limits<double>::max(); }

inline Lanes dot(std::span<const Lanes> a, std::span<const Lanes> b) {
  Lanes sum{};
  for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
  return sum;
}

}  // namespace ritzkit::forward
