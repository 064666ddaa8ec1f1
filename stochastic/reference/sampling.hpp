#pragma once

#include <ritzkit/stochastic/methods.hpp>
#include <ritzkit/stochastic/posterior.hpp>
#include <ritzkit/stochastic/reference/chains.hpp>

namespace ritzkit::bayes {

/// With so many effective draws, 0.05 sd is three standard errors of a mean.
inline constexpr double enough_effective_draws = 3600;

/// Of one parameter; a sum of them is the worst of each.
struct Diagnosis {
  Mixing worst;
  double error = 0;  ///< The largest standard error of a mean or an sd, in units of the sd.

  void operator+=(const Diagnosis& other);
};

struct Sample {
  Points draws;  ///< In the order of `Hamiltonian::sample`.
  Index divergences = 0;
  Diagnosis diagnosis;
  bool collapsed = false;     ///< Whether the Gaussian parameters were integrated out.
  bool contradicted = false;  ///< Whether quadrature of the collapsed posterior disagrees.
};

/// Draws from all peaks. Where the chains diverge or crawl, or quadrature contradicts them, they
/// are run again on the collapsed posterior if there is one.
[[nodiscard]] Sample sample_posterior(Posterior& posterior, const Mcmc& method);

}  // namespace ritzkit::bayes
