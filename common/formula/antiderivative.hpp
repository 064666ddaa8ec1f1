#pragma once

#include <ritzkit/common/formula/identity.hpp>

#include <optional>
#include <string>
#include <vector>

/// Integration in closed form, by judicious guessing. The parts of a formula suggest what its
/// antiderivative is made of: a denominator q suggests ln|q|, a sine its cosine. The guesses are
/// differentiated, and a combination of a few is fitted to the formula at scattered points. So a
/// result is always verified, though one that exists may be missed.
namespace ritzkit {

/// G with ∂G/∂variable = f.
[[nodiscard]] std::optional<Formula> antiderivative(const Formula& f, const std::string& variable,
                                                    const IdentityTest& test);

/// exp ∫ f, with each logarithm turned into a power. The `hints` are further functions whose
/// logarithms may occur.
[[nodiscard]] std::optional<Formula> exp_of_integral(const Formula& f, const std::string& variable,
                                                     const IdentityTest& test,
                                                     const std::vector<Formula>& hints = {});

/// G with ∂G/∂variables[i] = slopes[i] for each i; nothing if there is none, or none is found.
[[nodiscard]] std::optional<Formula> potential_of(const std::vector<Formula>& slopes,
                                                  const std::vector<std::string>& variables,
                                                  const IdentityTest& test);

}  // namespace ritzkit
