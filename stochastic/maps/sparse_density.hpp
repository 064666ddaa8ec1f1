#pragma once

#include <ritzkit/stochastic/density/density.hpp>
#include <ritzkit/stochastic/maps/sparse_map.hpp>
#include <ritzkit/stochastic/model/energy.hpp>

namespace ritzkit::bayes {

/// The image of a standard normal under a sparse map.
class SparseDensity : public MappedDensity {
 public:
  SparseDensity(std::shared_ptr<const Model> model, SparseMap map, Vector coefficients);

  [[nodiscard]] const SparseMap& map() const { return map_; }
  [[nodiscard]] const Vector& coefficients() const { return coefficients_; }

  [[nodiscard]] Array log_density(const Points& u) const override;
  [[nodiscard]] Image image(const Points& z) const override;
  [[nodiscard]] Cloud scatter() const override;

  /// Exact for a Gaussian.
  [[nodiscard]] std::optional<Cloud> margin(int coordinate) const override;

 private:
  SparseMap map_;
  Vector coefficients_;
  Array sd_;  ///< Empty unless it is a Gaussian.
};

[[nodiscard]] std::shared_ptr<const SparseDensity> sparse_density(
    std::shared_ptr<const Model> model, const SparseNormal& normal);

/// Of each coordinate given all the others. They are those of the Gaussian's mean field.
[[nodiscard]] Array conditional_sd(const SparseNormal& normal);

struct FreeEnergy {
  double value = 0;
  double error = 0;  ///< Its standard error.
  bool exact = false;
};

/// F = E_q[E + ln q], as the mean over independent draws that no fit has seen. They are the same
/// for every density, so a difference of two F is known better than either.
///
/// The `frame` is a Gaussian near the posterior, with all the parents that the energy gives. A
/// Gaussian q with fewer has its divergence from the frame taken exactly, which leaves the draws
/// only what is not quadratic in E. For a quadratic energy F is exact.
[[nodiscard]] FreeEnergy free_energy(const SparseDensity& density, const Energy& energy,
                                     const SparseNormal& frame);

}  // namespace ritzkit::bayes
