#pragma once

#include <ritzkit/stochastic/methods.hpp>
#include <ritzkit/stochastic/posterior.hpp>

namespace ritzkit::bayes {

/// The basis of degree 2 is the quadratics in the whitened z, which give the Gaussians. Degree
/// p > 2 adds the Legendre polynomials of total degree up to p in the asinh zⱼ, which can follow
/// tails of any weight. q is zero beyond the lattice, where the posterior has no mass to speak of.
[[nodiscard]] Series fit(Posterior& posterior, const Ritz& method, Series series);

[[nodiscard]] double ritz_unknowns(int dimension, int degree);

}  // namespace ritzkit::bayes
