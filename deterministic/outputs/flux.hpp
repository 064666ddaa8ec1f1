#pragma once

#include <ritzkit/deterministic/problem/meshed_field.hpp>

#include <vector>

/// The flux ∫ k ∂φ/∂n through a part of the boundary, from the residual. For any function v,
///
///     ∮ v k ∂φ/∂n = ∫ k ∇φ·∇v + (cφ − f) v,
///
/// so a v that is 1 on the part and 0 wherever else φ is prescribed turns the flux into an integral
/// over the domain. Its error is then like that of F, and not like that of the gradient.
namespace ritzkit::dirichlet {

/// The flux is the value of `sum`, whose integrands also have the jet of `v`.
struct FluxForm {
  Functional sum;
  Indicator v;
};

/// The v of these ends of an interval. It is linear, and so in the trial space of the elements too.
[[nodiscard]] Formula hat(const Domain& domain, const std::vector<int>& ends);

/// Throws InputError if the problem does not say what its flux is.
void check_flux(const PosedProblem& problem, const Location& location);

/// `first_eigenvalue` is a formula for λ, in an eigenvalue problem.
[[nodiscard]] FluxForm flux_form(const PosedProblem& problem, const std::vector<int>& parts,
                                 const Formula& first_eigenvalue);

/// Whether the values jump where a chosen part meets one of the others.
[[nodiscard]] bool is_infinite(const PosedProblem& problem, const Indicator& v);

/// ∂f/∂n, in the coordinates and the normal.
[[nodiscard]] Formula normal_derivative(const Formula& f, const Domain& domain);

/// v as a formula, on any domain but a mesh. It is smooth, except that it jumps at a point where a
/// chosen part meets one of the others.
[[nodiscard]] Formula indicator_formula(const Domain& domain, const Indicator& v);

}  // namespace ritzkit::dirichlet
