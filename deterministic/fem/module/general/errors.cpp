#include <ritzkit/deterministic/fem/module/general/errors.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

/// A distance below this share of the values that it is the difference of has lost ten digits.
/// Taylor's formula then takes its place, and is good to five.
constexpr double cancelled_share = 1e-10;

/// `solve` leaves a gap of 10⁻²² of the magnitude of F, and the solve that it is compared with too.
constexpr double solved_share = 1e-20;

/// The formula that stands for each component of u's jet.
using Jet = std::map<std::string, Formula>;

/// L(u) − L(v) − L′(v)(u − v)
Formula pointwise_distance(const MeshFunctional& functional, const Formula& integrand,
                           const Jet& v) {
  const std::vector<Formula> slopes = first_derivatives(integrand, functional.jet());
  Formula direct = integrand - substitute(integrand, v), by_taylor = 0;
  for (std::size_t a = 0; const std::string& name : functional.jet()) {
    const Formula change = Formula::variable(name) - v.at(name), at_v = substitute(slopes[a], v);
    direct = direct - at_v * change;
    by_taylor = by_taylor + (slopes[a++] - at_v) * change / 2;
  }
  const Formula least = cancelled_share * functional.magnitude_of(integrand);
  return select(less(absolute(direct), least), by_taylor, direct);
}

/// The distance of F = G(t) is that of G, plus those of the integrands weighted by G′ at v.
struct Distance {
  double of_outer = 0;
  std::vector<Formula> densities;  ///< For each group of terms.
};

Distance distance_to(const Jet& v, const MeshFunctional& functional, Arguments arguments) {
  Vector at_u = Vector::Zero(functional.functional().terms()), at_v = at_u;
  for (const TermGroup& group : functional.groups()) {
    if (functional.outer().linear() || group.terms.empty()) continue;
    std::vector<Formula> both = group.integrands;
    for (const Formula& integrand : group.integrands) both.push_back(substitute(integrand, v));
    const Vector sums = functional.totals(group.support, both, arguments);
    at_u(group.terms) = sums.head(sums.size() / 2);
    at_v(group.terms) = sums.tail(sums.size() / 2);
  }
  const Expansion outer = functional.outer()(at_v);
  const Vector change = at_u - at_v;
  Distance distance{functional.outer()(at_u).value - outer.value - outer.gradient.dot(change)};
  const double size = std::abs(outer.value) + outer.gradient.cwiseProduct(at_v).lpNorm<1>();
  if (std::abs(distance.of_outer) < cancelled_share * size) {
    distance.of_outer = change.dot(product(outer.hessian, change).col(0)) / 2;
  }
  for (const TermGroup& group : functional.groups()) {
    distance.densities.push_back(pointwise_distance(functional, group.weighted(outer.gradient), v));
  }
  return distance;
}

/// All of the distance but that of G, by cell.
Vector cell_distances(const Distance& distance, const MeshFunctional& functional,
                      Arguments arguments) {
  Vector shares = Vector::Zero(functional.space()->cells->size());
  for (std::size_t g = 0; g < distance.densities.size(); ++g) {
    shares += functional.by_cell(functional.groups()[g].support, distance.densities[g], arguments);
  }
  return shares;
}

void measure_errors(const MeshedProblem& meshed, const MeshFunctional& functional, const Vector& u,
                    Measures& measures) {
  const NodalSpace& space = *functional.space();
  const Formula& exact = *meshed.problem.exact;
  Jet v{{functional.jet()[0], exact}};
  for (std::size_t a = 1; const std::string& axis : coordinates(meshed.problem.domain)) {
    v[functional.jet()[a++]] = derivative(exact, axis);
  }
  const Support& domain = functional.groups()[0].support;
  const Formula error = Formula::variable(functional.jet()[0]) - exact;
  measures.l2_error = std::sqrt(functional.totals(domain, {error * error}, {u})(0));

  const Distance distance = distance_to(v, functional, {u});
  const Vector shares = cell_distances(distance, functional, {u});
  Region singular = domain.regions[0];
  singular.cells = singular_cells(space, singular.cells, shares.cwiseAbs());
  const Region graded = meshed.regions.graded(space.element.degree + 2, singular.cells);
  const auto over = [&](const Region& region) {
    return functional.totals({{region}}, {distance.densities[0]}, {u})(0);
  };
  const double missed = over(graded) - over(singular);
  measures.gap = distance.of_outer + space.ranks.sum(shares.sum()) + missed;
}

/// On the essential parts, as for k, c and f, with ∂L/∂∇u for 2k∇φ.
void measure_boundary(const MeshedProblem& meshed, const MeshFunctional& functional,
                      const Formula& integrand, const Vector& u, Measures& measures) {
  const NodalSpace& space = *functional.space();
  const std::vector<std::string>& jet = functional.jet();
  const int dimension = space.element.dimension, degree = space.element.degree;
  const std::vector<Formula> first = first_derivatives(integrand, jet);
  const std::vector<Formula> second = second_derivatives(integrand, jet);
  Formula flux = 0, stiffness = 0;
  for (int a = 1; a <= dimension; ++a) {
    flux = flux + first[a] * Formula::variable(point_names(dimension)[dimension + a - 1]);
    stiffness = stiffness + absolute(second[a * jet.size() + a]) / dimension;
  }

  std::map<int, Support> essential;
  for (Region& region : meshed.regions.boundary(meshed.regions.points_to_check(degree))) {
    if (meshed.problem.conditions[region.part].natural) continue;
    essential[region.part].regions.push_back(std::move(region));
  }
  Points table = Points::Zero(space.cells->size(), 4);
  for (const auto& [part, support] : essential) {
    const Formula miss = Formula::variable(jet[0]) - meshed.problem.conditions[part].value;
    table += functional.assembler().integrate(
        support, {miss * miss, flux * miss, degree * stiffness * miss * miss, 1}, {u});
  }
  measures.meets_boundary = meets_boundary(meshed, space, u, space.ranks.sum(table.col(0).sum()));
  if (measures.meets_boundary) return;
  const Array inverse_h =
      table.col(3) / functional.by_cell(functional.groups()[0].support, 1, {u}).array();
  measures.boundary_work = space.ranks.sum(table.col(1).sum());
  measures.mismatch = space.ranks.sum((table.col(2) * inverse_h).sum());
}

/// ½ ∇u·L″∇u, which is k|∇φ|² for the Dirichlet integral. Without ∇u in F it is ½ L″u².
Formula energy_density(const MeshFunctional& functional, const Formula& integrand) {
  const std::vector<std::string>& jet = functional.jet();
  const std::vector<Formula> second = second_derivatives(integrand, jet);
  const std::size_t first = functional.has_gradient() ? 1 : 0;
  Formula sum = 0;
  for (std::size_t a = first; a < jet.size(); ++a) {
    for (std::size_t b = first; b < jet.size(); ++b) {
      sum =
          sum + second[a * jet.size() + b] * Formula::variable(jet[a]) * Formula::variable(jet[b]);
    }
  }
  return absolute(sum) / 2;
}

}  // namespace

Measures measure(const MeshedProblem& meshed, const MeshFunctional& solved, const Vector& u) {
  const NodalSpace& space = *solved.space();
  const MeshFunctional functional =
      solved.with_rule(meshed.regions, meshed.regions.points_to_check(space.element.degree));
  const Evaluation evaluation = functional(u);
  const TermGroup& domain = functional.groups()[0];
  const Formula integrand = domain.weighted(evaluation.outer.gradient);
  const Points inside = functional.assembler().integrate(
      domain.support, {energy_density(functional, integrand), functional.magnitude_of(integrand)},
      {u});
  const double magnitude = std::max(evaluation.magnitude, std::abs(evaluation.outer.value));

  Measures measures{.functional = evaluation.outer.value,
                    .scale = {space.ranks.sum(inside.col(0).sum()), magnitude},
                    .magnitudes = inside.col(1),
                    .round_off = solved_share * magnitude};
  if (meshed.problem.exact) measure_errors(meshed, functional, u, measures);
  measure_boundary(meshed, functional, integrand, u, measures);
  return measures;
}

Vector distance_shares(const MeshFunctional& functional, const Vector& u, const Vector& v) {
  const Ranks& ranks = functional.space()->ranks;
  Jet jet;
  for (std::size_t a = 0;
       const std::string& name : second_jet_variables(functional.functional().dimension)) {
    jet[functional.jet()[a++]] = Formula::variable(name);
  }
  const Distance distance = distance_to(jet, functional, {u, &v});
  const Vector shares = cell_distances(distance, functional, {u, &v});
  const double whole = std::abs(distance.of_outer + ranks.sum(shares.sum()));
  const double unsigned_sum = ranks.sum(shares.lpNorm<1>());
  return shares.cwiseAbs() * (unsigned_sum == 0 ? 0 : whole / unsigned_sum);
}

}  // namespace ritzkit::dirichlet::fem
