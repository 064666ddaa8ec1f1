#pragma once

#include <ritzkit/deterministic/bending/basis.hpp>
#include <ritzkit/deterministic/problem/potential.hpp>

#include <vector>

/// A second figure for the gap, which owes nothing to the fall of F from row to row:
///
///     η² = ∫ h⁴r² / D,
///
/// with r the residual of the Euler–Lagrange equation, D the rigidity, and h the length that the
/// basis resolves. On a cell from a to b, polynomials of degree p resolve h² = (x − a)(b − x) / p².
/// It is infinite where D is not positive, since wrinkles would then lower F.
namespace ritzkit::dirichlet::bending {

/// η² of each cell of the grid, with x running fastest. `lagrangian` is the integrand of F.
[[nodiscard]] Array cell_residuals(const PosedProblem& problem, const Potential& w,
                                   const Formula& lagrangian, const Grid& grid, int degree);

/// η² of a polynomial of this total degree on a plate of any shape.
[[nodiscard]] double plate_residual(const PosedProblem& problem, const Potential& w,
                                    const Formula& lagrangian, int degree);

/// Whether the rigidity jumps along a curve on which the basis cannot bend sharply. The residual
/// does not see that. Elements can bend sharply along the lines of their grid.
[[nodiscard]] bool has_hidden_jump(const PosedProblem& problem, bool elements);

}  // namespace ritzkit::dirichlet::bending
