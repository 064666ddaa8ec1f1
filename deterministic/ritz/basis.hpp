#pragma once

#include <ritzkit/deterministic/domain/cubature.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>
#include <ritzkit/deterministic/ritz/geometry.hpp>

#include <array>
#include <optional>
#include <string>
#include <vector>

/// The functions that trial functions are made of. All are formulas, so their gradients are exact,
/// and those that are polynomials can be integrated in fractions.
namespace ritzkit::dirichlet {

/// Nested lists of functions Φᵢ, each a product of up to three shared factors.
struct Basis {
  struct Function {
    int level = 0;                            ///< The size at which it joins the list.
    std::array<int, 3> factors{-1, -1, -1};   ///< Indices; −1 where there are fewer than three.
    std::optional<std::array<int, 3>> along;  ///< Which along each axis, if it is ω times those.
  };

  /// The functions of one coordinate: factor first + a · count + k is the k-th along axis a.
  struct Axes {
    int first = 0, count = 0;
    bool weighted = false;    ///< Whether ω is factor 0. Otherwise it is 1.
    bool orthogonal = false;  ///< Whether they are far from dependent.
    int degree = 0;           ///< The highest, if they are orthogonal polynomials.
  };

  std::vector<Formula> factors;
  std::vector<Function> functions;  ///< By ascending level.
  Axes axes;
  Resolution resolution;  ///< Of a rule that integrates products of two of them.

  /// Whether it consists of all the products of one function along each axis.
  [[nodiscard]] bool is_product() const { return axes.count > 0 && !axes.weighted; }

  int add(Formula factor);  ///< Returns its index.
  void sort();
  [[nodiscard]] Index count(int level) const;
  [[nodiscard]] Formula function(Index i) const;
};

/// Adds cos θ, sin θ, cos 2θ, sin 2θ … as factors, where `turn` is exp(iθ). Returns their indices,
/// after −1 for the constant.
std::vector<int> add_waves(Basis& basis, const ComplexFormula& turn, int most);

/// Products of one function per axis of a box. `kind` is one of `basis_names()`.
[[nodiscard]] Basis box_basis(const PosedProblem& problem, const std::string& kind, int degree);

/// Whether `weighted_basis` has this kind.
[[nodiscard]] bool suits_any_shape(const std::string& kind);

/// ω times the polynomials up to a total degree, where ω vanishes just where φ is prescribed.
[[nodiscard]] Basis weighted_basis(const PosedProblem& problem, const std::string& kind, int degree,
                                   bool corners);

/// The first function at level 1, the first two at level 2, and so on.
[[nodiscard]] Basis listed_basis(const PosedProblem& problem,
                                 const std::vector<Formula>& functions);

/// On an interval, the continuous piecewise polynomials that are 1 at one node and 0 at the others,
/// from left to right, but for those at a prescribed end. Periodic ends share the first. `vertices`
/// ascend, ends included.
struct NodalFunctions {
  std::vector<Formula> functions;
  std::vector<double> nodes;
  Formula lift;  ///< The prescribed values times their nodes' functions.
};
[[nodiscard]] NodalFunctions nodal_functions(const PosedProblem& problem,
                                             const std::vector<double>& vertices, int degree);

/// The harmonic polynomials but the constant, with their like for holes and re-entrant corners.
[[nodiscard]] Basis harmonic_basis(const PosedProblem& problem, int degree, bool corners);

/// A function Φ₀ to which the basis is added.
struct Lift {
  Formula function;
  Resolution resolution;
};

/// A function with the prescribed values, built from those values alone: how the user's formula
/// goes on inside the domain plays no part.
[[nodiscard]] Lift boundary_lift(const PosedProblem& problem, const Samples& samples);

/// The same on a box, for values that have no jump. It needs no numbers, so they may have
/// parameters.
[[nodiscard]] Formula transfinite_lift(const PosedProblem& problem);

/// A polynomial that solves −k Δφ = f, if k is constant and f a polynomial.
[[nodiscard]] std::optional<Formula> particular_solution(const PosedProblem& problem);

}  // namespace ritzkit::dirichlet
