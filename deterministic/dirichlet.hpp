#pragma once

#include <ritzkit/deterministic/fem/fem.hpp>
#include <ritzkit/deterministic/potential.hpp>
#include <ritzkit/deterministic/problem.hpp>
#include <ritzkit/deterministic/ritz/ritz.hpp>

#include <variant>
#include <vector>

/// The Dirichlet problem: the one header that a program includes.
///
///     const Problem torsion{.domain = Box{{{-1, 1}, {-1, 1}}}, .source = 2};
///     const Comparison found = solve(torsion, {Ritz{.degree = {4, 8}}, Fem{.refine = {3}}});
///     found["ritz"].rows.back().functional;  // −2.24923
namespace ritzkit::dirichlet {

using Method = std::variant<Ritz, Fem, Trefftz>;

/// A quick set that suits the problem: Ritz where the solution is smooth but for corners, and
/// finite elements elsewhere.
[[nodiscard]] std::vector<Method> default_methods(const PosedProblem& problem);

/// Throws InputError if F has no minimum, or a method does not suit the problem.
void check(const PosedProblem& problem, const std::vector<Method>& methods);

/// Runs the methods, or else the default ones. A method that fails does not stop the others.
///
/// Each row's `trial` is a Potential. Its `details` have energy_error, l2_error, l2_rate and
/// condition; probes, probe_gradients and probe_errors; and for a small system, its matrix, rhs
/// and coefficients, with `worked` for the same in fractions. The summary has the method, F and
/// probes of the best row and, where both bounds are sure, an `interval` that holds F*.
/// Throws InputError.
[[nodiscard]] Comparison solve(const Problem& problem, std::vector<Method> methods = {},
                               const Monitor& monitor = {});

/// The same for a problem and methods that have passed `check`.
[[nodiscard]] Comparison compare(const PosedProblem& problem, const std::vector<Method>& methods,
                                 const Monitor& monitor = {});

}  // namespace ritzkit::dirichlet
