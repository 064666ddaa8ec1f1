#include <ritzkit/deterministic/ritz/basis.hpp>
#include <ritzkit/deterministic/ritz/geometry.hpp>
#include <ritzkit/deterministic/ritz/polynomial.hpp>

#include <numbers>
#include <utility>

namespace ritzkit::dirichlet {
namespace {

std::vector<double> middle(const Domain& domain) {
  std::vector<double> center;
  for (const auto& [from, to] : bounds(domain).axes) center.push_back((from + to) / 2);
  return center;
}

void add_function(Basis& basis, int level, const Formula& function) {
  basis.functions.push_back({level, {basis.add(function), -1, -1}});
}

/// The real and imaginary parts of u, u², …
void add_powers(Basis& basis, const ComplexFormula& u, int degree) {
  ComplexFormula power = u;
  for (int n = 1; n <= degree; ++n, power = power * u) {
    add_function(basis, n, power.re);
    add_function(basis, n, power.im);
  }
}

/// The solid harmonics rⁿ Pₙᵐ(cos θ) {cos mϕ, sin mϕ}, by Legendre's recurrence in n.
void add_solid_harmonics(Basis& basis, const ComplexFormula& u, const Formula& z, int degree) {
  const Formula r2 = norm(u) + z * z;
  ComplexFormula around{1, 0};
  for (int m = 0; m <= degree; ++m, around = around * u) {
    const int cosine = basis.add(around.re), sine = basis.add(around.im);
    Formula before = 0, now = 1;
    for (int n = m; n <= degree; ++n) {
      const int along = basis.add(now);
      if (n > 0) basis.functions.push_back({n, {along, cosine, -1}});
      if (m > 0) basis.functions.push_back({n, {along, sine, -1}});
      const double divisor = std::sqrt((n + 1.0 - m) * (n + 1.0 + m));
      before = std::exchange(
          now, ((2 * n + 1) * z * now - std::sqrt((n - m) * (n + m)) * r2 * before) / divisor);
    }
  }
}

/// A point well inside a hole, and its distance from the hole's edge.
using Pole = std::pair<Complex, double>;

Pole pole_of(const Circle& circle) { return {{circle.center[0], circle.center[1]}, circle.radius}; }

Pole pole_of(const std::vector<Vertex>& vertices) {
  const Polygon hole{vertices};
  const std::vector<Edge> rim = edges(hole);
  Points candidates = interior_rule(hole, {.points = 6})[0].rule.points;
  const std::vector<double> center = middle(hole);
  if (contains(hole, as_points({{center[0], center[1]}}))[0]) {
    candidates.row(0) << center[0], center[1];
  }
  Pole best{0, 0};
  for (const auto& x : candidates.rowwise()) {
    double room = HUGE_VAL;
    for (const Edge& edge : rim) room = std::min(room, distance({x[0], x[1]}, edge));
    constexpr double tie = 1e-9;  // Round-off does not unseat the middle, which comes first.
    if (room > best.second * (1 + tie)) best = {{x[0], x[1]}, room};
  }
  return best;
}

std::vector<Pole> hole_centers(const Domain& domain) {
  std::vector<Pole> poles;
  const auto add = [&](const auto& hole) { poles.push_back(pole_of(hole)); };
  if (const auto* ring = std::get_if<Annulus>(&domain)) add(Circle{ring->center, ring->inner});
  if (const auto* polygon = std::get_if<Polygon>(&domain))
    std::ranges::for_each(polygon->holes, add);
  if (const auto* shape = std::get_if<Perforated>(&domain)) {
    for (const Hole& hole : shape->holes) std::visit(add, hole);
  }
  return poles;
}

/// r^λ {cos λθ, sin λθ} for the multiples λ of the corner's exponent.
void add_corner_powers(Basis& basis, const Domain& domain, const Corner& corner, int degree) {
  const ComplexFormula logarithm = wedge_logarithm(domain, corner.wedge);
  for (int k = 1; 2 * k - 1 <= degree && k <= 8; ++k) {
    const double lambda = k * corner.exponent;
    if (std::abs(lambda - std::round(lambda)) < whole_exponent) continue;
    const int radial = basis.add(call("exp", {lambda * logarithm.re}));
    for (const char* wave : {"cos", "sin"}) {
      basis.functions.push_back(
          {2 * k - 1, {radial, basis.add(call(wave, {lambda * logarithm.im})), -1}});
    }
  }
  basis.resolution.singularities.push_back({corner.wedge.tip});
}

/// Solves Δφ = p by integrating twice along one axis, and then again for what that adds to the
/// second derivatives along the others.
Polynomial<double> integrate_laplacian(Polynomial<double> p, int axis) {
  Polynomial<double> phi;
  while (!p.terms.empty()) {
    Polynomial<double> twice;
    for (const auto& [exponents, factor] : p.terms) {
      std::array<int, 3> higher = exponents;
      higher[axis] += 2;
      twice.add(higher, factor / (higher[axis] * (higher[axis] - 1)));
    }
    phi = phi + twice;
    p = {};
    for (const int other : {(axis + 1) % 3, (axis + 2) % 3}) {
      p = p - twice.derivative(other).derivative(other);
    }
  }
  return phi;
}

}  // namespace

Basis harmonic_basis(const PosedProblem& problem, int degree, bool corners) {
  const Domain& domain = problem.domain;
  const std::vector<double> center = middle(domain);
  const std::vector<Formula> x = position(domain);
  const double radius = diameter(domain) / 2;
  Basis basis{.resolution = {.points = degree + 2}};
  if (x.size() == 1) {
    add_function(basis, 1, x[0] - center[0]);
    return basis;
  }
  const ComplexFormula u = local({center[0], center[1]}, radius);
  if (x.size() == 2) add_powers(basis, u, degree);
  if (x.size() == 3) add_solid_harmonics(basis, u, (x[2] - center[2]) / radius, degree);
  for (const auto& [pole, room] : hole_centers(domain)) {
    const ComplexFormula w = local(pole, room);
    add_function(basis, 0, call("log", {norm(w)}));
    add_powers(basis, {w.re / norm(w), -w.im / norm(w)}, degree);
    basis.resolution.singularities = vertex_cones(domain);
  }
  if (corners) {
    for (const Corner& corner : singular_corners(problem)) {
      add_corner_powers(basis, domain, corner, degree);
    }
  }
  basis.sort();
  return basis;
}

std::optional<Formula> particular_solution(const PosedProblem& problem) {
  const std::vector<double> center = middle(problem.domain);
  const std::vector<Formula> x = position(problem.domain);
  const int d = dimension(problem.domain);
  std::map<std::string, Formula> shift;
  for (int a = 0; a < d; ++a) shift[x[a].name()] = x[a] + center[a];
  const auto laplacian =
      Expander<double>()(substitute(-problem.source / problem.conductivity, shift));
  if (!laplacian || !problem.conductivity.constant()) return std::nullopt;
  Polynomial<double> sum;  // The mean over the axes keeps the problem's symmetry.
  for (int a = 0; a < d; ++a) sum = sum + integrate_laplacian(*laplacian, a);
  Formula phi;
  for (const auto& [exponents, factor] : sum.terms) {
    Formula term = factor / d;
    for (int a = 0; a < d; ++a) term = term * pow(x[a] - center[a], exponents[a]);
    phi = phi + term;
  }
  const auto [from, to] = bounds(problem.domain).axes[0];
  for (const PointLoad& load : problem.loads) {
    if (load.at == from || load.at == to) continue;  // The support bears it.
    phi = phi - load.value / (2 * problem.conductivity) * call("abs", {x[0] - load.at});
  }
  return phi;
}

}  // namespace ritzkit::dirichlet
