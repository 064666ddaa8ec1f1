#pragma once

#include <ritzkit/common/formula/scope.hpp>
#include <ritzkit/common/variational/functional.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

/// Functionals as a user types them. With u for the unknown, the formula language gains
///
///     u'  (x*u)'  u_x                     derivatives; primes in one dimension only
///     u(0.5)  u'(1)  u_x(0.2, 0.7)        point values
///     integral(…)  integral(…, part)      over the domain, or over a part of its boundary
namespace ritzkit {

/// What the names in a functional refer to.
struct FunctionalNames {
  std::string unknown = "u";
  int dimension = 1;
  Scope scope;  ///< The user's own names. The coordinates are added if it lacks them.

  /// The numbers of the parts that a name stands for. It throws InputError if there are none.
  std::function<std::vector<int>(const Text& name)> parts;
};

/// Throws InputError unless it is a formula of integrals and point values of first order.
[[nodiscard]] Functional read_functional(const Syntax& syntax, const FunctionalNames& names);
[[nodiscard]] Functional read_functional(const Text& text, const FunctionalNames& names = {});

/// The first name that has no other meaning and carries a derivative, or is taken at a point.
[[nodiscard]] std::optional<std::string> find_unknown(const std::vector<Syntax>& formulas,
                                                      const Scope& scope);

}  // namespace ritzkit
