#pragma once

#include <ritzkit/deterministic/problem/methods.hpp>

#include <variant>

namespace ritzkit::dirichlet::inverse {

/// Ritz's or Galerkin's method with one size.
struct GlobalChoice {
  Method method;
  bool automatic = false;
};

/// One degree and one mesh of the elements that the user named.
struct NamedMesh {
  Fem one;
  Fem series;  ///< Its coarse mesh depends on all its sizes.
};

/// Polynomials between the breaks of an interval, for a problem of any order.
struct IntervalChoice {
  int degree = 0;
};

/// Elements on a mesh that follows the data, from level 0.
struct AutomaticMesh {
  int level = 0;
};

/// One basis of a forward problem.
using Choice = std::variant<GlobalChoice, NamedMesh, IntervalChoice, AutomaticMesh>;

}  // namespace ritzkit::dirichlet::inverse
