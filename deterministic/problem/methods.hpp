#pragma once

#include <ritzkit/common/formula/formula.hpp>
#include <ritzkit/common/variational/solve.hpp>

#include <optional>
#include <string>
#include <variant>
#include <vector>

/// The methods. The trial functions of Ritz and of finite elements meet the boundary values and
/// give F from above; Trefftz's meet the equation and give it from below.
namespace ritzkit::dirichlet {

/// φ = Φ₀ + Σ AᵢΦᵢ, where the lift Φ₀ has the prescribed values and every Φᵢ vanishes where φ is
/// prescribed. With neither `degree` nor `terms`, the basis grows until the gap is small.
struct Ritz {
  std::vector<int> degree;  ///< On a box, p + 1 functions per axis; elsewhere the total degree.
  std::vector<int> terms;   ///< Functions per axis of a box, or how many of `functions`.
  std::string basis = "legendre";  ///< Or "monomial", or on a box "sine".
  bool corners = true;             ///< Whether to add singular terms at the corners that need them.
  std::vector<Formula> functions;  ///< The user's own Φᵢ, in place of `basis`.
  std::optional<Formula> lift;     ///< The user's own Φ₀.

  /// In place of all those: the whole trial function as one formula, such as "exp(-a*x^2)". `start`
  /// names its coefficients, and gives the values from which they are varied.
  std::optional<Formula> trial;
  std::vector<std::pair<std::string, double>> start;

  SolverOptions solver;
  std::string label;
  Location location;
};

enum class CellShape { quadrilateral, triangle };

/// φ continuous, and a polynomial in each cell of a mesh.
/// Give one of `refine`, `cells` and `nodes`, or `adapt` with at most one mesh to start from.
struct Fem {
  std::vector<int> degree{2};
  std::vector<int> refine;      ///< Halvings of the coarse mesh.
  std::vector<int> cells;       ///< Per side, on a box.
  std::vector<double> nodes;    ///< In one dimension.
  std::optional<double> adapt;  ///< Refine until the estimated energy error is below this.
  CellShape shape = CellShape::quadrilateral;
  SolverOptions solver;
  std::string label;
  Location location;
};

/// φ = a particular solution + Σ AᵢHᵢ with harmonic Hᵢ. It needs constant k, no reaction, a
/// polynomial source and φ prescribed on the whole boundary.
struct Trefftz {
  std::vector<int> degree;  ///< Of the harmonic polynomials.
  bool corners = true;      ///< Whether to add singular terms at re-entrant corners.
  SolverOptions solver;
  std::string label;
  Location location;
};

enum class Weighting { galerkin, collocation, least_squares, subdomain };

/// The trial functions of `basis`, with the residual of the equation made orthogonal to as many
/// weights. It needs no functional.
struct WeightedResidual {
  Weighting weighting = Weighting::galerkin;
  Ritz basis;
  std::vector<std::vector<double>> points;  ///< For collocation; by default Gauss's.
  SolverOptions solver;
  std::string label;
  Location location;
};

using Method = std::variant<Ritz, Fem, Trefftz, WeightedResidual>;

}  // namespace ritzkit::dirichlet
