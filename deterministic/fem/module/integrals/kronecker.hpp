#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>
#include <ritzkit/deterministic/fem/module/integrals/lanes.hpp>

namespace ritzkit::dirichlet::fem {

/// The product … ⊗ M₁ ⊗ M₀ of small matrices, applied one axis at a time. This sum factorisation
/// takes d·nᵈ⁺¹ operations where the whole matrix would take n²ᵈ. A simplex has a single factor.
class Kronecker {
 public:
  Kronecker() = default;
  explicit Kronecker(const std::vector<Matrix>& factors);

  /// to = M from, or to += M from. `scratch` has room for twice the longer of the two.
  void apply(const Lanes* from, Lanes* to, Lanes* scratch, bool add = false) const {
    for (std::size_t s = 0; s + 1 < sweeps_.size(); ++s) {
      Lanes* between = scratch + s % 2 * longest_;
      sweeps_[s].run(sweeps_[s], from, between, false);
      from = between;
    }
    sweeps_.back().run(sweeps_.back(), from, to, add);
  }

  /// One factor, on each line along its axis: `inner` lines side by side, in `outer` blocks.
  struct Sweep {
    void (*run)(const Sweep&, const Lanes* from, Lanes* to, bool add);
    int rows, columns, inner, outer;
    std::vector<double> entries;  ///< Row by row.
  };

 private:
  std::vector<Sweep> sweeps_;
  std::size_t longest_ = 0;
};

[[nodiscard]] std::vector<Matrix> transposed(std::vector<Matrix> factors);

}  // namespace ritzkit::dirichlet::fem
