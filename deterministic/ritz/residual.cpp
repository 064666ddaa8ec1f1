#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/ritz/residual.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

/// Of a central difference, as a fraction of the rule's spacing. It leaves an error near 1e-10.
constexpr double difference_step = 1e-4;

/// Odd numbers of points, which the rules that are solved on seldom have.
Resolution residual_resolution(const PosedProblem& problem) {
  const int d = dimension(problem.domain);
  Resolution resolution{
      .points = std::array{61, 17, 7}[d - 1], .features = problem.features, .most_pieces = 256};
  if (edges(problem.domain).size() > 8) resolution.points = 7;
  if (d > 1) return resolution;
  for (const double x : break_points(problem))
    resolution.switches.push_back(Formula::variable("x") - x);
  return resolution;
}

/// A basis with corner terms resolves ever shorter lengths towards a corner.
Array resolved_length(const Domain& domain, const std::vector<Complex>& corners,
                      const Points& points, int degree) {
  Array length = Array::Constant(points.rows(), diameter(domain) / (degree + 2));
  for (const Complex corner : corners) {
    length = length.min(
        ((points.col(0) - corner.real()).square() + (points.col(1) - corner.imag()).square())
            .sqrt());
  }
  return length;
}

/// f + ∇·(k∇φ) − cφ
Array equation_residual(const PosedProblem& problem, const Potential& phi, const Rule& rule) {
  const Domain& domain = problem.domain;
  const Points& points = rule.points;
  const Array step = difference_step * rule.weights.pow(1.0 / points.cols());
  Array residual = evaluate(problem.source, domain, points);
  if (!problem.reaction.is(0)) residual -= evaluate(problem.reaction, domain, points) * phi(points);
  for (Index a = 0; a < points.cols(); ++a) {
    Points before = points, after = points;
    before.col(a) -= step;
    after.col(a) += step;
    const auto flux = [&](const Points& at) -> Array {
      return evaluate(problem.conductivity, domain, at) * phi.with_gradient(at).col(1 + a);
    };
    residual += (flux(after) - flux(before)) / (after.col(a) - before.col(a));
  }
  return residual;
}

/// On the boundary itself a weight can be 0/0.
double finite_sum(const Array& terms) { return terms.isFinite().select(terms, 0).sum(); }

}  // namespace

double residual_energy(const PosedProblem& problem, const Potential& phi, int degree) {
  const Domain& domain = problem.domain;
  const Survey survey(problem);
  if (dimension(domain) > 1 && has_interface(problem, survey)) return HUGE_VAL;
  std::vector<Complex> corners;
  for (const Corner& corner : corners_between(problem, 0, HUGE_VAL))
    corners.push_back(corner.wedge.tip);
  for (const Break& each : boundary_breaks(problem, survey)) corners.push_back(each.wedge.tip);

  const Resolution resolution = residual_resolution(problem);
  const Rule inside = interior_rule(domain, resolution)[0].rule;
  const Array stiffness = evaluate(problem.conductivity, domain, inside.points) /
                              resolved_length(domain, corners, inside.points, degree).square() +
                          evaluate(problem.reaction, domain, inside.points).abs();
  double sum =
      finite_sum(inside.weights * equation_residual(problem, phi, inside).square() / stiffness);

  for (const Piece& piece : boundary_rule(domain, resolution)) {
    const Condition& condition = problem.conditions[piece.part];
    if (!condition.natural) continue;
    const Points &points = piece.rule.points, found = phi.with_gradient(points);
    const Array k = evaluate(problem.conductivity, domain, points);
    const Array a = evaluate(condition.transfer, domain, with_normals(piece));
    Array residual = evaluate(condition.value, domain, with_normals(piece)) - a * found.col(0) -
                     k * (found.rightCols(points.cols()) * piece.normals).rowwise().sum();
    for (const PointLoad& load : problem.loads) {
      if (load.at == points(0)) residual += load.value;
    }
    const Array length = resolved_length(domain, corners, points, degree);
    sum += finite_sum(piece.rule.weights * residual.square() / (k / length + a.abs()));
  }
  return sum;
}

bool meets_boundary_values(const PosedProblem& problem, const Potential& phi) {
  // The lift is fitted to 1e-10, and is evaluated a hair inside the boundary.
  constexpr double agreement = 1e-8;
  const auto varies = [](const Condition& c) { return !c.natural && !c.value.constant(); };
  if (problem.infinite_energy || std::ranges::none_of(problem.conditions, varies)) return true;
  const double allowed = agreement * boundary_scale(problem, Survey(problem));
  for (const Piece& piece : boundary_rule(problem.domain, residual_resolution(problem))) {
    const Condition& condition = problem.conditions[piece.part];
    if (condition.natural) continue;
    const Points& points = piece.rule.points;
    if (((phi(points) - evaluate(condition.value, problem.domain, points)).abs() > allowed).any())
      return false;
  }
  return true;
}

}  // namespace ritzkit::dirichlet
