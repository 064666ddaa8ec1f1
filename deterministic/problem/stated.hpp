#pragma once

#include <ritzkit/common/variational/functional.hpp>

#include <optional>
#include <string>
#include <vector>

/// A problem as the user stated it.
namespace ritzkit::dirichlet {

/// The `functional` of a problem, or the one that was found for its equation.
struct TypedFunctional {
  Functional functional;
  Syntax syntax;
  Location location;
};

/// The variable that stands for the eigenvalue in an equation and in its conditions.
inline const std::string eigenvalue_variable = "λ";

/// An equation R = 0, times a test function v and integrated by parts:
///
///     ∫ Σ inside[c] v_c  +  Σ over the parts of ∫ Σ boundary[part][c] v_c  =  0,
///
/// where v_c is component c of the jet of v. The natural conditions are in the boundary terms, and
/// v meets the essential ones with zero data.
struct WeakForm {
  std::vector<Formula> inside;
  std::vector<std::vector<Formula>> boundary;
};

struct Equation {
  Syntax left, right;
  Location location;
  Formula residual;  ///< R = left − right, in the coordinates and the jet.
  int order = 2;
  std::string eigenvalue;  ///< The user's name for it, if there is one.

  /// That of `scale` · R. There is none if the order is odd, or a condition is `irregular`.
  std::optional<WeakForm> weak;
  Formula scale = 1;     ///< 1, unless a coefficient that steps had to be divided out.
  double sign = 1;       ///< −1 if R starts like u″ or −u⁗. A point load enters R as −sign · Pδ.
  bool stepped = false;  ///< A datum steps under a derivative, so R has a δ that `residual` lacks.

  // The way to the functional.
  Formula factor = 1;       ///< The integrating factor μ, which makes μR half the variation of F.
  bool closed_form = true;  ///< If not, ln μ is a Legendre series.
  bool steep = false;       ///< μ varies so much that F hardly sees a part of the domain.
  WeakForm symmetric;       ///< That of μR.
  std::string obstacle;     ///< Why there is no functional, if there is none.
};

/// One of a problem's `conditions`, solved for its highest derivative.
struct EndCondition {
  enum Role {
    essential,  ///< Every trial function meets it.
    natural,    ///< The minimum meets it of itself.
    periodic,   ///< This derivative is the same at both ends.
    irregular,  ///< With the others at its point it belongs to no minimum, like an initial value.
  };

  Syntax left, right;  ///< As it was typed.
  Location location;
  double at = 0;
  std::optional<int> part;  ///< None for an inner support.
  int order = 0;            ///< The derivative of this order
  Formula given;            ///< equals this formula in the lower ones.
  Role role = essential;
};

}  // namespace ritzkit::dirichlet
