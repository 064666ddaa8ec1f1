#pragma once

#include <ritzkit/deterministic/problem/problem.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>

#include <string>

/// From a problem's text to its functional.
namespace ritzkit::dirichlet {

/// Throws InputError if the problem is stated in two ways at once.
void check_statement(const Problem& problem, const Domain& domain);

/// The name that the problem gives its unknown, or that its formulas use for it, or else "phi".
[[nodiscard]] std::string unknown_name(const Problem& problem);

/// The parts that a name in integral(…, name) stands for. "boundary" is all of them.
[[nodiscard]] std::vector<int> named_parts(const Domain& domain, const Text& name);

/// Requires each point to be in the domain, and moves one that is at an end but for round-off onto
/// it.
void place_points(Functional& functional, const Domain& domain, const Location& location);

/// Its parts are numbered as `posed.domain` has them. Throws InputError.
[[nodiscard]] TypedFunctional read_typed(const Problem& problem, const PosedProblem& posed);

/// Numbers the parts as a mesh has them once each face belongs to one part. Throws InputError if a
/// part that is integrated over has lost faces.
void renumber_parts(TypedFunctional& typed, const Mesh& before, const Mesh& after);

/// Throws InputError unless the data of a general functional are finite and it can fix its
/// unknown. Adds notes.
void check_functional(PosedProblem& problem, const Samples& samples);

}  // namespace ritzkit::dirichlet
