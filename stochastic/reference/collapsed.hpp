#pragma once

#include <ritzkit/stochastic/density/lattice.hpp>
#include <ritzkit/stochastic/peaks/survey.hpp>

namespace ritzkit::bayes {

/// The posterior with its Gaussian parameters w integrated out in closed form. Given the others, v,
/// the energy is a quadratic in w with least value E(m, v) and second derivative H, so
///
///     −ln ∫ exp(−E) dw = E(m, v) + ½ ln det (H / 2π).
///
/// A regression keeps only its nonlinear parameters and a normal hierarchy only its scales. The
/// curved ridges and funnels between w and v are gone.
class Collapsed {
 public:
  /// Nothing unless some parameters are Gaussian and some are not.
  [[nodiscard]] static std::optional<Collapsed> of(const Model& model, const Energy& energy);

  [[nodiscard]] const std::vector<int>& kept() const { return kept_; }  ///< The coordinates v.
  [[nodiscard]] double cost() const;  ///< Roughly the operations for one gradient.

  /// Whether quadrature over v takes little time beside a fit, and can serve as a routine check.
  [[nodiscard]] bool is_quickly_integrated() const;

  /// At rows of v. NaN where round-off has destroyed H.
  [[nodiscard]] Array energy(const Points& v) const;
  [[nodiscard]] Jet gradient(const Points& v) const;

  /// Rows of all coordinates, with w drawn from its Gaussian given v.
  [[nodiscard]] Points complete(const Points& v, std::uint64_t seed) const;

  /// The sd of every parameter, in the user's coordinates, from a rule over v.
  [[nodiscard]] Array spreads(const Model& model, const Cloud& cloud) const;

  [[nodiscard]] Normal project(const Normal& normal) const;  ///< Its marginal in v.

 private:
  struct Conditional {
    Points mean;               ///< Rows of all coordinates.
    std::vector<Matrix> axes;  ///< Of w at each point: B with B Bᵀ = H⁻¹.
    Array energy;
  };
  Collapsed(Energy energy, std::vector<int> gaussian);
  [[nodiscard]] Conditional conditional(const Points& v) const;

  Energy energy_;
  std::vector<int> gaussian_, kept_;
};

/// ln Z and how far it may be off.
struct Evidence {
  double log = 0;
  double error = 0;
};

/// The collapsed posterior on a coarse lattice.
struct CollapsedQuadrature {
  Evidence evidence;
  Lattice lattice;  ///< In v.
};

/// Over these peaks of the whole posterior, and any others along the axes of its scales. Nothing
/// for more than three coordinates, or if a lattice of an affordable size does not converge.
[[nodiscard]] std::optional<CollapsedQuadrature> integrate(const Model& model,
                                                           const Collapsed& collapsed,
                                                           const std::vector<Peak>& peaks);

}  // namespace ritzkit::bayes
