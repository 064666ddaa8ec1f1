#pragma once

#include <ritzkit/deterministic/inverse/choice.hpp>
#include <ritzkit/deterministic/inverse/parametric.hpp>

#include <string>
#include <vector>

/// The bases of a forward problem, from small to large.
namespace ritzkit::dirichlet::inverse {

struct LabelledChoice {
  std::string series, label;
  Choice choice;
};

/// One for each size. A method with no sizes gets a few. Throws InputError for a method that cannot
/// serve a problem with parameters.
[[nodiscard]] std::vector<LabelledChoice> named_ladder(const ParametricProblem& problem,
                                                       const Method& method);

/// Polynomials where the solution is smooth, and elements where it is not.
[[nodiscard]] std::vector<LabelledChoice> automatic_ladder(const ParametricProblem& problem);

}  // namespace ritzkit::dirichlet::inverse
