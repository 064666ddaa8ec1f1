#pragma once

#include <ritzkit/stochastic/reference/collapsed.hpp>
#include <ritzkit/stochastic/sampler/split.hpp>

namespace ritzkit::bayes {

/// Bennett's estimate of ln Z, which is Meng and Wong's optimal bridge. `forward` has the work R
/// at independent draws of q, and `backward` at draws of the posterior, in the order of their
/// chains. Nothing if the two hardly overlap.
[[nodiscard]] std::optional<Evidence> bridge(const Array& forward, const Array& backward);

struct Annealing {
  Index draws = 2048;     ///< From either end.
  double step = 0.3;      ///< Of the paths.
  double operations = 0;  ///< That annealing may take; with none, there is the plain bridge alone.
  std::uint64_t seed = 1;
};

/// ln Z from draws `u` of the posterior, which must have had no part in choosing the Gaussian.
///
/// Among many parameters the two may have no draws in common. Then chains are annealed from each
/// to the other through the densities q exp(−βR), and the work ∫ R dβ takes the place of R. By
/// Crooks' theorem the same estimate holds, and slower annealing brings the two works together.
[[nodiscard]] std::optional<Evidence> bridge_evidence(const Remainder& remainder, const Points& u,
                                                      const Annealing& annealing);

/// Draws of a density that vanishes far out have E[∂E/∂z] = 0 and E[z ∂E/∂z] = 1 along every axis
/// (Stein's identities). Chains that agree with each other but keep out of some part of the mass
/// break them. This is the largest miss, in standard errors.
[[nodiscard]] double stein_discrepancy(const Remainder& remainder, const Points& u);

}  // namespace ritzkit::bayes
