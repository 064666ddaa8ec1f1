#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <string>

/// An eigenvalue problem in tables and words, for every method and order.
namespace ritzkit::dirichlet {

/// Adds the eigenvalues to the table of each series, a table of all of them, and Temple's bound.
void present_modes(const PosedProblem& problem, const Comparison& comparison, Section& section);

/// Eigenvalue i of a row's details or of the summary. That of a rigid motion is shown as 0.
[[nodiscard]] Value shown_eigenvalue(const Value& details, std::size_t i);

/// Completes the worked solution of a small row with M, the characteristic equation and its roots.
void work_out_modes(const Row& row, WorkedSolution& worked);

/// The way to K A = λ M A in place of the way to a minimum, unless the series is a trial formula's.
[[nodiscard]] Derivation mode_derivation(const Series& series, Derivation linear);

/// "λ₁" for 0.
[[nodiscard]] std::string eigenvalue_name(Index i);

}  // namespace ritzkit::dirichlet
