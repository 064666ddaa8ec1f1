#pragma once

#include <ritzkit/common/study/forward_side.hpp>
#include <ritzkit/deterministic/study/side.hpp>

/// The Dirichlet problem as the forward problem of a Bayesian model.
namespace ritzkit::dirichlet {

/// `setup` gives the problem at a swept value, in which these names are variables.
[[nodiscard]] ForwardSide forward_side(
    std::function<Setup(double at, const std::vector<std::string>& names)> setup);

/// The posterior mean and spread of the solution, and of each coefficient that has parameters.
/// `phi`, the solution at the posterior mean, tells which points lie on a mesh.
[[nodiscard]] std::vector<Figure> field_figures(const Problem& problem, const Inferred& inferred,
                                                const TrialFunction* phi);

}  // namespace ritzkit::dirichlet
