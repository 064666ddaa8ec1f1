#pragma once

#include <ritzkit/stochastic/model/model.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ritzkit::bayes {

/// The most elements of an ordered vector or a simplex, each of which depends on all before it.
inline constexpr int most_coupled = 100;

enum class Constraint : std::uint8_t { none, ordered, simplex };

/// "mu", "0 < p < 1", "b > a", "z[8]", "ordered mu[3]" or "simplex w[3]".
struct Declaration {
  Text text;
  Constraint constraint = Constraint::none;
  Syntax syntax;   ///< Without the word for the constraint.
  Syntax subject;  ///< The name, with its length if it is a vector.
  std::vector<Syntax> lower, upper;

  // What those mean in the model, before it changes any coordinates.
  int first = 0, count = 0;
  Bounds bounds;  ///< Fixed numbers that hold it, whatever the other parameters are.
  std::optional<Formula> low, high;  ///< Bounds that are no fixed numbers.

  [[nodiscard]] const std::string& name() const { return subject.text; }
  [[nodiscard]] bool holds(int input) const { return first <= input && input < first + count; }
};

/// The parts of a declaration. In "a < b" the subject is the side that `is_new`. `role` is
/// "a parameter" or "an action". Throws InputError.
[[nodiscard]] Declaration parse_declaration(const Text& text, const std::string& role,
                                            const std::function<bool(const std::string&)>& is_new);

/// The order of the declarations in which each bound depends only on those before it. Throws
/// InputError if there is none.
[[nodiscard]] std::vector<std::size_t> order_of_bounds(const std::vector<Declaration>& all,
                                                       const Model& model);

/// Gives the model coordinates with fixed bounds, in which each declaration holds of itself:
///
///     b > a        b = a + g                      g > 0
///     a < b < c    b = a + (c − a) v              0 < v < 1
///     ordered      μᵢ = μᵢ₋₁ + gᵢ                  gᵢ > 0
///     simplex      wᵢ = vᵢ (1 − v₁) … (1 − vᵢ₋₁)    0 < vᵢ < 1, and the last v is 1.
///
/// The starts go over to the new coordinates. Throws InputError for one that breaks its constraint.
void impose_constraints(const std::vector<Declaration>& all, Model& model);

}  // namespace ritzkit::bayes
