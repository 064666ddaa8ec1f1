#pragma once

#include <ritzkit/deterministic/forward/discretised.hpp>

#include <string>
#include <vector>

/// The algebra of forms. Every equation is brought to one shape: a form W(u, v, θ) that is linear
/// in the test function v and vanishes for all of them.
namespace ritzkit::forward {

/// δF[u; v]. Its first terms are those of F.
[[nodiscard]] Form variation(const Form& functional, const Discretised& problem);

/// δF − λ δM + ν (1 − M) of an eigenproblem, where ν is one more multiplier.
[[nodiscard]] Form mode_equation(const Discretised& problem);

/// With nothing cancelling in its sums: the scale of its round-off.
[[nodiscard]] Form magnitude(Form form);

/// For each denominator d in an integrand that has u, the least values of d and of −d. One within
/// a choice is left out, since it may not be chosen where it vanishes.
[[nodiscard]] std::vector<Form> least_denominators(const Form& form);

/// The functions that a form's terms have, of those terms only that its outer formula names.
[[nodiscard]] std::vector<int> support(const Form& form);

/// For each term t of u alone on which W depends, t itself and ∂W/∂t. The second derivative
/// ∂²W/∂V∂A has the product of their gradients, beside what the integrands give.
struct Coupling {
  Form term, slope;
};
[[nodiscard]] std::vector<Coupling> couplings(const Form& weak, const Discretised& problem);

/// How a problem depends on u and θ, as far as its formulas show.
struct Dependence {
  bool linear_equation = false;         ///< W is affine in u.
  bool fixed_matrix = false;            ///< Then also: ∂²W/∂V∂A has no θ.
  bool moving_boundary_values = false;  ///< A prescribed coefficient has θ.
  bool linear_map = false;  ///< The observables are affine in θ, and k > 0 does not depend on it.
};
[[nodiscard]] Dependence dependence(const Form& weak, const Discretised& problem);

}  // namespace ritzkit::forward
