#include <ritzkit/common/basis/polynomials.hpp>
#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/problem/periodic.hpp>
#include <ritzkit/deterministic/ritz/basis.hpp>
#include <ritzkit/deterministic/ritz/geometry.hpp>
#include <ritzkit/deterministic/ritz/holes.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ritzkit::dirichlet {
namespace {

/// Of the boundary values: what a polynomial may miss and still count as them. Next to a jump or a
/// kink, taking out the singular part has cost digits.
constexpr double fit_of_smooth = 1e-13, fit_of_broken = 1e-10;

/// The harmonic function that has the jumps and kinks of the boundary values: the angle θ at a
/// jump, and Re(u ln u) at a kink. What it leaves of the data is smooth.
Formula singular_part(const Domain& domain, const std::vector<Break>& breaks) {
  Formula sum;
  for (const Break& each : breaks) {
    const ComplexFormula logarithm = wedge_logarithm(domain, each.wedge);
    const ComplexFormula u = local(each.wedge.tip, each.wedge.inward());
    sum = sum + each.jump / each.wedge.angle * logarithm.im -
          each.kink / std::numbers::pi * (u * logarithm).re;
  }
  return sum;
}

/// The data of the first of some faces, on their intersection. If they may jump there, it is
/// their limit.
Formula on_faces(const PosedProblem& problem, const std::vector<int>& faces, bool limit) {
  const Box& box = std::get<Box>(problem.domain);
  std::map<std::string, Formula> fixed;
  for (const int face : faces) {
    double place = box.axes[face / 2][face % 2];
    if (limit && face != faces[0]) place += face % 2 == 0 ? hair(box) : -hair(box);
    fixed[coordinates(box)[face / 2]] = place;
  }
  Formula value = substitute(problem.conditions[faces[0]].value, fixed);
  return limit || std::isfinite(value.constant().value_or(0)) ? value
                                                              : on_faces(problem, faces, true);
}

/// Coons's transfinite interpolation: blend the faces linearly along each axis, take away the
/// edges, which that counts twice, and put back the vertices.
Formula transfinite(const PosedProblem& problem, bool limit, const std::vector<int>& faces = {}) {
  const Box& box = std::get<Box>(problem.domain);
  Formula sum;
  for (int face = faces.empty() ? 0 : faces.back() / 2 * 2 + 2; face < 2 * dimension(box); ++face) {
    if (problem.conditions[face].natural) continue;
    const auto [from, to] = box.axes[face / 2];
    const Formula x = position(box)[face / 2];
    const Formula from_opposite = face % 2 == 0 ? to - x : x - from;
    const Formula blend = problem.conditions[face ^ 1].natural ? 1 : from_opposite / (to - from);
    std::vector<int> more = faces;
    more.push_back(face);
    sum = sum + blend * (on_faces(problem, more, limit) - transfinite(problem, limit, more));
  }
  return sum;
}

/// For a box in space whose faces disagree: weights that turn with the angle about each edge, as
/// the solution does.
Formula angular_blend(const PosedProblem& problem) {
  const Box& box = std::get<Box>(problem.domain);
  const auto away = [&](int face) {
    const Formula offset = position(box)[face / 2] - box.axes[face / 2][face % 2];
    return face % 2 == 0 ? offset : -offset;
  };
  Formula sum, total;
  for (int face = 0; face < 6; ++face) {
    if (problem.conditions[face].natural) continue;
    Formula share = 1;
    for (int other = 0; other < 6; ++other) {
      if (other == face || problem.conditions[other].natural) continue;
      share = share * (other / 2 == face / 2
                           ? away(other) / (away(other) + away(face))
                           : call("atan2", {away(other), away(face)}) * 2 / std::numbers::pi);
    }
    sum = sum + share * on_faces(problem, {face}, false);
    total = total + share;
  }
  return sum / total;
}

/// Fits polynomials to the prescribed values by least squares.
class BoundaryFit {
 public:
  Formula polynomial;
  int degree = 0;
  bool exact = false;

  /// Takes the first degree that fits to the `tolerance`, or else the one that leaves the least
  /// variation along the walls, among those that stay moderate inside.
  BoundaryFit(const PosedProblem& problem, const Samples& samples, double tolerance)
      : domain_(problem.domain), xi_(unit_coordinates(domain_)) {
    sample(problem);
    const double scale = std::max(boundary_scale(problem, samples), values_.abs().maxCoeff());
    double least = HUGE_VAL;
    for (const int q : {0, 1, 2, 3, 4, 6, 8, 12, 16, 20}) {
      if (q > 4 && least < tolerance * scale) break;
      if (q > 12 && dimension(domain_) == 3) break;
      const Formula candidate = fit(q, scale);
      if (evaluate(candidate, domain_, samples.interior).abs().maxCoeff() > 3 * scale) continue;
      const Array residual = values_ - evaluate(candidate, domain_, points_);
      const Index n = residual.size();
      const double variation =
          (joined_.tail(n - 1) * (residual.tail(n - 1) - residual.head(n - 1))).abs().sum();
      exact = residual.abs().maxCoeff() <= tolerance * scale;
      if (exact || variation * std::pow(1.15, q) + tolerance * scale < least) {
        least = variation * std::pow(1.15, q);
        polynomial = candidate;
        degree = q;
      }
      if (exact) break;
    }
  }

 private:
  void sample(const PosedProblem& problem) {
    int points = problem.conditions.size() > 24 ? 8 : 32;
    if (dimension(domain_) == 3) points = 14;
    const Resolution resolution{.points = points, .features = problem.features, .most_pieces = 256};
    std::vector<Rule> values, joined;
    for (const Piece& piece : boundary_rule(domain_, resolution)) {
      const Condition& condition = problem.conditions[piece.part];
      if (condition.natural) continue;
      values.push_back({piece.rule.points, evaluate(condition.value, domain_, piece.rule.points)});
      joined.push_back({piece.rule.points, Array::Ones(piece.rule.size())});
      joined.back().weights[0] = 0;
    }
    points_ = join(values).points;
    values_ = join(values).weights;
    joined_ = join(joined).weights;
  }

  [[nodiscard]] Formula fit(int q, double scale) const {
    std::vector<std::vector<Formula>> powers(xi_.size(), {1});
    for (std::size_t a = 0; a < xi_.size(); ++a) {
      for (int k = 1; k <= q; ++k)
        powers[a].push_back(k < 4 ? pow(xi_[a], k) : powers[a].back() * xi_[a]);
    }
    std::vector<Formula> monomials;
    std::vector<double> preference;  // Where the boundary leaves a choice, low degrees win.
    for (const std::vector<int>& exponents : total_degree(dimension(domain_), q)) {
      monomials.emplace_back(1);
      preference.push_back(1);
      for (std::size_t a = 0; a < xi_.size(); ++a) {
        monomials.back() = monomials.back() * powers[a][exponents[a]];
        preference.back() *= std::pow(0.7 - 0.01 * static_cast<double>(a), exponents[a]);
      }
    }
    Points columns = Program(monomials, coordinates(domain_))(points_);
    for (Index j = 0; j < columns.cols(); ++j) columns.col(j) *= preference[j];
    constexpr double dependent = 1e-12;  // On the boundary, as x² + y² and 1 are on a circle.
    constexpr double round_off = 1e-14;  // A term so small would only clutter the lift.
    const Matrix factors = least_squares(columns.matrix(), values_.matrix(), dependent);
    Formula sum;
    for (Index j = 0; j < factors.rows(); ++j) {
      const double factor = factors(j) * preference[j];
      if (std::abs(factor) > round_off * scale) sum = sum + factor * monomials[j];
    }
    return sum;
  }

  const Domain& domain_;
  std::vector<Formula> xi_;
  Points points_;
  Array values_;
  Array joined_;  ///< 1 where a point follows the one before on the same edge.
};

/// The mean over the walls of what a polynomial leaves of their values, weighted by nearness.
Formula blended_remainder(const PosedProblem& problem, const Formula& polynomial,
                          const std::vector<Complex>& cuts) {
  const Formula mean = blend(walls(problem, cuts),
                             [&](int part) { return problem.conditions[part].value - polynomial; });
  // The center of an ellipse has no foot, so there the remainder has to fade.
  if (std::holds_alternative<Ellipse>(problem.domain))
    return pow(1 - weight(problem).function, 2) * mean;
  return mean;
}

/// Takes from f what makes it differ on opposite periodic sides, as seen from `inset` within them.
Formula made_periodic(Formula f, const PosedProblem& problem, double inset) {
  for (const int axis : periodic_axes(problem)) {
    Box box = bounds(problem.domain);
    const auto [from, to] = box.axes[axis];
    box.axes[axis] = {from + inset, to - inset};
    f = f - (position(box)[axis] - from) / (to - from) * rise_across(f, box, axis);
  }
  return f;
}

bool has_values(const PosedProblem& problem) {
  return std::ranges::any_of(problem.conditions,
                             [](const Condition& c) { return !c.natural && !c.value.is(0); });
}

/// A lift of what the `singular` part leaves of the prescribed values, on a shape without round
/// holes. That part has their jumps and kinks, which are at the `cuts`.
Lift regular_part(const PosedProblem& problem, const Samples& samples, const Formula& singular,
                  const std::vector<Complex>& cuts) {
  PosedProblem rest = problem;
  for (Condition& condition : rest.conditions) condition.value = condition.value - singular;
  Lift lift;
  if (!has_values(rest)) return lift;
  if (std::holds_alternative<Box>(problem.domain)) {
    lift.resolution.graded = problem.infinite_energy;
    lift.function = problem.infinite_energy && dimension(problem.domain) == 3
                        ? angular_blend(problem)
                        : transfinite(rest, !cuts.empty());
    lift.resolution.switches = switches(lift.function);
    return lift;
  }
  const BoundaryFit fit(rest, samples, cuts.empty() ? fit_of_smooth : fit_of_broken);
  lift = {fit.polynomial, {.points = fit.degree}};
  if (fit.exact) return lift;
  lift.function = lift.function + blended_remainder(rest, fit.polynomial, cuts);
  lift.resolution.singularities = vertex_cones(problem.domain);
  return lift;
}

}  // namespace

Formula transfinite_lift(const PosedProblem& problem) { return transfinite(problem, false); }

Lift boundary_lift(const PosedProblem& problem, const Samples& samples) {
  if (!has_values(problem)) return {};
  const std::vector<Break> breaks = boundary_breaks(problem, samples);
  Formula singular = singular_part(problem.domain, breaks);
  std::vector<Complex> cuts;
  for (const Break& each : breaks) cuts.push_back(each.wedge.tip);

  const bool perforated = std::holds_alternative<Perforated>(problem.domain);
  const PosedProblem outline = on_outline(problem);
  Lift lift = regular_part(outline, perforated ? Samples(outline) : samples, singular, cuts);
  if (!breaks.empty()) {
    // Neither part is periodic, but their sum is where φ is prescribed, and stays as it is there.
    // The regular one may have a break's own value on a side, so it is taken as a limit.
    singular = made_periodic(singular, problem, 0);
    lift.function = made_periodic(lift.function, problem, hair(problem.domain));
  }
  lift.function = singular + lift.function;
  if (perforated) lift.function = lift.function + lift_of_holes(problem, lift.function, cuts);
  for (const Complex cut : cuts) lift.resolution.singularities.push_back({cut});
  return lift;
}

}  // namespace ritzkit::dirichlet
