#pragma once

#include <ritzkit/common/variational/functional.hpp>

/// A problem as the user stated it.
namespace ritzkit::dirichlet {

struct TypedFunctional {
  Functional functional;
  Syntax syntax;
  Location location;
};

struct Equation {
  Syntax left, right;
  Location location;
  Formula residual;  ///< left − right, in the coordinates and the jet.
  int order = 2;
};

/// One of a problem's `conditions`: of_slope · φ′ + of_value · φ = given, at an end.
struct EndCondition {
  Syntax left, right;  ///< As it was typed.
  Location location;
  int part = 0;
  double of_slope = 0, of_value = 0, given = 0;

  [[nodiscard]] bool natural() const { return of_slope != 0; }
};

}  // namespace ritzkit::dirichlet
