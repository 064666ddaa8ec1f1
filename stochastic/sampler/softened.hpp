#pragma once

#include <ritzkit/stochastic/model/energy.hpp>

namespace ritzkit::bayes {

/// A scale τ that may well be zero has a long tail in u = ln τ, from which a chain is slow to
/// return. With τ = c ln(1 + eᵗ) and c below τ's spread, t is τ itself over most of the mass, and
/// the tail is short. The other coordinates have t = u.
class SoftenedScales {
 public:
  SoftenedScales() = default;

  /// For those of the `logarithms` whose draws `u` are wide and lean towards zero.
  SoftenedScales(const Points& u, const std::vector<int>& logarithms);

  [[nodiscard]] bool has(int coordinate) const;
  [[nodiscard]] Points expand(Points t) const;              ///< u
  [[nodiscard]] Points compress(Points u) const;            ///< t
  [[nodiscard]] Array log_jacobian(const Points& t) const;  ///< ln |∂u/∂t|

  /// The derivatives of E − ln |∂u/∂t| in t: from the gradient of E in u, and as a mean over rows.
  [[nodiscard]] Points pull_back(const Points& t, Points gradient) const;
  [[nodiscard]] SparseMatrix mean_hessian(const Energy& energy, const Points& t) const;

 private:
  struct Axis {
    int column;
    double log_unit;  ///< ln c
  };
  std::vector<Axis> axes_;
};

}  // namespace ritzkit::bayes
