#pragma once

#include <ritzkit/common/formula/formula.hpp>
#include <ritzkit/common/variational/forward.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

/// A problem with parameters θ on a basis, as plain data: u = Σ Aᵢ φᵢ, and every integral is a sum
/// over points at which the φᵢ are tabulated. Ritz's method and the elements look alike here.
namespace ritzkit::forward {

/// For each component of the jet, a table of points × functions. A component that no formula has
/// may be empty or left off the end.
using Shapes = std::vector<Matrix>;

/// Some points, and the functions that do not vanish at them.
struct Cell {
  std::vector<int> functions;            ///< The number of each column. One may occur twice.
  Index points = 0;                      ///< It has the next so many points of its set.
  std::shared_ptr<const Shapes> shapes;  ///< Congruent cells may share them.
};

/// A rule on the domain or on a part of its boundary; or lone points, for values there.
struct PointSet {
  /// Of all that is known at the points: the coordinates, and then, say, the normal, or the jet of
  /// the function v of a flux.
  std::vector<std::string> names;
  Points data;  ///< points × names
  Array weights;
  std::vector<Cell> cells;  ///< A global basis has one.
};

/// A number that is taken from a formula f on a set of points.
struct Term {
  enum Kind {
    sum,         ///< Σ weight · f. An integral, or with one point of weight 1 a point value.
    maximum,     ///< Of f over the points, whose weights are not used. Only in an observable.
    minimum,     ///< Likewise.
    eigenvalue,  ///< Only in an observable.
  } kind = sum;
  std::shared_ptr<const PointSet> points;  ///< Terms on the same points should share them.
  Formula f;                               ///< In the set's `names`, the jet of u, and θ.
  int mode = 0;                            ///< Which eigenvalue, from 0.
};

/// G(t₀, t₁, …, θ)
struct Form {
  std::vector<Term> terms;
  Formula outer;  ///< In `term_variable(k)` and θ.
};

/// The name of a component of the test function's jet in a weak form.
[[nodiscard]] inline std::string test_variable(int component) {
  return "test " + std::to_string(component);
}

/// u is free up to a constant, and is taken with mean zero. Data that do not balance are made to,
/// by a uniform source.
struct Floating {
  Vector constant;   ///< The coefficients of the function 1.
  Vector integrals;  ///< ∫ φᵢ
};

struct Discretised {
  int dimension = 1;
  int order = 1;                        ///< Of the jet, whose names are `jet_variables`.
  std::vector<std::string> parameters;  ///< The names of θ.

  /// The coefficients of the functions 0 … free − 1 are unknown. Those of the functions after them
  /// are `prescribed`, as formulas in θ.
  int free = 0;
  std::vector<Formula> prescribed;
  Index unknowns = 0;  ///< As a row of the method counts them.

  /// The functional F to minimise. Or, if `weak`, the residual that is to vanish for every free
  /// test function; it is linear in the `test_variable`s.
  Form equation;
  bool weak = false;

  /// Rows of θ → rows of the free coefficients from which Newton's method starts, if more is known
  /// than the boundary values. A row that is not finite is not used.
  std::function<Points(const Points& theta)> start;

  /// There is no solution unless each f is positive at all its points, as k must be. It has no u.
  std::vector<Term> positive;

  /// Makes it the eigenproblem ∂F/∂A = λ ∂M/∂A, for quadratic forms F and M with nothing
  /// prescribed but zeros. In an observable u is then the first mode, with M = 1 and
  /// `orientation` · A > 0.
  std::optional<Form> mass;
  Vector orientation;

  std::optional<Floating> floating;

  std::vector<Form> observables;
};

/// Does all the work that does not depend on θ. Throws InputError for what cannot be solved.
[[nodiscard]] std::shared_ptr<const ForwardMap> forward_map(const Discretised& problem);

}  // namespace ritzkit::forward
