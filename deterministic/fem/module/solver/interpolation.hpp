#pragma once

#include <ritzkit/deterministic/fem/module/integrals/basis.hpp>
#include <ritzkit/deterministic/fem/module/integrals/batches.hpp>

namespace ritzkit::dirichlet::fem {

/// The map P from a space into one of higher degree on the same mesh, which contains it.
class Interpolation {
 public:
  Interpolation(std::shared_ptr<const NodalSpace> low, std::shared_ptr<const NodalSpace> high);

  /// to = P from. The hanging values of `from` are set first.
  void apply(Vector& from, Vector& to) const;

  /// to = Pᵀ from, in the rows of the free nodes. `from` is used up.
  void apply_transposed(Vector& from, Vector& to) const;

 private:
  std::shared_ptr<const NodalSpace> low_, high_;
  ShapeTable basis_;  ///< The low one, at the nodes of the high one.
  Batches batches_;
};

}  // namespace ritzkit::dirichlet::fem
