#pragma once

#include <ritzkit/deterministic/bending/rows.hpp>

#include <functional>

/// Ladders that climb until F* is known, and leave it in their Fit. What is left of the gap is the
/// larger of two figures: what the falls of F point to, and what the residual says.
namespace ritzkit::dirichlet::bending {

/// How well F*, or each eigenvalue, is to be known.
struct Accuracy {
  /// The share of its size that will do, given F so far and that size.
  std::function<double(double functional, double size)> share;

  /// Once a solve takes some tenths of a second, this share will do.
  double least_share = 0;

  /// The size of the largest row that is to be checked. No smaller solve counts as costly.
  Index checked_unknowns = 0;
};

/// Hermite elements on a box. Each step raises the degree, and cuts the cells with the largest
/// residuals, most finely next to a corner or a point load.
void climb_adaptive_elements(Rows& rows, Grid grid, const Accuracy& accuracy);

/// Polynomials with singular terms, on a plate of another shape.
void climb_weighted_bases(Rows& rows, const Accuracy& accuracy);

/// The coarse grid, cut further where the data have layers, and for many modes.
[[nodiscard]] Grid first_grid(const PosedProblem& problem);

}  // namespace ritzkit::dirichlet::bending
