#pragma once

#include <ritzkit/common/formula/formula.hpp>

/// The distribution functions that have no closed form, each as its log odds ln(F / (1 − F)), which
/// keeps all digits in both tails.
///
/// They are continued fractions, and so their derivatives are differences. Those are taken in the
/// logarithms of the shapes and in a standardised argument, in which the log odds are smooth on the
/// scale of 1 whatever the shapes.
namespace ritzkit::bayes {

/// Of the incomplete gamma function P(a, x), given ln x.
[[nodiscard]] Formula gamma_odds(const Formula& a, const Formula& ln_x);

/// Of the incomplete beta function Iₓ(a, b), given logit x.
[[nodiscard]] Formula beta_odds(const Formula& a, const Formula& b, const Formula& logit_x);

/// Of Student's distribution with ν degrees of freedom.
[[nodiscard]] Formula student_odds(const Formula& nu, const Formula& t);

}  // namespace ritzkit::bayes
