#pragma once

#include <ritzkit/common/formula/syntax.hpp>

#include <string>
#include <string_view>

namespace ritzkit {

/// A piece of mathematics for the terminal, LaTeX (math mode) and the report (MathML content).
struct Math {
  std::string text;
  std::string latex;
  std::string mathml;
};

[[nodiscard]] Math operator+(Math a, const Math& b);

/// A user's formula, as a textbook would set it: fractions, powers, roots, Greek letters.
[[nodiscard]] Math typeset(const Syntax& syntax);

/// Our own notation, written in Unicode: "F = ∫_Ω k|∇φ|^2 − 2fφ". `_` and `^` take one character
/// or a {group}; ln, exp, Cov, KL and the like are set upright, and so are "words in quotes".
/// Unicode scripts (Aᵢ, x²) work too. Two spaces make a wide gap.
[[nodiscard]] Math notation(std::string_view text);

/// Any text, a user's too, set upright.
[[nodiscard]] Math words(std::string_view text);

/// A user's name for the label of a figure: "theta" is θ and "sigma[2]" is σ[2].
[[nodiscard]] std::string display_name(std::string_view name);

}  // namespace ritzkit
