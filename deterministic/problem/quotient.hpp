#pragma once

#include <ritzkit/common/variational/functional.hpp>

#include <functional>
#include <optional>

/// Quotients of quadratic forms.
namespace ritzkit::dirichlet {

/// Whether F[tu] = t² F[u]: it is quadratic, and has no linear or constant part.
[[nodiscard]] bool is_quadratic_form(const Functional& functional);

/// Each has only its own terms, and the order of the whole.
struct Quotient {
  Functional numerator, denominator;
};

/// The two forms, if the functional is one over another, or a sum of multiples of such quotients
/// with one denominator.
[[nodiscard]] std::optional<Quotient> split_quotient(const Functional& functional);

/// One functional with the terms of both: `combine(a, b)` of their outer formulas.
[[nodiscard]] Functional joined(const Functional& a, const Functional& b,
                                const std::function<Formula(Formula, Formula)>& combine);

}  // namespace ritzkit::dirichlet
