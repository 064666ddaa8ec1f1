#pragma once

#include <ritzkit/deterministic/fem/module/integrals/regions.hpp>

namespace ritzkit::dirichlet::fem {

/// With fluxes alone, K A = b has a solution only if the entries of b add up to zero, and then it
/// has one for each added constant. These are the projections onto such b, and onto ∫ φ = 0.
class MeanZero {
 public:
  /// No node of the space is fixed.
  MeanZero(const Regions& regions, std::shared_ptr<const NodalSpace> space);

  /// Takes a uniform source off the integrals against the shape functions of all nodes,
  void balance(Vector& load) const { subtract_uniform(volumes_, load); }

  /// or of the free nodes.
  void balance_closed(Vector& load) const { subtract_uniform(closed_volumes_, load); }

  /// Takes its mean off a function.
  void centre(Vector& values) const;

 private:
  [[nodiscard]] double total(const Vector& integrals) const;
  void subtract_uniform(const Vector& volumes, Vector& load) const;

  std::shared_ptr<const NodalSpace> space_;
  Vector volumes_, closed_volumes_;  ///< ∫ Φᵢ
  double volume_;
};

}  // namespace ritzkit::dirichlet::fem
