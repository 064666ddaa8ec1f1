#include <ritzkit/common/variational/functional.hpp>
#include <ritzkit/deterministic/problem/potential.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {

Points Potential::jet(const Points& points, int order) const {
  const Index components = std::ssize(jet_variables(static_cast<int>(points.cols()), order));
  const Index known = std::min(components, 1 + points.cols());
  Points all = Points::Constant(points.rows(), components, NAN);
  all.leftCols(known) = with_gradient(points).leftCols(known);
  return all;
}

}  // namespace ritzkit::dirichlet
