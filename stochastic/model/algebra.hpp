#pragma once

#include <ritzkit/common/formula/formula.hpp>

#include <set>
#include <string>
#include <vector>

/// What a model needs to know about its formulas, and the forms in which it prefers them.
namespace ritzkit::bayes {

[[nodiscard]] inline Formula ln(const Formula& x) { return Formula::apply(Op::log, {x}); }
[[nodiscard]] inline Formula exp(const Formula& x) { return Formula::apply(Op::exp, {x}); }
[[nodiscard]] inline Formula softplus(const Formula& x) {
  return Formula::apply(Op::softplus, {x});
}

[[nodiscard]] inline Formula ln_gamma(const Formula& x) { return Formula::apply(Op::lgamma, {x}); }
[[nodiscard]] inline Formula ln_erfc(const Formula& x) { return Formula::apply(Op::log_erfc, {x}); }

/// ln(1 − eˣ)
[[nodiscard]] inline Formula ln_complement(const Formula& x) {
  return ln(-Formula::apply(Op::expm1, {x}));
}

/// The logarithm of a density that is zero unless low ≤ x ≤ high.
[[nodiscard]] Formula within(const Formula& low, const Formula& x, const Formula& high,
                             const Formula& log_density);

/// Whether `f` is the absolute value of its last argument.
[[nodiscard]] bool is_absolute(const Formula& f);

/// The degree of `f` as a polynomial in the `names`; large if it is none.
[[nodiscard]] int degree(const Formula& f, const std::set<std::string>& names);

/// The same function, with exponentials taken out of its logarithms: ln eᵘ is u, and
/// ln(a eˣ + b eʸ) is m + ln(a eˣ⁻ᵐ + b eʸ⁻ᵐ) with m = max(x, y). So mixtures do not underflow.
/// Nor does a normal tail that is written with erf, nor a difference of logistic functions.
[[nodiscard]] Formula stabilise(const Formula& f);

/// Whether `f` has an abs, min or max of any of the `names`.
[[nodiscard]] bool has_kinks(const Formula& f, const std::set<std::string>& names);

/// Whether a comparison of the `names` decides anything but a kink or where `f` is infinite.
[[nodiscard]] bool may_jump(const Formula& f, const std::set<std::string>& names);

/// Rounds the kinks off, by |x| → √(x² + radius²).
[[nodiscard]] Formula round_kinks(const Formula& f, const std::set<std::string>& names,
                                  double radius);

/// The functions at whose zeros `f` has a pole.
[[nodiscard]] std::vector<Formula> denominators(const Formula& f);

}  // namespace ritzkit::bayes
