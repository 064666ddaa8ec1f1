#pragma once

#include <ritzkit/common/variational/row.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <span>
#include <vector>

/// Small systems as a student works them by hand.
namespace ritzkit::dirichlet {

/// Gives each row that uses only these `functions` the detail `worked`: its matrix, right-hand
/// side, coefficients and functional as fractions. That takes a box or a polygon, and data that are
/// piecewise polynomials with rational coefficients; otherwise it does nothing. A row uses as many
/// functions as it has `coefficients`.
///
/// Of an eigenvalue problem `worked` has the `matrix` and the `mass`, and for up to three unknowns
/// the `characteristic` polynomial in coprime integers, its highest power first. A row without
/// coefficients then uses as many functions as it has unknowns.
void work_out(const PosedProblem& problem, const Formula& lift,
              const std::vector<Formula>& functions, std::span<Row> rows);

/// Writes out the systems of the small rows of a finite element series in one dimension. The
/// unknowns are the values at the nodes where φ is not prescribed, from left to right.
void work_out_elements(const PosedProblem& problem, Series& series);

}  // namespace ritzkit::dirichlet
