#pragma once

#include <ritzkit/deterministic/problem/methods.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>

/// What an eigenvalue problem must be, of any order. All throw InputError.
namespace ritzkit::dirichlet {

/// It must be homogeneous, and ask for no more modes than it has.
void check_eigenproblem(const Problem& problem, const PosedProblem& posed);

/// The density must be finite, nowhere negative, and somewhere positive.
void check_density(const PosedProblem& problem, const Samples& samples);

/// The method must be one that finds eigenvalues, and be within the limits for so many.
void check_for_modes(const PosedProblem& problem, const Method& method);

}  // namespace ritzkit::dirichlet
