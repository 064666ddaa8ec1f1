#pragma once

#include <ritzkit/common/variational/forward.hpp>
#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/deterministic/domain/tiles.hpp>
#include <ritzkit/deterministic/fem/available.hpp>
#include <ritzkit/deterministic/problem/methods.hpp>
#include <ritzkit/deterministic/problem/parameters.hpp>
#include <ritzkit/deterministic/problem/potential.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <memory>
#include <string>
#include <vector>

/// The Dirichlet problem: the one header that a program includes.
///
///     const Problem torsion{.domain = Box{{{-1, 1}, {-1, 1}}}, .source = 2};
///     const Comparison found = solve(torsion, {Ritz{.degree = {4, 8}}, Fem{.refine = {3}}});
///     found["ritz"].rows.back().functional;  // −2.24923
namespace ritzkit::dirichlet {

/// Runs the methods, or else the default ones. A method that fails does not stop the others.
///
/// Each row's `trial` is a Potential. Its `details` have energy_error, l2_error, l2_rate and
/// condition; probes, probe_gradients and probe_errors; and for a small system, its matrix, rhs
/// and coefficients, with `worked` for the same in fractions. The summary has the method, F and
/// probes of the best row and, where both bounds are sure, an `interval` that holds F*.
/// Throws InputError.
[[nodiscard]] Comparison solve(const Problem& problem, std::vector<Method> methods = {},
                               const Monitor& monitor = {});

/// A row's solution, with its gradient. Throws InputError if the row has none.
[[nodiscard]] const Potential& potential(const Row& row);

/// For an inverse problem: the map from the `parameters` in the problem's formulas, such as "b" or
/// "u[3]", to its solution. The result lists those of them that the problem has. Each size of each
/// method is one of its bases; with no method it has a ladder of its own. Throws InputError.
[[nodiscard]] std::shared_ptr<const ForwardProblem> forward_problem(
    const Problem& problem, std::vector<std::string> parameters, std::vector<Method> methods = {});

}  // namespace ritzkit::dirichlet
