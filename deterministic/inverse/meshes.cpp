#include <ritzkit/deterministic/bending/mesh.hpp>
#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/inverse/meshes.hpp>
#include <ritzkit/deterministic/inverse/rules.hpp>
#include <ritzkit/deterministic/problem/data.hpp>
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

/// Along each axis, where one of the levels changes its sign across a whole line or plane.
bending::Grid planes_of(const std::vector<Formula>& levels, const Domain& domain) {
  bending::Grid planes;
  const Box box = bounds(domain);
  for (std::size_t a = 0; const auto& [from, to] : box.axes)
    planes.push_back(zeros(levels, from, to, coordinates(domain)[a++]));
  return planes;
}

bending::Grid coefficient_jumps(const PosedProblem& problem) {
  return planes_of(
      problem.has_functional ? switches(flux_coefficient(problem)) : interfaces(problem),
      problem.domain);
}

/// At least four cells between the ends, with so many `layers` more on each side of an inner
/// break, each thinner than the last by the `ratio`.
std::vector<double> graded_lines(const std::vector<double>& breaks, int layers, double ratio) {
  constexpr double least_cells = 4;
  const double longest = (breaks.back() - breaks.front()) / least_cells;
  std::vector<double> lines{breaks[0]};
  for (std::size_t i = 1; i < breaks.size(); ++i) {
    const double from = breaks[i - 1], to = breaks[i];
    constexpr double nearly = 0.99;  // Round-off adds no cell.
    const int parts = static_cast<int>(std::ceil(nearly * (to - from) / longest));
    for (int j = 1; j <= parts; ++j) lines.push_back(std::lerp(from, to, 1.0 * j / parts));
    for (int layer = 1; layer <= layers; ++layer) {
      const double depth = (to - from) / parts * std::pow(ratio, layer);
      if (i > 1) lines.push_back(from + depth);
      if (i + 1 < breaks.size()) lines.push_back(to - depth);
    }
  }
  std::ranges::sort(lines);
  return lines;
}

/// `per_cell` is how many unknowns a cell adds along an axis.
PlannedMesh on_lines(fem::ElementRequest request, int per_cell) {
  PlannedMesh mesh{.cells = 1, .unknowns = 1};
  for (const std::vector<double>& lines : request.lines) {
    mesh.cells *= static_cast<double>(lines.size() - 1);
    mesh.unknowns *= static_cast<double>(lines.size() - 1) * per_cell + 1;
  }
  mesh.request = std::move(request);
  return mesh;
}

/// Near a crossing the solution goes like r^λ, with λ about ⅔ for a contrast of 3 and less for a
/// greater one. Thin layers of cells gain most there, and a higher degree gains elsewhere.
PlannedMesh graded_box(const PosedProblem& problem, fem::ElementRequest request, int level) {
  constexpr double ratio = 0.15;  // The best for geometric meshes, whatever λ is.
  request.stage = {.degree = 2 + level};
  request.lines = planes_of(interfaces(problem), problem.domain);
  for (std::size_t a = 0; const auto& [from, to] : std::get<Box>(problem.domain).axes) {
    std::vector<double>& lines = request.lines[a++];
    constexpr double distinct = 1e-9;  // Of the side.
    lines =
        graded_lines(bending::with_nodes({from, to}, lines, distinct * (to - from)), level, ratio);
  }
  const int degree = request.stage.degree;
  return on_lines(std::move(request), degree);
}

/// In the plane.
std::vector<Complex> singular_points(const PosedProblem& problem) {
  constexpr std::size_t most_crossings = 300;
  std::vector<Complex> points;
  for (const Corner& corner : singular_corners(problem)) points.push_back(corner.wedge.tip);
  const bending::Grid planes = coefficient_jumps(problem);
  if (planes.size() != 2 || planes[0].size() * planes[1].size() > most_crossings) return points;
  for (const double x : planes[0]) {
    for (const double y : planes[1]) points.emplace_back(x, y);
  }
  return points;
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
  const bool is_box = std::holds_alternative<Box>(problem.domain);
  if (is_box && !is_fitted(method) && has_crossing_jumps(problem))
    return graded_box(problem, std::move(request), choice.level);

  const bool plane = dimension(problem.domain) == 2;
  const int per_halving = plane ? 4 : 8;
  double least_cells = plane ? 4 * 4 : 2 * 2 * 2;
  if (has_smooth_features(problem) || is_fitted(method)) least_cells *= per_halving;
  while (plan.cells(request.stage) < least_cells) ++request.stage.halvings;
  if (choice.level > 0) {
    // In space a halving alone is too long a step, so degree 4 comes in between.
    const int degrees = plane || plan.shape.simplex ? 1 : 2;
    request.stage.degree = 3 + (choice.level - 1) % degrees;
    request.stage.halvings += (choice.level - 1) / degrees;
  }
  request.corners = as_points(singular_points(problem));
  request.grading = 3 + 2 * choice.level;  // Each halving gains a factor of 2 to 2.5 there.
  PlannedMesh mesh = with_sizes(std::move(request), plan);
  constexpr double cells_of_a_layer = 9;
  mesh.unknowns += static_cast<double>(mesh.request.corners.rows()) * mesh.request.grading *
                   cells_of_a_layer * std::pow(mesh.request.stage.degree, 2);
  return mesh;
}

PlannedMesh plate_mesh(const PosedProblem& problem, const AutomaticMesh& choice) {
  constexpr double ratio = 0.25;  // Under a point load the error falls with its square.
  constexpr int most_layers = 4;  // Round-off grows like the inverse cube of the thinnest.
  fem::ElementRequest request{.stage = {.degree = 4 + choice.level}};
  for (const int axis : {0, 1}) {
    request.lines.push_back(graded_lines(bending::break_nodes(problem, axis),
                                         std::min(choice.level, most_layers), ratio));
  }
  return on_lines(std::move(request), 3 + choice.level);
}

bool has_crossing_jumps(const PosedProblem& problem) {
  const auto has_jumps = [](const std::vector<double>& planes) { return !planes.empty(); };
  return std::ranges::count_if(coefficient_jumps(problem), has_jumps) > 1;
}

bool needs_adapted_mesh(const PosedProblem& problem) {
  return !singular_corners(problem).empty() || is_fitted(fem::plan_reference(problem, {}).method);
}

}  // namespace ritzkit::dirichlet::inverse
