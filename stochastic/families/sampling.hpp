#pragma once

#include <ritzkit/stochastic/families/methods.hpp>
#include <ritzkit/stochastic/families/posterior.hpp>
#include <ritzkit/stochastic/reference/chains.hpp>

namespace ritzkit::bayes {

/// Whether so many draws can be trusted, as far as they themselves can tell.
[[nodiscard]] bool passes_checks(const Mixing& worst, Index divergences, Index draws);

/// Of one parameter; a sum of them is the worst of each.
struct Diagnosis {
  Mixing worst;
  double error = 0;  ///< The largest standard error of a mean or an sd, in units of the sd.

  void operator+=(const Diagnosis& other);
};

struct Sample {
  Points draws;  ///< In the order of `Chains::draws`.
  Index transitions = 0, divergences = 0;
  Diagnosis diagnosis;
  bool collapsed = false;            ///< Whether the Gaussian parameters were integrated out.
  bool contradicted = false;         ///< Whether the draws break Stein's identities.
  std::optional<Evidence> evidence;  ///< Unless the posterior has an exact one.

  /// Whether the chains are of any use, and whether they can be trusted.
  [[nodiscard]] bool has_mixed() const;
  [[nodiscard]] bool passes() const {
    return passes_checks(diagnosis.worst, divergences, transitions) && !contradicted;
  }
};

/// Draws from all peaks. Where the chains diverge or crawl, or quadrature contradicts them, they
/// are run again on the collapsed posterior if there is one: with proposals from its lattice, or
/// failing that by Hamiltonian Monte Carlo.
[[nodiscard]] Sample sample_posterior(const Posterior& posterior, const Mcmc& method);

}  // namespace ritzkit::bayes
