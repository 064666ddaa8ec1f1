#pragma once

#include <ritzkit/deterministic/forward/discretised.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <functional>
#include <map>
#include <memory>
#include <vector>

namespace ritzkit::dirichlet {

/// A basis at the points of a rule, whichever method it is from. Nothing in it depends on the
/// parameters of the problem.
struct TabulatedBasis {
  int free = 0;        ///< The functions that vanish where the solution is prescribed come first.
  Index unknowns = 0;  ///< As a row of the method counts them.

  std::shared_ptr<const forward::PointSet> inside;
  std::map<int, std::shared_ptr<const forward::PointSet>> parts;  ///< These have the normal too.

  /// At any points, with the weight 1. Those that are in no cell of a mesh are left out.
  std::function<forward::PointSet(const Points& points, int order)> at;
  int highest_derivative = highest_order;

  Vector constant;  ///< The coefficients of the function 1, if the problem is floating.

  // Of Lagrange elements, whose further functions carry the boundary values.
  Points fixed_nodes;
  std::function<Vector(const PosedProblem&)> boundary_values;  ///< Of any problem, at those nodes.

  // On an interval, the functions are polynomials of this degree between the nodes, or nearly so.
  std::vector<double> nodes;
  int degree = 0;
};

}  // namespace ritzkit::dirichlet
