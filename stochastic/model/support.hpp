#pragma once

#include <ritzkit/stochastic/model/names.hpp>

namespace ritzkit::bayes {

/// Checks the line `outcome ~ distribution(arguments)`: data must lie in the support, fixed
/// arguments must be admissible, and a parameter must be declared with the bounds that its place
/// needs. The ends of a uniform distribution become bounds of the model's parameters, since the
/// posterior is zero beyond them anyway. Throws InputError.
void check_support(const Statement& line, const Distribution& distribution, const Formula& outcome,
                   const std::vector<Formula>& arguments, const Names& names, Model& model);

}  // namespace ritzkit::bayes
