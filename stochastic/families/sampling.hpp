#pragma once

#include <ritzkit/stochastic/families/methods.hpp>
#include <ritzkit/stochastic/families/posterior.hpp>
#include <ritzkit/stochastic/sampler/schedule.hpp>

namespace ritzkit::bayes {

/// Draws from all peaks, and ln Z from them. Where the chains diverge or crawl, or quadrature
/// contradicts them, they are run again on the collapsed posterior if there is one: with proposals
/// from its lattice or from a fitted mixture, or failing that by Hamiltonian Monte Carlo.
/// A large model has one sampler, whose draws are checked against the energy's gradient.
[[nodiscard]] Sample sample_posterior(const Posterior& posterior, const Mcmc& method);

}  // namespace ritzkit::bayes
