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

/// The matrix of a box with constant data is made of those of one axis, the mass M and the
/// stiffness S. In the plane it is k₀ M ⊗ S + k₁ S ⊗ M + m M ⊗ M, which takes half of the sweeps.
template <int dim, int n>
struct Separable {
  using Sweeps = Unrolled<dim, n>;
  static constexpr int nodes = Sweeps::points;

  const double* mass;
  const double* stiffness;

  void multiply(const std::array<Lanes, dim>& k, const Lanes& m, const Lanes* from,
                Lanes* to) const {
    Lanes massed[nodes];  // `from` times M along the axes so far.
    Sweeps::template sweep<0, false>(mass, from, massed);
    for (int i = 0; i < nodes; ++i) to[i] = m * massed[i];
    add_stiffness<0>(k[0], from, to);
    Sweeps::template sweep<1, false>(mass, to, to);
    add_stiffness<1>(k[1], massed, to);
    if constexpr (dim == 3) {
      Sweeps::template sweep<1, false>(mass, massed, massed);
      Sweeps::template sweep<2, false>(mass, to, to);
      add_stiffness<2>(k[2], massed, to);
    }
  }

  /// S acts on the rises from the first node of a line. On the values themselves, the round-off in
  /// its rows would act as a reaction that grows like h⁻².
  template <int axis>
  [[gnu::always_inline]] void add_stiffness(const Lanes& k, const Lanes* from, Lanes* to) const {
    constexpr int step = std::array{1, n, n * n}[axis];
    for (int block = 0; block < nodes; block += n * step) {
      for (int first = block; first < block + step; ++first) {
        Lanes rises[n];
        for (int c = 1; c < n; ++c) rises[c] = k * (from[first + c * step] - from[first]);
        for (int r = 0; r < n; ++r) {
          Lanes sum = to[first + r * step];
          for (int c = 1; c < n; ++c) sum += stiffness[c * n + r] * rises[c];
          to[first + r * step] = sum;
        }
      }
    }
  }
};

}  // namespace ritzkit::dirichlet::fem
