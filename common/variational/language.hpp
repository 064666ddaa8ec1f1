#pragma once

#include <ritzkit/common/formula/scope.hpp>
#include <ritzkit/common/variational/functional.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

/// Functionals as a user types them. With u for the unknown, the formula language gains
///
///     u'  u''  (EI*u'')''  u_x  u_xy      derivatives; primes in one dimension only
///     laplacian(u)  div(k*grad(u))        and grad(u)^2, grad(u)*grad(v) for scalar products
///     u(0.5)  u'(1)  u_x(0.2, 0.7)        point values
///     integral(…)  integral(…, part)      over the domain, or over a named part
namespace ritzkit {

/// The variable that stands for a parameter: a number that is not known yet, and may remain
/// anywhere in a functional. No name of the language can be mistaken for it.
[[nodiscard]] std::string parameter_variable(const std::string& name);
[[nodiscard]] bool is_parameter(const std::string& variable);

/// What the names in a functional refer to.
struct FunctionalNames {
  std::string unknown = "u";
  int dimension = 1;
  Scope scope;  ///< The user's own names. The coordinates are added if it lacks them.

  /// The numbers of the parts that a name stands for. It throws InputError if there are none.
  std::function<std::vector<int>(const Text& name)> parts;

  /// The function that is 1 in the part of the domain with this name and 0 elsewhere, if any.
  std::function<std::optional<Formula>(const std::string& name)> region;

  int most_order = 2;  ///< Of the derivatives of the unknown.

  /// In place of `total_derivative`, for a reader that must see what is differentiated.
  std::function<Formula(const Formula& f, int axis)> differentiate;

  /// Gives a meaning to further calls and indices, or returns nothing. A variable whose name has a
  /// space stands for a number, and may remain in the outer formula. `pointwise` reads an argument.
  using Pointwise = std::function<Formula(const Syntax&)>;
  std::function<std::optional<Formula>(const Syntax& node, const Pointwise& pointwise)> more;
};

/// Throws InputError unless it is a formula of integrals and point values. Its `order` is that of
/// its highest derivative, and at least 1.
[[nodiscard]] Functional read_functional(const Syntax& syntax, const FunctionalNames& names);
[[nodiscard]] Functional read_functional(const Text& text, const FunctionalNames& names = {});

/// A formula in the coordinates and the jet, such as a side of an equation. Throws InputError.
[[nodiscard]] Formula read_pointwise(const Syntax& syntax, const FunctionalNames& names);

/// The first name that has no other meaning and carries a derivative, or is taken at a point.
[[nodiscard]] std::optional<std::string> find_unknown(const std::vector<Syntax>& formulas,
                                                      const Scope& scope);

}  // namespace ritzkit
