#pragma once

#include <ritzkit/common/formula/scope.hpp>

#include <vector>

/// Vectors in formulas. A name is one if it was declared so, or is defined as a list.
namespace ritzkit {

/// What defines a name as the vector of these items.
[[nodiscard]] Syntax list_of(std::vector<Syntax> items, const Location& location);
[[nodiscard]] bool is_list(const Syntax& definition);

/// How many elements the name has; 0 if it is no vector.
[[nodiscard]] std::size_t length_of(const std::string& name, const Scope& scope);

/// A formula in vectors of one length, such as v or m + s*v, element by element. Throws InputError
/// if it has no vector.
[[nodiscard]] std::vector<Formula> elements_of(const Syntax& syntax, Scope& scope);

/// The meaning of sum(a[n]*cos(n*pi*x), n, 1, 8). Throws InputError.
[[nodiscard]] Formula indexed_sum(const Syntax& call, Scope& scope);

}  // namespace ritzkit
