#include <ritzkit/deterministic/problem/periodic.hpp>

namespace ritzkit::dirichlet {

std::vector<int> periodic_axes(const PosedProblem& problem) {
  std::vector<int> axes;
  for (int part = 0; part < std::ssize(problem.conditions); part += 2) {
    if (problem.conditions[part].periodic) axes.push_back(part / 2);
  }
  return axes;
}

Formula rise_across(const Formula& f, const Domain& domain, int axis) {
  const auto [from, to] = bounds(domain).axes[axis];
  const std::string x = coordinates(domain)[axis];
  return substitute(f, {{x, to}}) - substitute(f, {{x, from}});
}

Points on_opposite_side(Points points, const Domain& domain, int part) {
  points.col(part / 2) = bounds(domain).axes[part / 2][1 - part % 2];
  return points;
}

}  // namespace ritzkit::dirichlet
