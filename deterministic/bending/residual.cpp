#include <ritzkit/deterministic/bending/mesh.hpp>
#include <ritzkit/deterministic/bending/outline.hpp>
#include <ritzkit/deterministic/bending/residual.hpp>
#include <ritzkit/deterministic/problem/data.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>
#include <ritzkit/deterministic/problem/weak_form.hpp>

#include <cmath>

namespace ritzkit::dirichlet::bending {
namespace {

/// The weight of each point of the rule, times r² / D there.
Array weighted_squares(const Potential& w, const Formula& lagrangian, const Rule& rule) {
  const int d = static_cast<int>(rule.points.cols());
  const auto rigidity = [&](const char* curvature) {
    return derivative(derivative(lagrangian, curvature), curvature) / 2;
  };
  std::vector<std::string> names = position_variables(d);
  std::ranges::copy(jet_variables(d, highest_order), std::back_inserter(names));
  const Formula residual =
      strong_form(gradient(lagrangian, jet_variables(d, bending_order)), d) / 2;
  const Program program({residual, rigidity("u_xx"), rigidity(d == 1 ? "u_xx" : "u_yy")}, names);
  Points inputs(rule.size(), names.size());
  inputs << rule.points, w.jet(rule.points, highest_order);
  const Points found = program(inputs);
  const Array mean = (found.col(1) + found.col(2)) / 2, squares = found.col(0).square();
  const Array quotients = (found.col(1).min(found.col(2)) > 0).select(squares / mean, HUGE_VAL);
  return rule.weights * (squares == 0).select(0, quotients.isNaN().select(HUGE_VAL, quotients));
}

}  // namespace

Array cell_residuals(const PosedProblem& problem, const Potential& w, const Formula& lagrangian,
                     const Grid& grid, int degree) {
  const DomainRule rule = cell_rule(problem, grid, degree, 0).rule;
  const Array squares = weighted_squares(w, lagrangian, rule.inside);
  const Index along_x = std::ssize(grid[0]) - 1;
  Array sums(rule.blocks.size());
  for (Index cell = 0, first = 0; cell < sums.size(); first += rule.blocks[cell++]) {
    const Index n = rule.blocks[cell];
    Array h_squared = Array::Constant(n, HUGE_VAL);
    for (std::size_t a = 0; a < grid.size(); ++a) {
      const Index i = a == 0 ? cell % along_x : cell / along_x;
      const Array x = rule.inside.points.col(static_cast<Index>(a)).segment(first, n);
      h_squared = h_squared.min((x - grid[a][i]) * (grid[a][i + 1] - x) / (degree * degree));
    }
    sums[cell] = (h_squared.square() * squares.segment(first, n)).sum();
  }
  return sums;
}

double plate_residual(const PosedProblem& problem, const Potential& w, const Formula& lagrangian,
                      int degree) {
  const int full_degree = degree + edge_weight(problem).degree;
  const Functional terms = all_terms(problem);
  const Rule rule = interior_rule(problem.domain, {.points = full_degree + 1,
                                                   .switches = data_switches(terms),
                                                   .features = problem.features})[0]
                        .rule;
  // Next to an edge or a point load, the distance from it is the length that counts.
  Array near = edge_distances(problem.domain, rule.points);
  const Array h_squared = near * near.maxCoeff() / (full_degree * full_degree);
  for (const PointValue& point : terms.points) {
    const Points offsets = rule.points.rowwise() - Eigen::Array2d::Map(point.at.data()).transpose();
    near = near.min(offsets.square().rowwise().sum().sqrt());
  }
  return (h_squared.min(near.square()).square() * weighted_squares(w, lagrangian, rule)).sum();
}

bool has_hidden_jump(const PosedProblem& problem, bool elements) {
  constexpr double no_jump = 1e-5;  // Far more than a smooth rigidity changes over twenty hairs.
  const Domain& domain = problem.domain;
  const Formula rigidity = flexural_rigidity(*problem.functional, 0);
  for (const Formula& level : switches(rigidity)) {
    if (elements && variables(level).size() < 2) continue;
    const Seam seam = find_seam(level, domain, Samples(problem).interior);
    const Points step = 10 * hair(domain) * seam.normals;
    const Array one = evaluate(rigidity, domain, seam.points + step);
    const Array other = evaluate(rigidity, domain, seam.points - step);
    if (((one - other).abs() > no_jump * one.abs()).any()) return true;
  }
  return false;
}

}  // namespace ritzkit::dirichlet::bending
