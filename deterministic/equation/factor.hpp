#pragma once

#include <ritzkit/deterministic/equation/divergence.hpp>

#include <optional>
#include <vector>

namespace ritzkit::dirichlet {

struct IntegratingFactor {
  Formula function = 1;
  bool closed_form = true;
};

/// The positive μ that makes a weak form symmetric, given the factors `inside` it.
///
/// −(k u′)′ + b u′ needs (ln μ)′ = −b/k, and (EI u″)″ + b u‴ needs (ln μ)′ = b/2EI. In more
/// dimensions each axis may have a factor of its own, if that is a product of powers, like the r of
/// polar coordinates, or if it may be `exponential`, as for convection.
[[nodiscard]] std::optional<IntegratingFactor> integrating_factor(
    const std::vector<Formula>& inside, int order, const EquationSamples& samples,
    bool exponential);

}  // namespace ritzkit::dirichlet
