#include <ritzkit/common/formula/interval.hpp>
#include <ritzkit/deterministic/modes/temple.hpp>
#include <ritzkit/deterministic/problem/modes.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>
#include <ritzkit/deterministic/ritz/discretisation.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ritzkit::dirichlet {
namespace {

/// The second eigenvalue of −Δ on a box, each of whose sides is fixed or free.
double second_on_box(const Box& box, const std::vector<Condition>& sides) {
  double first = 0, least_step = HUGE_VAL;
  for (std::size_t a = 0; a < box.axes.size(); ++a) {
    double half_waves = 0;
    for (const std::size_t side : {2 * a, 2 * a + 1}) {
      if (!sides[side].natural) half_waves += 0.5;
    }
    const double unit = std::pow(std::numbers::pi / (box.axes[a][1] - box.axes[a][0]), 2);
    first += unit * half_waves * half_waves;
    least_step = std::min(least_step, unit * (2 * half_waves + 1));
  }
  return first + least_step;
}

/// No more than the second eigenvalue of −Δ on the domain. Taking a positive transfer away lowers
/// every eigenvalue, and so does moving a fixed boundary outwards, to a box or a ball.
std::optional<double> second_of_laplacian(const PosedProblem& problem) {
  const auto holds_back = [](const Condition& c) {
    return !c.periodic && c.transfer.constant().value_or(-1) >= 0;
  };
  if (!std::ranges::all_of(problem.conditions, holds_back)) return std::nullopt;
  if (const auto* box = std::get_if<Box>(&problem.domain))
    return second_on_box(*box, problem.conditions);
  if (std::ranges::any_of(problem.conditions, &Condition::natural)) return std::nullopt;

  const int d = dimension(problem.domain);
  double second = second_on_box(bounds(problem.domain), std::vector<Condition>(2 * d));
  if (const auto* ellipse = std::get_if<Ellipse>(&problem.domain); ellipse && d > 1) {
    // The first zeros of the Bessel functions J₁ and j₁, rounded down.
    const double zero = d == 2 ? 3.8317059702 : 4.4934094579;
    second = std::max(second, std::pow(zero / std::ranges::max(ellipse->semi_axes), 2));
  }
  return second;
}

/// Bounds on each formula over the box that holds the domain.
std::vector<Interval> ranges_of(const std::vector<Formula>& formulas, const Domain& domain) {
  const int d = dimension(domain), cuts = std::array{64, 16, 6}[d - 1];
  const IntervalProgram program(formulas, coordinates(domain), d);
  const Box box = bounds(domain);
  std::vector<Interval> ranges(formulas.size(), {HUGE_VAL, -HUGE_VAL});
  for (int number = 0; number < std::pow(cuts, d); ++number) {
    std::vector<Interval> cell;
    for (int rest = number; const auto& [from, to] : box.axes) {
      const double index = rest % cuts;
      cell.push_back({std::lerp(from, to, index / cuts), std::lerp(from, to, (index + 1) / cuts)});
      rest /= cuts;
    }
    for (std::size_t i = 0; const Interval& found : program(cell)) {
      ranges[i] = {std::min(ranges[i].low, found.low), std::max(ranges[i].high, found.high)};
      ++i;
    }
  }
  return ranges;
}

/// β, since F/M ≥ (least k / largest ρ) ∫|∇φ|²/∫φ² + the least c/ρ for every φ.
std::optional<double> below_second(const PosedProblem& problem) {
  const std::optional<double> second = second_of_laplacian(problem);
  if (!second) return std::nullopt;
  const Formula& density = problem.eigenproblem->density;
  const std::vector<Interval> ranges =
      ranges_of({problem.conductivity, density, problem.reaction / density}, problem.domain);
  const double beta = ranges[0].low / ranges[1].high * *second + ranges[2].low;
  return ranges[0].low > 0 && std::isfinite(beta) ? std::optional(beta) : std::nullopt;
}

/// The residual of a mode under one rule.
class ResidualNorm {
 public:
  ResidualNorm(const PosedProblem& problem, const Resolution& needs, int level)
      : problem_(problem), resolution_(resolution_for(problem, {needs}, level)) {
    const std::vector<std::string> jet = jet_variables(dimension(problem.domain), 2);
    const Formula u = Formula::variable(jet[0]);
    Formula applied = problem.reaction * u;
    for (int a = 0; a < dimension(problem.domain); ++a)
      applied = applied - total_derivative(problem.conductivity * total_derivative(u, a), a);
    std::vector<std::string> inputs = coordinates(problem.domain);
    inputs.insert(inputs.end(), jet.begin(), jet.end());
    const Formula& density = problem.eigenproblem->density;
    operator_ = Program({applied / density, density}, inputs);
    pieces_ = interior_rule(problem.domain, resolution_);
  }

  /// ε². It is NaN unless ∫ρφAφ is F[φ], which a kink or a missed natural condition upsets.
  [[nodiscard]] double operator()(const Potential& phi, double quotient, double scale) const {
    constexpr double agreement = 1e-9;  // As for a bound on F.
    double mass = 0, mean = 0, square = 0;
    for (const Piece& piece : pieces_) {
      const auto& [points, weights] = piece.rule;
      const Points jet = phi.jet(points, 2);
      Points inputs(points.rows(), points.cols() + jet.cols());
      inputs << points, jet;
      const Points found = operator_(inputs);
      const Array residual = found.col(0) - quotient * jet.col(0), masses = weights * found.col(1);
      mass += (masses * jet.col(0).square()).sum();
      mean += (masses * jet.col(0) * residual).sum();
      square += (masses * residual.square()).sum();
      if (!piece.complete) return NAN;
    }
    return std::abs(mean) <= agreement * scale * mass ? square / mass : NAN;
  }

  [[nodiscard]] bool meets_natural_conditions(const Potential& phi) const {
    constexpr double round_off =
        1e-12;  // Of k times the slope that φ would have if it were a ramp.
    if (std::ranges::none_of(problem_.conditions, &Condition::natural)) return true;
    const double slope = phi(pieces_[0].rule.points).abs().maxCoeff() / diameter(problem_.domain);
    return std::ranges::all_of(
        boundary_rule(problem_.domain, resolution_), [&](const Piece& piece) {
          const Condition& condition = problem_.conditions[piece.part];
          if (!condition.natural) return true;
          const Points found = phi.with_gradient(piece.rule.points);
          const Array k = evaluate(problem_.conductivity, problem_.domain, piece.rule.points);
          const Array flux =
              k * (found.rightCols(piece.normals.cols()) * piece.normals).rowwise().sum();
          return ((flux + *condition.transfer.constant() * found.col(0)).abs() <=
                  round_off * k * slope)
              .all();
        });
  }

 private:
  const PosedProblem& problem_;
  Resolution resolution_;
  Program operator_;  ///< Aφ and ρ, from the coordinates and the jet.
  std::vector<Piece> pieces_;
};

}  // namespace

void add_temple_bounds(const PosedProblem& problem, const Resolution& needs, Series& series) {
  // Of ε², by which two rules may differ. If φ has no square-integrable second derivative, they
  // differ by far more.
  constexpr double settled = 1e-6;
  constexpr double round_off = 1e-13;    // Of the quotient.
  constexpr Index most_unknowns = 1500;  // Past them the bound would cost more than the solve.
  const bool smooth = needs.switches.empty() && needs.singularities.empty() && !needs.graded &&
                      switches(problem.conductivity).empty();
  if (problem.functional || problem.eigenproblem->mass || !smooth) return;
  const std::optional<double> beta = below_second(problem);
  if (!beta) return;

  const ResidualNorm coarse(problem, needs, 0), fine(problem, needs, 1);
  for (Row& row : series.rows) {
    const Vector eigenvalues = eigenvalues_of(row);
    if (!row.converged || eigenvalues.size() == 0 || row.unknowns > most_unknowns) continue;
    const auto& phi = static_cast<const Potential&>(*row.trial);
    const double quotient = eigenvalues[0], room = *beta - quotient;
    if (!(room > 0) || !coarse.meets_natural_conditions(phi)) continue;
    const double scale = std::abs(quotient) + room;
    const double first = coarse(phi, quotient, scale), second = fine(phi, quotient, scale);
    const double error = std::abs(first - second);
    if (!(error <= settled * second + round_off * scale * room)) continue;
    row.details.set("temple_bound", quotient - (second + error) / room - round_off * scale);
  }
}

}  // namespace ritzkit::dirichlet
