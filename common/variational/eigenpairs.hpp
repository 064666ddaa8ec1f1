#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>

#include <stop_token>

namespace ritzkit {

/// Solutions of K A = λ M A: the points at which Rayleigh's quotient AᵀKA / AᵀMA is stationary.
struct Eigenpairs {
  Vector values;   ///< Ascending, with every copy of a multiple one.
  Matrix vectors;  ///< One a column, with AᵀMA = 1, and orthogonal in M.

  /// What the rounding of K and M can do to each value. It grows with the cancellation among the
  /// terms of AᵀKA.
  Vector round_off;
};

/// The `count` lowest eigenpairs of dense symmetric K and M, among the A with AᵀMA > 0. There are
/// fewer if the basis has fewer independent functions with mass, and there may be none.
///
/// K may be singular or indefinite, or M may be, as long as K + σM is positive for some σ ≥ 0.
/// Throws SolveError if it is not, for the quotient then has no least value, and Cancelled.
[[nodiscard]] Eigenpairs lowest_eigenpairs(const MatrixView& stiffness, const MatrixView& mass,
                                           Index count, const std::stop_token& stop = {});

}  // namespace ritzkit
