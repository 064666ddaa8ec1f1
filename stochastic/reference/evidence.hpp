#pragma once

#include <ritzkit/stochastic/density/lattice.hpp>
#include <ritzkit/stochastic/peaks/survey.hpp>

#include <memory>

namespace ritzkit::bayes {

inline constexpr int most_on_lattice = 3;  ///< Parameters.

/// An error in ln Z is a share of the mass. This much moves a mean by far less than 0.05 sd.
inline constexpr double lattice_tolerance = 1e-3;

/// The posterior on a lattice.
struct Quadrature {
  std::shared_ptr<const Lattice> lattice;
  double log_evidence = 0;  ///< ln Z
  double error = 0;         ///< An estimate of the error in ln Z.
  std::string improper;     ///< Why the integral diverges, if it does.

  [[nodiscard]] bool converged() const { return error < lattice_tolerance && improper.empty(); }
};

/// What a basis asks of the lattice, beyond what the posterior does.
struct Resolution {
  int points_per_axis = 0;
  std::optional<double> depth;
};

/// This spacing, or a finer one at which every peak has a few points across it.
[[nodiscard]] Array spacing_for(const Survey& survey, const Chart& chart, double spacing);

/// The share of the peaks that the lattice misses. They leave no roughness to show for it.
[[nodiscard]] double share_between_points(const Survey& survey, const Lattice& lattice);

/// Integrates exp(−E) over all the peaks, refining each axis until the rule agrees with its every
/// other point, or until the work would take too long. Throws SolveError if no lattice fits.
[[nodiscard]] Quadrature integrate(const Model& model, const Energy& energy, const Survey& survey,
                                   const Normal& gaussian_fit, const Resolution& resolution = {});

}  // namespace ritzkit::bayes
