#pragma once

#include <ritzkit/stochastic/methods.hpp>
#include <ritzkit/stochastic/posterior.hpp>

namespace ritzkit::bayes {

/// Lagrange elements for ln q, of the method's one degree, on equal cells in the posterior's
/// chart. The mesh covers all of the posterior's mass, and q is zero where that has none.
[[nodiscard]] Series fit(Posterior& posterior, const Fem& method, Series series);

}  // namespace ritzkit::bayes
