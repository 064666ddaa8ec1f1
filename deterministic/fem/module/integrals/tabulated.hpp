#pragma once

#include <ritzkit/deterministic/fem/module/integrals/jets.hpp>

namespace ritzkit::dirichlet::fem {

/// Some numbers for each point of each batch, or for each batch if its points all have the same.
/// Copies share them.
struct PointField {
  PointField() = default;
  PointField(int batches, int points, int width, bool varies)
      : step(varies ? width : 0),
        size(varies ? points * width : width),
        values(new Lanes[size * batches]) {}
  [[nodiscard]] Lanes* at(int batch, int q = 0) const {
    return values.get() + size * batch + step * q;
  }

  int step = 0;
  std::size_t size = 0;
  std::shared_ptr<Lanes[]> values;
};

/// The place of entry (a, b) of a symmetric matrix that is stored as a triangle.
[[nodiscard]] constexpr int packed(int a, int b) {
  return a < b ? b * (b + 1) / 2 + a : a * (a + 1) / 2 + b;
}

/// Any symmetric form on a region, carried to the reference cell:
///
///     ∫ G ∇Φᵢ·∇Φⱼ + m ΦᵢΦⱼ + w·∇(ΦᵢΦⱼ).
///
/// It serves the spaces of every degree on the mesh. A coefficient that is zero has no values.
struct TabulatedForm {
  Region region;
  PointField metric, mass, mixed;  ///< G, m and w
};

/// ∫ Σ aₐᵦ DₐΦᵢ DᵦΦⱼ on each region of the support, where D₀ is the identity and the others are the
/// derivatives along the axes. The symmetric `a` comes row by row, and may depend on u.
[[nodiscard]] std::vector<TabulatedForm> tabulate_form(const NodalSpace& space,
                                                       const Support& support,
                                                       const std::vector<Formula>& a,
                                                       const Vector& u);

}  // namespace ritzkit::dirichlet::fem
