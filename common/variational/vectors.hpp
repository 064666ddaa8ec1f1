#pragma once

#include <ritzkit/common/formula/formula.hpp>

#include <optional>
#include <vector>

/// A formula is a scalar, so a vector such as ∇u is written Σ vₐ eₐ, with a variable for each unit
/// vector eₐ. Sums and multiples of vectors then need no rule of their own.
namespace ritzkit {

[[nodiscard]] Formula vector_formula(const std::vector<Formula>& components);
[[nodiscard]] bool has_vector(const Formula& f);

/// f with each product of two vectors, and each square of one, taken as a scalar product.
[[nodiscard]] Formula with_scalar_products(const Formula& f, int dimension);

/// Nothing unless f is a vector.
[[nodiscard]] std::optional<std::vector<Formula>> vector_components(const Formula& f,
                                                                    int dimension);

}  // namespace ritzkit
