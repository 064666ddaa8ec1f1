#pragma once

#include <ritzkit/stochastic/methods.hpp>
#include <ritzkit/stochastic/posterior.hpp>

namespace ritzkit::bayes {

/// q = Π qⱼ(uⱼ), each factor free at the points of its axis. A step replaces one factor by the
/// best given the others, ln qⱼ = −E_others[E] + constant, and the factors take turns.
[[nodiscard]] Series fit(Posterior& posterior, const MeanField& method, Series series);

}  // namespace ritzkit::bayes
