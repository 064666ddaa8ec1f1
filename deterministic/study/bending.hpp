#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <vector>

/// What a report says of a beam or a plate.
namespace ritzkit::dirichlet {

/// The grid of a plate, and the diagrams of moment and shear. Modes have no diagrams, since their
/// size is arbitrary.
void add_bending_figures(const PosedProblem& problem, const Comparison& comparison,
                         Section& section);

/// The first n functions of a row's basis, or what the unknowns of its elements are. Nothing
/// for a row that is not of a beam or a plate.
[[nodiscard]] std::vector<Math> bending_basis_lines(const PosedProblem& problem, const Row& row,
                                                    Index n);

/// For Ritz's method on a basis, and for elements.
[[nodiscard]] Derivation bending_derivation(const PosedProblem& problem, const Series& series);

}  // namespace ritzkit::dirichlet
