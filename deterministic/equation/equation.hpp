#pragma once

#include <ritzkit/deterministic/problem/samples.hpp>

/// From an equation as it is set to its functional, the way that it is done by hand: multiply by an
/// integrating factor and by a test function, integrate by parts, put in the natural conditions,
/// and find the F of which that is the variation.
namespace ritzkit::dirichlet {

/// Sets `posed.equation`, and the `eigenproblem` if it is one. Throws InputError.
void read_equation(const Problem& problem, PosedProblem& posed);

/// Once the conditions are sorted, gives the problem its keys or its functional. If it has neither,
/// `has_functional` is false and the equation's `obstacle` says why. Throws InputError.
///
/// Any parameters stay in the result. Signs and steps are looked for at their `typical` values.
void find_functional(const Problem& problem, PosedProblem& posed,
                     const std::map<std::string, Formula>& typical = {});

/// Of a problem without a functional. Throws InputError unless its data are finite, and its exact
/// solution meets the equation and the conditions.
void check_equation(const PosedProblem& problem, const Samples& samples);

}  // namespace ritzkit::dirichlet
