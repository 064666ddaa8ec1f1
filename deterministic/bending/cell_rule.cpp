#include <ritzkit/deterministic/bending/basis.hpp>
#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/domain/patch.hpp>
#include <ritzkit/deterministic/problem/data.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet::bending {
namespace {

/// If more points have not helped by this level, the data may be singular at a node.
constexpr int first_graded_level = 3;

/// The rule on each cell along one axis, cut at the `breaks` within it.
std::vector<Rule> rules_along(const std::vector<double>& nodes, const std::vector<double>& breaks,
                              const Resolution& resolution) {
  std::vector<Rule> rules;
  for (std::size_t c = 0; c + 1 < nodes.size(); ++c) {
    const double from = nodes[c], width = nodes[c + 1] - from;
    Direction direction{.points = resolution.points, .graded = resolution.graded};
    for (const double x : breaks) {
      if (x > from && x < from + width) direction.breaks.push_back((x - from) / width);
    }
    const Rule unit = unit_rule(direction);
    rules.push_back({from + width * unit.points, width * unit.weights});
  }
  return rules;
}

/// Where the axes of the box are to be cut so that the rule sees the narrow features of the data.
Cuts feature_cuts(const Box& box, const Resolution& resolution) {
  const auto in_box = [&](const std::vector<Rule>& factors) {
    Points points = tensor_product(factors).points;
    for (Index a = 0; a < points.cols(); ++a)
      points.col(a) = box.axes[a][0] + (box.axes[a][1] - box.axes[a][0]) * points.col(a);
    return points;
  };
  return resolution.features.cuts(
      in_box, dimension(box), [&](int, double) { return resolution.points; },
      resolution.most_pieces);
}

/// Whether one of the levels has both signs among the points and the corners of a cell.
bool is_crossed(const Program& levels, const Box& cell, const Points& inside) {
  if (levels.outputs() == 0) return false;
  const auto &x = cell.axes[0], &y = cell.axes[1];
  Points points(inside.rows() + 4, 2);
  points << inside, x[0], y[0], x[1], y[0], x[0], y[1], x[1], y[1];
  const Points values = levels(points);
  return ((values.colwise().minCoeff() < 0) && (values.colwise().maxCoeff() > 0)).any();
}

/// The rule on each cell of a plate. It is a product, unless the data jump along a curve there.
std::vector<Rule> plate_cells(const Grid& grid, const std::vector<std::vector<Rule>>& axes,
                              const Resolution& resolution) {
  std::vector<Formula> slanted = resolution.switches;
  std::erase_if(slanted, [](const Formula& level) { return variables(level).size() < 2; });
  const Program levels(slanted, position_variables(2));
  std::vector<Rule> cells;
  for (std::size_t j = 0; j < axes[1].size(); ++j) {
    for (std::size_t i = 0; i < axes[0].size(); ++i) {
      const Box cell{{{grid[0][i], grid[0][i + 1]}, {grid[1][j], grid[1][j + 1]}}};
      Rule rule = tensor_product({axes[0][i], axes[1][j]});
      if (is_crossed(levels, cell, rule.points)) rule = interior_rule(cell, resolution)[0].rule;
      cells.push_back(std::move(rule));
    }
  }
  return cells;
}

/// The points of one side of the box, each followed by the outward normal.
Rule side_rule(const Grid& grid, const std::vector<std::vector<Rule>>& axes, int part) {
  const int across = part / 2;
  const bool far = part % 2 == 1;
  const auto one_point = [](double x) { return Rule{Points::Constant(1, 1, x), Array::Ones(1)}; };
  std::vector<Rule> factors;
  for (const std::vector<Rule>& cells : axes) factors.push_back(join(cells));
  factors[across] = one_point(far ? grid[across].back() : grid[across].front());
  for (std::size_t a = 0; a < axes.size(); ++a) factors.push_back(one_point(0));
  factors[axes.size() + across] = one_point(far ? 1 : -1);
  return tensor_product(factors);
}

}  // namespace

FunctionalRule cell_rule(const PosedProblem& problem, const Grid& grid, int degree, int level) {
  const Box box = bounds(problem.domain);
  const Functional terms = all_terms(problem);
  const int for_data = dimension(box) == 1 ? 8 : 2;  // On a beam, points cost next to nothing.
  Resolution resolution{.points = static_cast<int>((degree + for_data) * std::pow(1.5, level)),
                        .switches = data_switches(terms),
                        .graded = level >= first_graded_level,
                        .features = problem.features};
  std::ranges::move(data_switches(terms, true), std::back_inserter(resolution.switches));
  if (problem.exact)
    std::ranges::move(switches(*problem.exact), std::back_inserter(resolution.switches));

  const Cuts cuts = feature_cuts(box, resolution);
  std::vector<std::vector<Rule>> axes;
  for (int a = 0; a < dimension(box); ++a) {
    const auto [from, to] = box.axes[a];
    std::vector<double> breaks = zeros(resolution.switches, from, to, coordinates(box)[a]);
    for (const double t : cuts.along[a]) breaks.push_back(std::lerp(from, to, t));
    axes.push_back(rules_along(grid[a], breaks, resolution));
  }

  const std::vector<Rule> cells = axes.size() == 1 ? axes[0] : plate_cells(grid, axes, resolution);
  FunctionalRule found{{.inside = join(cells)}, cuts.complete};
  for (const Rule& cell : cells) found.rule.blocks.push_back(cell.size());
  for (const Integral& integral : terms.integrals) {
    if (integral.part) found.rule.parts[*integral.part] = side_rule(grid, axes, *integral.part);
  }
  return found;
}

}  // namespace ritzkit::dirichlet::bending
