#pragma once

#include <ritzkit/deterministic/inverse/choice.hpp>
#include <ritzkit/deterministic/inverse/forms.hpp>
#include <ritzkit/deterministic/problem/tabulated.hpp>

#include <vector>

namespace ritzkit::dirichlet::inverse {

/// u = lift + Σ Aᵢ φᵢ, where the last coefficients may be prescribed.
struct Trial {
  TabulatedBasis basis;
  Formula lift;
  std::vector<Formula> prescribed;
};

/// Of a method with one size: the degree of a built-in basis, or how many of the user's functions
/// are taken.
[[nodiscard]] int size_of(const Ritz& method);

/// The trial functions that the ordinary method has. The forms are changed so that no break and no
/// point in them moves with θ. Throws InputError if the choice cannot serve them.
[[nodiscard]] Trial trial_for(const ParametricProblem& problem, const PosedPair& pair,
                              const Choice& choice, Forms& forms);

}  // namespace ritzkit::dirichlet::inverse
