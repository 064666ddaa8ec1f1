#pragma once

#include <ritzkit/common/variational/row.hpp>
#include <ritzkit/deterministic/domain/cubature.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

/// Temple's lower bound on the first eigenvalue. With Aφ = (−∇·(k∇φ) + cφ)/ρ, a trial function
/// whose quotient is R and whose residual is ε² = M[Aφ − Rφ] / M[φ] has
///
///     λ₁ ≥ R − ε² / (β − R)   for any β with R < β ≤ λ₂.
namespace ritzkit::dirichlet {

/// Gives each row the detail `temple_bound` where the theorem applies: the problem has the keys k,
/// c and ρ, a simpler one gives a β above the row's first eigenvalue, and the row's first mode has
/// two derivatives and meets the natural conditions. `needs` is what that mode asks of a rule.
void add_temple_bounds(const PosedProblem& problem, const Resolution& needs, Series& series);

}  // namespace ritzkit::dirichlet
