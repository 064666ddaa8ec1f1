#pragma once

#include <ritzkit/common/formula/formula.hpp>

#include <array>

namespace ritzkit {

/// The values of an argument on a block of points. Point i is at `data[i & mask]`, so a mask of
/// 0 serves one value to every point; that value then fills the first `lanes` places.
struct Operand {
  const double* data;
  int mask;
};

/// The most numbers in a vector register. Blocks are aligned to, and padded to, this many.
inline constexpr int lanes = 8;

/// The arithmetic of one operation, at a point and on a block. Unused arguments are ignored.
struct Kernel {
  double (*point)(double a, double b, double c);
  void (*block)(const std::array<Operand, 3>& arguments, int count, double* result);
};

/// For every operation but `constant`, `variable` and `external`.
[[nodiscard]] Kernel kernel(Op op);

}  // namespace ritzkit
