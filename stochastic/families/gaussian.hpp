#pragma once

#include <ritzkit/stochastic/families/posterior.hpp>

/// The families that are images of a standard normal.
namespace ritzkit::bayes {

/// The Gaussian of least F whatever the user's start, if it can be found.
[[nodiscard]] std::optional<Normal> whitening_fit(const Posterior& posterior);

/// The user's start as a Gaussian. What it leaves open comes from the peak that it leads to.
struct UserStart {
  Normal start;
  Normal peak;
};
[[nodiscard]] UserStart user_start(const Posterior& posterior);

}  // namespace ritzkit::bayes
