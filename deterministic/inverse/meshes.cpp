#include <ritzkit/deterministic/inverse/meshes.hpp>
#include <ritzkit/deterministic/inverse/rules.hpp>
#include <ritzkit/deterministic/ritz/geometry.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet::inverse {
namespace {

PlannedMesh with_sizes(fem::ElementRequest request, const fem::Plan& plan) {
  const double cells = plan.cells(request.stage);
  const double unknowns = plan.unknowns(cells, request.stage.degree);
  return {std::move(request), cells, unknowns, plan.shape.simplex};
}

bool is_fitted(const Fem& reference_method) {
  return reference_method.shape == CellShape::triangle;
}

}  // namespace

PlannedMesh planned_mesh(const PosedProblem& problem, const NamedMesh& choice) {
  const fem::Plan plan = fem::make_plan(problem, choice.one);
  return with_sizes({choice.series, plan.series_plans[0].stages[0]}, plan);
}

PlannedMesh planned_mesh(const PosedProblem& problem, const AutomaticMesh& choice) {
  const auto [method, plan] = fem::plan_reference(problem, {});
  fem::ElementRequest request{
      .method = method, .stage = {.degree = 2}, .lean = !has_smooth_features(problem)};
  const bool plane = dimension(problem.domain) == 2;
  double least_cells = plane ? 16 : 8;
  if (has_smooth_features(problem) || is_fitted(method)) least_cells *= plane ? 4 : 8;
  while (plan.cells(request.stage) < least_cells) ++request.stage.halvings;

  // Straight sides miss a curved jump by h², so there a higher degree would gain nothing.
  if (choice.level > 0 && !is_fitted(method)) {
    request.stage.degree = 3;
    --request.stage.halvings;
  }
  request.stage.halvings += choice.level;

  std::vector<Complex> tips;
  for (const Corner& corner : singular_corners(problem)) tips.push_back(corner.wedge.tip);
  request.corners = as_points(tips);
  request.grading = 4 + 2 * choice.level;  // Each halving gains a factor of 2 to 2.5 there.
  return with_sizes(std::move(request), plan);
}

bool needs_adapted_mesh(const PosedProblem& problem) {
  return !singular_corners(problem).empty() || is_fitted(fem::plan_reference(problem, {}).method);
}

}  // namespace ritzkit::dirichlet::inverse
