#pragma once

#include <ritzkit/common/variational/system.hpp>
#include <ritzkit/stochastic/families/triangular_map.hpp>
#include <ritzkit/stochastic/model/energy.hpp>

namespace ritzkit::bayes {

/// ∂F/∂A = 0 for q = the image of a standard normal under a map u(z; A):
///
///     F(A) = E_z[ E(u(z)) + ln q(u(z)) ],
///
/// by a fixed rule in z, so that F is a smooth function and Newton's method applies. Its second
/// derivative is exact. A small one is assembled; a large one is only ever multiplied by vectors.
class MapSystem : public StationaritySystem {
 public:
  /// `map` and `rule` must outlive it. With `one_minimum`, a large system looks for no saddle.
  MapSystem(Energy energy, const TriangularMap& map, const Rule& rule, bool one_minimum,
            int most_products);

  [[nodiscard]] double functional(const Vector& coefficients) const override;
  [[nodiscard]] Linearisation linearise(const Vector& coefficients) const override;

 private:
  struct State;
  [[nodiscard]] Points energy_curvature(State& state, const Points& directions) const;
  [[nodiscard]] Vector hessian_times(State& state, const Vector& v) const;

  Energy energy_;
  MapAtPoints at_;
  const Array& weights_;
  bool one_minimum_;
  int most_products_;        ///< With the Hessian, in one step by conjugate gradients.
  mutable Points hessians_;  ///< Of the energy, in few dimensions.
  mutable Vector tabulated_at_;
};

/// The same F for a Gaussian, with the paper's coefficients: the mean, then the lower triangle of
/// the covariance by columns, or its diagonal alone. For fixed steps, which depend on that choice.
class MomentSystem : public StationaritySystem {
 public:
  MomentSystem(Energy energy, const Rule& rule, bool diagonal);

  [[nodiscard]] Vector coefficients(const Normal& normal) const;
  [[nodiscard]] std::optional<Normal> normal(const Vector& coefficients) const;

  [[nodiscard]] double functional(const Vector& coefficients) const override;
  [[nodiscard]] Linearisation linearise(const Vector& coefficients) const override;

 private:
  [[nodiscard]] Vector residual(const Vector& coefficients) const;

  Energy energy_;
  const Rule& rule_;
  std::vector<std::pair<int, int>> entries_;  ///< Of the covariance.
};

}  // namespace ritzkit::bayes
