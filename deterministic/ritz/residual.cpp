#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/problem/periodic.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/ritz/residual.hpp>
#include <ritzkit/deterministic/ritz/trial_space.hpp>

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

/// On the boundary itself a weight can be 0/0.
double finite_sum(const Array& terms) { return terms.isFinite().select(terms, 0).sum(); }

/// Half the derivatives of an integrand L, at some points of a function φ. For the Dirichlet
/// integral they are the quantities on the right.
struct Variation {
  Array reaction;     ///< ½ ∂L/∂φ: cφ − f
  Points flux;        ///< ½ ∂L/∂∇φ: k∇φ
  Array of_value;     ///< |½ ∂²L/∂φ²|: |c|
  Array of_gradient;  ///< The least of ½ ∂²L/∂(∂φ/∂xₐ)² over the axes: k
};

class EulerLagrange {
 public:
  EulerLagrange(const PosedProblem& problem, const Potential& phi, int degree,
                const Vector& term_weights)
      : domain_(problem.domain),
        phi_(phi),
        degree_(degree),
        functional_(as_functional(problem)),
        weights_(problem.functional
                     ? term_weights
                     : OuterFormula(functional_)(Vector::Zero(functional_.terms())).gradient),
        inside_(combined_integrand(functional_, weights_), coordinates(domain_),
                functional_.jet()) {
    for (const Corner& corner : corners_between(problem, 0, HUGE_VAL))
      corners_.push_back(corner.wedge.tip);
    for (const Break& each : boundary_breaks(problem, Samples(problem)))
      corners_.push_back(each.wedge.tip);
    for (const Edge& edge : edges(domain_)) {  // A round hole has its own terms too.
      const bool is_hole = edge.curve && edge.curve->b < 0;
      if (is_hole && std::holds_alternative<Perforated>(domain_))
        corners_.push_back(edge.curve->center);
    }
  }

  [[nodiscard]] bool applies() const {
    const std::vector<std::string> jet = functional_.jet(), slopes(jet.begin() + 1, jet.end());
    return std::ranges::none_of(functional_.points,
                                [&](const PointValue& point) {
                                  return functional_.dimension > 1 || point.component > 0;
                                }) &&
           std::ranges::none_of(functional_.integrals, [&](const Integral& each) {
             return each.part && depends_on(each.integrand, slopes);
           });
  }

  /// With r = ∇·flux − reaction.
  [[nodiscard]] double of_equation(const Rule& rule) const {
    const Points& points = rule.points;
    const Variation here = vary(inside_, points);
    if ((here.of_gradient < 0).any()) return HUGE_VAL;
    const Array step = difference_step * rule.weights.pow(1.0 / points.cols());
    Array residual = -here.reaction;
    for (Index a = 0; a < points.cols(); ++a) {
      Points before = points, after = points;
      before.col(a) -= step;
      after.col(a) += step;
      residual += (vary(inside_, after).flux.col(a) - vary(inside_, before).flux.col(a)) /
                  (after.col(a) - before.col(a));
    }
    const Array stiffness = here.of_gradient / length(points).square() + here.of_value;
    if ((stiffness == 0 && residual != 0).any()) return HUGE_VAL;
    return finite_sum(rule.weights * residual.square() / stiffness);
  }

  /// With s = flux·n + the reaction of the part's own integrand. Periodic sides share the sum of
  /// theirs.
  [[nodiscard]] double of_natural_condition(const Piece& piece, bool periodic) const {
    auto [residual, stiffness] = imbalance(piece);
    if (periodic) {
      const Points points = on_opposite_side(piece.rule.points, domain_, piece.part);
      const int part = piece.part % 2 == 0 ? piece.part + 1 : piece.part - 1;
      residual += imbalance({{points, piece.rule.weights}, {}, -piece.normals, part}).first;
      stiffness *= 2;
    }
    return finite_sum(piece.rule.weights * residual.square() / stiffness);
  }

  /// Within an interval, with s = the load less the fall of the flux across x.
  [[nodiscard]] double of_break(double x) const {
    Points sides(2, 1);
    sides << x - 10 * hair(domain_), x + 10 * hair(domain_);
    const Variation found = vary(inside_, sides);
    const double residual = load_at(x) - (found.flux(0) - found.flux(1));
    return residual * residual * length(sides)[0] / found.of_gradient.maxCoeff();
  }

 private:
  /// s on a part, and the stiffness against which it counts.
  [[nodiscard]] std::pair<Array, Array> imbalance(const Piece& piece) const {
    const Points& points = piece.rule.points;
    const Integrand own(combined_integrand(functional_, weights_, piece.part),
                        boundary_variables(domain_), functional_.jet());
    const Variation within = vary(inside_, points), on_part = vary(own, with_normals(piece));
    return {(within.flux * piece.normals).rowwise().sum() + on_part.reaction - load_at(points(0)),
            within.of_gradient / length(points) + on_part.of_value};
  }

  [[nodiscard]] Variation vary(const Integrand& integrand, const Points& position) const {
    const int d = functional_.dimension;
    Points inputs(position.rows(), position.cols() + 1 + d);
    inputs << position, phi_.with_gradient(position.leftCols(d));
    const Points half = integrand.expansion()(inputs) / 2;
    Variation found{half.col(integrand.first(0)), half.middleCols(integrand.first(1), d),
                    half.col(integrand.second(0, 0)).abs(), half.col(integrand.second(1, 1))};
    for (int a = 2; a <= d; ++a)
      found.of_gradient = found.of_gradient.min(half.col(integrand.second(a, a)));
    return found;
  }

  [[nodiscard]] double load_at(double x) const {
    double load = 0;
    for (auto k = std::ssize(functional_.integrals); const PointValue& point : functional_.points) {
      if (std::abs(point.at[0] - x) <= hair(domain_)) load -= weights_[k] / 2;
      ++k;
    }
    return load;
  }

  [[nodiscard]] Array length(const Points& points) const {
    return resolved_length(domain_, corners_, points, degree_);
  }

  const Domain& domain_;
  const Potential& phi_;
  int degree_;
  Functional functional_;
  Vector weights_;
  Integrand inside_;
  std::vector<Complex> corners_;
};

}  // namespace

double residual_energy(const PosedProblem& problem, const Potential& phi, int degree,
                       const Vector& term_weights) {
  const Domain& domain = problem.domain;
  if (dimension(domain) > 1 && has_interface(problem, Samples(problem))) return HUGE_VAL;
  const EulerLagrange residual(problem, phi, degree, term_weights);
  if (!residual.applies()) return HUGE_VAL;

  const auto on_rule = [&](const Resolution& resolution) {
    double part = residual.of_equation(interior_rule(domain, resolution)[0].rule);
    for (const Piece& piece : boundary_rule(domain, resolution)) {
      const Condition& condition = problem.conditions[piece.part];
      if (condition.natural) part += residual.of_natural_condition(piece, condition.periodic);
    }
    return std::isnan(part) ? HUGE_VAL : part;
  };
  Resolution resolution = residual_resolution(problem);
  double sum = on_rule(resolution);
  // Evenly spaced angles can all be zeros of one wave, but then not those of the next rule.
  if (std::holds_alternative<Ellipse>(domain) || std::holds_alternative<Annulus>(domain) ||
      std::holds_alternative<Perforated>(domain)) {
    ++resolution.points;
    sum = std::max(sum, on_rule(resolution));
  }
  if (dimension(domain) == 1) {
    const std::vector<double> breaks = break_points(problem);
    for (std::size_t i = 1; i + 1 < breaks.size(); ++i) sum += residual.of_break(breaks[i]);
  }
  return std::isnan(sum) ? HUGE_VAL : sum;
}

bool meets_boundary_values(const PosedProblem& problem, const Potential& phi) {
  // The lift is fitted to 1e-10, and is evaluated a hair inside the boundary.
  constexpr double agreement = 1e-8;
  const auto varies = [](const Condition& c) { return !c.natural && !c.value.constant(); };
  const bool has_lift = dynamic_cast<const RitzPotential*>(&phi);
  if (problem.infinite_energy || (has_lift && std::ranges::none_of(problem.conditions, varies)))
    return true;
  const Samples samples(problem);
  double scale = boundary_scale(problem, samples);
  if (!has_lift) scale = std::max(scale, phi(samples.interior).abs().maxCoeff());
  const double allowed = agreement * scale;
  for (const Piece& piece : boundary_rule(problem.domain, residual_resolution(problem))) {
    const Condition& condition = problem.conditions[piece.part];
    const Points& points = piece.rule.points;
    if (condition.periodic && !has_lift &&
        ((phi(points) - phi(on_opposite_side(points, problem.domain, piece.part))).abs() > allowed)
            .any())
      return false;
    if (condition.natural) continue;
    if (((phi(points) - evaluate(condition.value, problem.domain, points)).abs() > allowed).any())
      return false;
  }
  return true;
}

}  // namespace ritzkit::dirichlet
