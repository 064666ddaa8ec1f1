#include <ritzkit/deterministic/bending/mesh.hpp>
#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/problem/data.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet::bending {
namespace {

std::vector<double> equal_steps(double from, double to, int cells) {
  std::vector<double> nodes;
  for (int i = 1; i < cells; ++i) nodes.push_back(from + (to - from) * i / cells);
  return nodes;
}

/// Cuts the cell from a to b into `parts(b − a)`.
std::vector<double> cut_cells(const std::vector<double>& nodes, const auto& parts) {
  const double narrowest = least_cell * (nodes.back() - nodes.front());
  std::vector<double> all{nodes.front()};
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    const double width = nodes[i] - nodes[i - 1];
    int count = parts(width);
    while (count > 1 && width / count < narrowest) count /= 2;
    std::ranges::copy(equal_steps(nodes[i - 1], nodes[i], count), std::back_inserter(all));
    all.push_back(nodes[i]);
  }
  return all;
}

}  // namespace

Formula flexural_rigidity(const Functional& functional, int axis) {
  const std::string curvature = axis == 0 ? "u_xx" : "u_yy";
  const Formula integrand = combined_integrand(functional, Vector::Ones(functional.terms()));
  const std::vector<std::string> jet = functional.jet();
  constexpr double small = 1e-3;  // Not 0, so that no term drops out.
  return at_jet(derivative(derivative(integrand, curvature), curvature) / 2, jet,
                std::vector<Formula>(jet.size(), small));
}

std::vector<double> with_nodes(std::vector<double> nodes, const std::vector<double>& wanted,
                               double clearance) {
  for (const double x : wanted) {
    const auto right = std::ranges::lower_bound(nodes, x);
    if (right == nodes.begin() || right == nodes.end()) continue;
    if (*right - x > clearance && x - *std::prev(right) > clearance) nodes.insert(right, x);
  }
  return nodes;
}

std::vector<double> break_nodes(const PosedProblem& problem, int axis) {
  const Span span = span_along(problem, axis);
  const std::string x = coordinates(problem.domain)[axis];
  std::vector<double> needed;
  for (const Restraint& each : span.restraints) needed.push_back(each.at);
  std::ranges::copy(
      zeros(switches(flexural_rigidity(*problem.functional, axis)), span.from, span.to, x),
      std::back_inserter(needed));

  const Functional terms = all_terms(problem);
  std::vector<double> helpful;
  for (const PointValue& point : terms.points) helpful.push_back(point.at[axis]);
  for (const bool on_boundary : {false, true}) {
    std::ranges::copy(zeros(data_switches(terms, on_boundary), span.from, span.to, x),
                      std::back_inserter(helpful));
  }
  return with_nodes(with_nodes({span.from, span.to}, needed, same_point * span.length()), helpful,
                    least_cell * span.length());
}

Grid uniform_grid(const PosedProblem& problem, int cells) {
  constexpr double least_share = 0.2;  // Of a cell. A narrower one would spoil the condition.
  Grid grid;
  for (int axis = 0; axis < dimension(problem.domain); ++axis) {
    const Span span = span_along(problem, axis);
    grid.push_back(with_nodes(break_nodes(problem, axis), equal_steps(span.from, span.to, cells),
                              least_share * span.length() / cells));
  }
  return grid;
}

Grid coarse_grid(const PosedProblem& problem) {
  constexpr double most_along = 16;  // Cells; a longer plate has longer ones.
  const Box box = bounds(problem.domain);
  const auto length = [](const std::array<double, 2>& ends) { return ends[1] - ends[0]; };
  const double side = std::max(length(std::ranges::min(box.axes, {}, length)),
                               length(std::ranges::max(box.axes, {}, length)) / most_along);
  const auto parts = [&](double width) {
    return std::max(1, static_cast<int>(std::lround(width / side)));
  };
  Grid grid;
  for (int axis = 0; axis < dimension(box); ++axis)
    grid.push_back(cut_cells(break_nodes(problem, axis), parts));
  return grid;
}

Grid subdivided(const Grid& grid, int parts) {
  Grid finer;
  for (const std::vector<double>& nodes : grid)
    finer.push_back(cut_cells(nodes, [&](double) { return parts; }));
  return finer;
}

}  // namespace ritzkit::dirichlet::bending
