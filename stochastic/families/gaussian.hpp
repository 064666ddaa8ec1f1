#pragma once

#include <ritzkit/stochastic/methods.hpp>
#include <ritzkit/stochastic/posterior.hpp>

/// The families that are images of a standard normal.
namespace ritzkit::bayes {

[[nodiscard]] Series fit(Posterior& posterior, const Gaussian& method, Series series);
[[nodiscard]] Series fit(Posterior& posterior, const Diagonal& method, Series series);
[[nodiscard]] Series fit(Posterior& posterior, const Transport& method, Series series);

/// The Gaussian of least F whatever the user's start, if it can be found.
[[nodiscard]] std::optional<Normal> whitening_fit(Posterior& posterior);

/// The user's start as a Gaussian. What it leaves open comes from the peak that it leads to.
struct UserStart {
  Normal start;
  Normal peak;
};
[[nodiscard]] UserStart user_start(Posterior& posterior);

}  // namespace ritzkit::bayes
