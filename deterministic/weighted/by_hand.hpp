#pragma once

#include <ritzkit/deterministic/weighted/approximation.hpp>

namespace ritzkit::dirichlet {

/// Gives the row of a small linear system the detail `worked`: its matrix, right-hand side and
/// coefficients in fractions. It does nothing unless all data are rational polynomials.
void work_out_weighted(const PosedProblem& problem, const WeightedPotential& solution, Row& row);

}  // namespace ritzkit::dirichlet
