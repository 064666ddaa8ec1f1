#pragma once

#include <ritzkit/stochastic/model/rows.hpp>

/// A model's energy in the form that a product of densities integrates best.
namespace ritzkit::bayes {

/// The energy's lines in the free coordinates, without the Jacobian and those that use a forward
/// problem. They hold no sum(), and within a row all unknowns are different coordinates. Throws
/// SolveError if a sum is too long to write out.
[[nodiscard]] std::vector<Rows> plain_lines(const Model& model);

/// Formulas that share no unknown. Under independent unknowns the mean of their product is the
/// product of their means.
using Product = std::vector<Formula>;

/// f as a sum of such products. A square of a sum stays whole, since its expansion would cancel.
[[nodiscard]] std::vector<Product> as_products(const Formula& f,
                                               const std::set<std::string>& unknowns);

}  // namespace ritzkit::bayes
