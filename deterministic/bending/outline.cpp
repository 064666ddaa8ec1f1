#include <ritzkit/common/basis/polynomials.hpp>
#include <ritzkit/deterministic/bending/basis.hpp>
#include <ritzkit/deterministic/bending/outline.hpp>
#include <ritzkit/deterministic/bending/wedge.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>
#include <ritzkit/deterministic/ritz/geometry.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ritzkit::dirichlet::bending {
namespace {

/// A function that is 0 on the edge and positive on the domain's side of it.
Formula edge_function(const Edge& edge) {
  const Formula x = Formula::variable("x"), y = Formula::variable("y");
  if (const auto& curve = edge.curve) {
    const Formula radius_squared = pow((x - curve->center.real()) / curve->a, 2) +
                                   pow((y - curve->center.imag()) / std::abs(curve->b), 2);
    return curve->b > 0 ? 1 - radius_squared : radius_squared - 1;
  }
  // Its larger slope is 1, which keeps the coefficients rational.
  Complex along = edge.to - edge.from;
  along /= std::max(std::abs(along.real()), std::abs(along.imag()));
  return cross(edge.from, along) + along.real() * y - along.imag() * x;
}

/// The factor of ω for each edge. Of edges in one line, the last has it.
std::vector<EdgeWeight> edge_factors(const PosedProblem& problem) {
  const std::vector<Edge> all = edges(problem.domain);
  const std::vector<Wedge> corners = wedges(all);
  std::vector<EdgeWeight> factors(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!all[i].curve && is_straight(corners[i])) continue;
    const int order = restraint_order(problem.conditions[all[i].part]);
    factors[i] = {pow(edge_function(all[i]), order), all[i].curve ? 2 * order : order};
  }
  return factors;
}

/// Adds f times the monomials in z up to a total degree.
void add_multiples(const Formula& f, const ComplexFormula& z, int degree, SingularTerms& terms) {
  for (const std::vector<int>& power : total_degree(2, degree))
    terms.functions.push_back(f * pow(z.re, power[0]) * pow(z.im, power[1]));
}

/// The multiples of a term in r^λ cancel what ω and the load add to its singularity.
int multiples_degree(double exponent) {
  constexpr double strong = 2.2;  // Polynomials gain less than five orders of the degree on it.
  return exponent < strong ? 2 : 1;
}

Hold hold_of(const Condition& condition) {
  return std::array{Hold::free, Hold::supported, Hold::clamped}[restraint_order(condition)];
}

/// ν = (∂²L/∂w_xx ∂w_yy) / (∂²L/∂w_xx²) at a point. A wrong one only makes a term less useful.
double poisson_ratio(const Functional& functional, Complex at) {
  const Formula moment =
      derivative(combined_integrand(functional, Vector::Ones(functional.terms())), "u_xx");
  const std::vector<std::string> jet = functional.jet();
  const Formula ratio = at_jet(derivative(moment, "u_yy") / derivative(moment, "u_xx"), jet,
                               std::vector<Formula>(jet.size()));
  const double found = *substitute(ratio, {{"x", at.real()}, {"y", at.imag()}}).constant();
  return std::isfinite(found) ? found : 0;
}

void add_corner_terms(const PosedProblem& problem, SingularTerms& terms) {
  constexpr double harmless_exponent = 3.2;  // Polynomials gain nine orders of the degree on it.
  const std::vector<Edge> all = edges(problem.domain);
  const std::vector<Wedge> corners = wedges(all);
  const std::vector<EdgeWeight> factors = edge_factors(problem);
  const auto hold = [&](int edge) { return hold_of(problem.conditions[all[edge].part]); };
  for (int i = 0; i < std::ssize(all); ++i) {
    const Wedge& corner = corners[i];
    if (is_straight(corner)) continue;
    int next = all[i].next;
    while (is_straight(corners[next])) next = all[next].next;
    Formula others = 1;
    for (int e = 0; e < std::ssize(all); ++e) {
      if (e != i && e != next) others = others * factors[e].function;
    }
    // With θ measured from the middle of the corner, the branch cut lies outside.
    const ComplexFormula z = local(corner.tip, corner.inward() * diameter(problem.domain));
    const WedgePlate wedge{
        corner.angle, {hold(next), hold(i)}, poisson_ratio(*problem.functional, corner.tip)};
    const std::vector<WedgeDeflection> found = wedge_deflections(wedge, z, harmless_exponent);
    for (const auto& [function, exponent] : found)
      add_multiples(others * function, z, multiples_degree(exponent), terms);
    if (!found.empty()) terms.resolution.singularities.push_back({corner.tip});
  }
}

/// Cuts the convex piece that holds the point into triangles about it; both, if it is on an edge.
std::vector<Polygon> fanned_out(const std::vector<Polygon>& pieces, Complex at) {
  std::vector<Polygon> all;
  for (const Polygon& piece : pieces) {
    const double margin = hair(piece);
    if (!contains(piece, as_points({at}), margin)[0]) {
      all.push_back(piece);
      continue;
    }
    const auto vertex = [](Complex z) { return Vertex{z.real(), z.imag()}; };
    for (const Edge& edge : edges(piece)) {
      if (distance(at, edge.from, edge.to) > margin)
        all.push_back({{vertex(at), vertex(edge.from), vertex(edge.to)}});
    }
  }
  return all;
}

void add_load_terms(const PosedProblem& problem, SingularTerms& terms) {
  constexpr double clear_of_edge = 1e-3;  // Of the plate. Nearer, a load has another singularity.
  constexpr std::size_t most_loads = 8;   // Each makes the rule several times as large.
  const double size = diameter(problem.domain);
  std::vector<Complex> loads;
  for (const PointValue& point : all_terms(problem).points) {
    const Complex at(point.at[0], point.at[1]);
    const bool inside = edge_distances(problem.domain, as_points({at}))[0] > clear_of_edge * size;
    if (inside && std::ranges::count(loads, at) == 0) loads.push_back(at);
  }
  if (loads.size() > most_loads) return;
  for (const Complex at : loads) {
    const ComplexFormula z = local(at, size);
    const Formula term = edge_weight(problem).function * norm(z) * call("log", {norm(z)});
    add_multiples(select(norm(z), term, 0), z, multiples_degree(2), terms);
    terms.resolution.singularities.push_back({at});
    if (const auto* polygon = std::get_if<Polygon>(&problem.domain))
      terms.triangles =
          fanned_out(terms.triangles.empty() ? std::vector{*polygon} : terms.triangles, at);
    // A polar rule crowds its points about the load only if it is also cut at that radius.
    const Edge rim = edges(problem.domain).back();
    if (!rim.curve || at == rim.curve->center) continue;
    const Formula level = edge_function(rim);
    terms.resolution.switches.push_back(level -
                                        substitute(level, {{"x", at.real()}, {"y", at.imag()}}));
  }
}

}  // namespace

int restraint_order(const Condition& condition) {
  if (condition.natural) return 0;
  return condition.clamped ? 2 : 1;
}

bool is_straight(const Wedge& corner) {
  constexpr double typed_digits = 1e-10;
  return std::abs(corner.angle - std::numbers::pi) < typed_digits;
}

EdgeWeight edge_weight(const PosedProblem& problem) {
  EdgeWeight weight;
  for (const EdgeWeight& factor : edge_factors(problem))
    weight = {weight.function * factor.function, weight.degree + factor.degree};
  return weight;
}

SingularTerms singular_terms(const PosedProblem& problem) {
  SingularTerms terms;
  if (std::holds_alternative<Polygon>(problem.domain)) add_corner_terms(problem, terms);
  add_load_terms(problem, terms);
  return terms;
}

Array edge_distances(const Domain& domain, const Points& points) {
  Array nearest = Array::Constant(points.rows(), HUGE_VAL);
  for (const Edge& edge : edges(domain)) {
    for (Index i = 0; i < points.rows(); ++i) {
      const Complex z(points(i, 0), points(i, 1));
      if (!edge.curve) {
        nearest[i] = std::min(nearest[i], distance(z, edge.from, edge.to));
        continue;
      }
      const auto& [center, a, b] = *edge.curve;
      const double radius = std::hypot((z - center).real() / a, (z - center).imag() / b);
      nearest[i] = std::min(nearest[i], std::abs(radius - 1) * std::min(a, std::abs(b)));
    }
  }
  return nearest;
}

}  // namespace ritzkit::dirichlet::bending
