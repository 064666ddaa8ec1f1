#pragma once

#include <ritzkit/stochastic/methods.hpp>
#include <ritzkit/stochastic/posterior.hpp>

/// The two approximations that need only a mode. They find it together with the actions.
namespace ritzkit::bayes {

[[nodiscard]] Series fit(Posterior& posterior, const Delta& method, Series series);
[[nodiscard]] Series fit(Posterior& posterior, const Laplace& method, Series series);

/// Where the other minima of a search lie, as a sentence; empty if there are none.
[[nodiscard]] std::string other_minima(const Model& model, const std::vector<Minimum>& minima);

}  // namespace ritzkit::bayes
