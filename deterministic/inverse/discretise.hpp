#pragma once

#include <ritzkit/deterministic/inverse/choice.hpp>
#include <ritzkit/deterministic/inverse/forms.hpp>

namespace ritzkit::dirichlet::inverse {

/// The problem and its observables on one basis. Throws InputError.
[[nodiscard]] forward::Discretised discretised(const ParametricProblem& problem,
                                               const Choice& choice,
                                               const std::vector<Observable>& observables,
                                               const Points& typical);

}  // namespace ritzkit::dirichlet::inverse
