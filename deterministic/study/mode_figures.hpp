#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

/// The figures of an eigenvalue problem, for every method and order.
namespace ritzkit::dirichlet {

/// Adds the best row's modes with their nodes, and the error of each eigenvalue as the basis grows.
void add_mode_figures(const PosedProblem& problem, const Comparison& comparison, Section& section);

/// Adds the eigenvalues against the swept value.
void add_eigenvalue_sweep(const Sweep& sweep, Section& section);

/// The index of the row's first mode that is no rigid motion, or else 0.
[[nodiscard]] int first_elastic_mode(const Row& row);

}  // namespace ritzkit::dirichlet
