#pragma once

#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/deterministic/domain/cubature.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <string>
#include <vector>

namespace ritzkit::dirichlet {

/// The points at which a problem's data are checked: a few thousand, spread over the domain.
struct Samples {
  Points interior;
  std::vector<Piece> boundary;  ///< On a mesh these are its nodes, with no normals.

  explicit Samples(const PosedProblem& problem);
};

/// The points of a boundary piece beside their normals, as `boundary_variables` has them.
[[nodiscard]] Points with_normals(const Piece& piece);

/// The formula and then its gradient.
[[nodiscard]] std::vector<Formula> with_gradient(const Formula& f, const Domain& domain);

/// The values of a formula in the coordinates and, if `points` has them, the normal.
[[nodiscard]] Array evaluate(const Formula& f, const Domain& domain, const Points& points);

/// Likewise, but throws InputError, which calls the formula `what`, unless all are finite.
[[nodiscard]] Array finite_values(const Formula& f, const std::string& what,
                                  const PosedProblem& problem, const Points& points);

/// Where the user wrote the formula, or else the problem.
[[nodiscard]] Location place_of(const Formula& f, const PosedProblem& problem);

/// Points on the zero set of `level`, each between two successive `samples` that differ in sign.
struct Seam {
  Points points;
  Points normals;  ///< Of unit length.
};
[[nodiscard]] Seam find_seam(const Formula& level, const Domain& domain, const Points& samples);

/// A distance too small to matter, yet large enough to step off a point of this domain.
[[nodiscard]] double hair(const Domain& domain);

}  // namespace ritzkit::dirichlet
