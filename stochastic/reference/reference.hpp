#pragma once

#include <ritzkit/stochastic/methods.hpp>
#include <ritzkit/stochastic/posterior.hpp>

/// The two methods that minimise nothing, and share only the row with the rest.
namespace ritzkit::bayes {

[[nodiscard]] Series fit(Posterior& posterior, const Exact& method, Series series);
[[nodiscard]] Series fit(Posterior& posterior, const Mcmc& method, Series series);

}  // namespace ritzkit::bayes
