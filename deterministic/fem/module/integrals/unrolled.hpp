#pragma once

#include <ritzkit/deterministic/fem/module/integrals/lanes.hpp>

#include <array>

namespace ritzkit::dirichlet::fem {

/// What `ShapeTable` does on n × … × n nodes and as many points, with every size known to the
/// compiler. The solver spends most of its time here, and a small cell then never leaves the
/// registers.
template <int dim, int n>
struct Unrolled {
  static constexpr int points = dim == 2 ? n * n : n * n * n;

  const double* values;       ///< Of the shape functions of one axis at its points; by columns.
  const double* derivatives;  ///< At the points, from the values there; by columns.

  void evaluate(const Lanes* nodal, Lanes* jet) const {
    sweep<0, false>(values, nodal, jet);
    sweep<1, false>(values, jet, jet);
    if constexpr (dim == 3) sweep<2, false>(values, jet, jet);
    sweep<0, false>(derivatives, jet, jet + points);
    sweep<1, false>(derivatives, jet, jet + 2 * points);
    if constexpr (dim == 3) sweep<2, false>(derivatives, jet, jet + 3 * points);
  }

  void integrate(Lanes* jet, Lanes* nodal) const {
    if constexpr (dim == 3) sweep<2, true, true>(derivatives, jet + 3 * points, jet);
    sweep<1, true, true>(derivatives, jet + 2 * points, jet);
    sweep<0, true, true>(derivatives, jet + points, jet);
    if constexpr (dim == 3) sweep<2, true>(values, jet, jet);
    sweep<1, true>(values, jet, jet);
    sweep<0, true>(values, jet, nodal);
  }

  template <int axis, bool transposed, bool add = false>
  [[gnu::always_inline]] static void sweep(const double* __restrict matrix, const Lanes* from,
                                           Lanes* to) {
    constexpr int step = std::array{1, n, n * n}[axis];
    for (int block = 0; block < points; block += n * step) {
      for (int first = block; first < block + step; ++first) {
        Lanes line[n];
        for (int c = 0; c < n; ++c) line[c] = from[first + c * step];
        for (int r = 0; r < n; ++r) {
          const auto entry = [&](int c) { return matrix[transposed ? r * n + c : c * n + r]; };
          Lanes sum = add ? to[first + r * step] + entry(0) * line[0] : entry(0) * line[0];
          for (int c = 1; c < n; ++c) sum += entry(c) * line[c];
          to[first + r * step] = sum;
        }
      }
    }
  }
};

}  // namespace ritzkit::dirichlet::fem
