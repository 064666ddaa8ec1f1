#pragma once

#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <vector>

/// The shape of a domain, as formulas in x, y, z.
namespace ritzkit::dirichlet {

[[nodiscard]] std::vector<Formula> position(const Domain& domain);

/// Linear coordinates that run from −1 to 1 over the domain, along its own axes if it is a thin
/// and slanted polygon.
[[nodiscard]] std::vector<Formula> unit_coordinates(const Domain& domain);

/// A stretch of the boundary on which φ is prescribed.
struct Wall {
  Formula nearness;           ///< Positive inside, and like 1/distance at this wall alone.
  std::vector<Formula> foot;  ///< A point of the wall: the point itself, for one that is on it.
  int part = 0;
};

/// The walls of any shape but a box. A straight one also ends at each of `cuts`.
[[nodiscard]] std::vector<Wall> walls(const PosedProblem& problem,
                                      const std::vector<Complex>& cuts = {});

/// The mean over some walls of `values(part)` at their feet, weighted by nearness.
[[nodiscard]] Formula blend(const std::vector<Wall>& walls,
                            const std::function<Formula(int part)>& values);

/// A function that is positive inside and vanishes to first order where φ is prescribed.
struct Weight {
  Formula function;
  int degree =
      0;  ///< If it is smooth, that of its polynomial part. 0 if it has a cone at each corner.
};
[[nodiscard]] Weight weight(const PosedProblem& problem);

/// All corners of a polygon or of a perforated shape, as points where an integrand is smooth in r
/// and θ.
[[nodiscard]] std::vector<Singularity> vertex_cones(const Domain& domain);

/// The corners with λ < 1, but for the slight ones of a polygon that stands for a curve.
[[nodiscard]] std::vector<Corner> singular_corners(const PosedProblem& problem);

/// The corners of such a polygon, convex or not, at which λ is near 1.
[[nodiscard]] std::vector<Corner> blunt_corners(const PosedProblem& problem);

struct ComplexFormula {
  Formula re, im;
};
[[nodiscard]] ComplexFormula operator*(const ComplexFormula& a, const ComplexFormula& b);
[[nodiscard]] Formula norm(const ComplexFormula& z);  ///< |z|²

/// (z − origin) / unit
[[nodiscard]] ComplexFormula local(Complex origin, Complex unit);

/// A function that is analytic in the domain and equals ln r + iθ near the tip of the wedge, up
/// to a smooth term, with θ measured from the wedge's middle. Its branch cut lies outside.
[[nodiscard]] ComplexFormula wedge_logarithm(const Domain& domain, const Wedge& wedge);

}  // namespace ritzkit::dirichlet
